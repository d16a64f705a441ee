import { installDependencies } from './dependencies.mjs';

await installDependencies();
const { packageExtension, TARGETS } = await import('./vsix.mjs');
const [choice] = process.argv.slice(2);
for (const target of choice === 'all' ? TARGETS : [choice]) await packageExtension(target);
