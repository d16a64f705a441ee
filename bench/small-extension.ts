import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createVSIX } from '../scripts/npm-tools.mjs';
import { scratch } from './measure.ts';

const BASE = {
  publisher: 'bench',
  version: '1.0.0',
  engines: { vscode: '^1.90.0' },
  main: 'extension.js',
  files: ['*.{js,css}'],
  activationEvents: [],
};

/** Packages `code` as an extension, with the scripts and styles in `cwd`. Returns the .vsix's path. */
export async function packageSmall(cwd: string, manifest: object, code: string): Promise<string> {
  const packagePath = join(scratch(), 'small.vsix');
  await writeFile(join(cwd, 'extension.js'), code);
  await writeFile(join(cwd, 'package.json'), JSON.stringify({ ...BASE, ...manifest }));
  await createVSIX({ cwd, packagePath, dependencies: false, allowMissingRepository: true, skipLicense: true });
  return packagePath;
}
