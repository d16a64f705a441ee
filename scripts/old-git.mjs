import path from 'node:path';
import { condaPackage } from './conda.mjs';

/** The git of Ubuntu 22.04. */
const git = condaPackage('git', '2.34.1');

/** The folder of an old git's programs, which is installed from conda-forge on first need. */
export async function oldGitFolder() {
  await git.install();
  return path.join(git.prefix, 'bin');
}
