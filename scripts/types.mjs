import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { generateDtsBundle } from 'dts-bundle-generator';
import { root } from './paths.mjs';

const ENTRIES = ['index', 'loader'];

// This takes seconds, so it is a step of packing and not of every build.
const outdir = process.argv[2] ?? path.join(root, 'types');
const texts = generateDtsBundle(
  ENTRIES.map((name) => ({
    filePath: path.join(root, `src/package/${name}.ts`),
    libraries: { inlinedLibraries: ['@sinclair/typebox'] },
    output: { noBanner: true, exportReferencedTypes: false },
  })),
  { preferredConfigPath: path.join(root, 'tsconfig.json') },
);
await mkdir(outdir, { recursive: true });
await Promise.all(ENTRIES.map((name, index) => writeFile(path.join(outdir, `${name}.d.ts`), texts[index])));
