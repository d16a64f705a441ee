import { rm } from 'node:fs/promises';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { bundle, nodeEsm } from './bundle.mjs';
import { root } from './paths.mjs';

const outdir = path.join(root, '.cache/bench');
// These find their own files from where they lie, so they cannot be bundled.
const external = ['esbuild', 'playwright-core', './scripts/*'];
await rm(outdir, { recursive: true, force: true });
await Promise.all([bundle(), build({ ...nodeEsm, outdir, external, entryPoints: ['bench/main.ts'] })]);
await import(pathToFileURL(path.join(outdir, 'main.js')).href);
