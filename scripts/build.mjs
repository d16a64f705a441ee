import { existsSync } from 'node:fs';
import path from 'node:path';
import { installDependencies } from './dependencies.mjs';
import { root } from './paths.mjs';

if (!existsSync(path.join(root, 'node_modules'))) await installDependencies();
const { bundle } = await import('./bundle.mjs');
await bundle(undefined, { sourcemap: process.argv.includes('--sourcemap') });
