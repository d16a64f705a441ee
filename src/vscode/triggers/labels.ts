import type { RunSummary } from '../../model/run.ts';
import type { Trigger } from '../../model/triggers.ts';

export const triggerIcons: Record<Trigger['kind'], string> = { file: 'file', schedule: 'calendar', webhook: 'plug' };

export function isTriggered({ source }: RunSummary): boolean {
  return Object.hasOwn(triggerIcons, source);
}

/** What started a run, such as `file: src/a.ts`. */
export function describeSource({ source, cause }: RunSummary): string {
  return cause ? `${source}: ${cause}` : source;
}
