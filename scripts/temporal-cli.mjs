import path from 'node:path';
import { condaPackage } from './conda.mjs';
import { findProgram } from './programs.mjs';

const cli = condaPackage('temporalio-cli', '1.7.0', 'temporal');

/** The path of Temporal's CLI, which holds its dev server and is installed from conda-forge on first need. */
export async function temporalProgram() {
  const onPath = findProgram('temporal');
  if (onPath) return onPath;
  await cli.install();
  return path.join(cli.prefix, 'bin/temporal');
}
