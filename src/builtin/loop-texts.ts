import bug from './loops/bug.yaml?raw';
import build from './loops/build.yaml?raw';
import feature from './loops/feature.yaml?raw';
import performance from './loops/performance.yaml?raw';
import refactor from './loops/refactor.yaml?raw';
import security from './loops/security.yaml?raw';

export const loopTexts: Record<string, string> = { build, feature, refactor, performance, bug, security };
