import { existsSync } from 'node:fs';
import path from 'node:path';
import { manifest, root } from './paths.mjs';
import { npm } from './programs.mjs';

// An install from git runs `prepare`, twice, and never `prepack`. `npm ci` runs it too, and needs no build.
if (process.env.npm_command !== 'ci' && !existsSync(path.join(root, manifest.bin.baton))) await npm(['run', 'prepack']);
