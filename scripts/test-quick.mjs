import { installDependencies } from './dependencies.mjs';
import { root } from './paths.mjs';
import { quickFiles } from './test-files.mjs';

await installDependencies();
const { startVitest } = await import('vitest/node');
await startVitest('test', quickFiles(), { root, project: 'unit', watch: false });
