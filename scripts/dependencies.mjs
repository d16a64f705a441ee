import { existsSync, lstatSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { root } from './paths.mjs';
import { npm } from './programs.mjs';

const modules = path.join(root, 'node_modules');

const packagesIn = (lockFile) => JSON.parse(readFileSync(lockFile, 'utf8')).packages;

function matchesLockFile() {
  const record = path.join(modules, '.package-lock.json');
  if (!existsSync(record)) return false;
  const installed = packagesIn(record);
  return Object.entries(packagesIn(path.join(root, 'package-lock.json'))).every(
    ([folder, { version, optional }]) =>
      folder === '' || (folder in installed ? installed[folder].version === version : optional),
  );
}

/** Runs before any library is there, so neither this file nor what it imports may use one. */
export async function installDependencies() {
  if (matchesLockFile()) return;
  // `npm ci` would empty the folder that the link points to, which another checkout is using.
  if (lstatSync(modules, { throwIfNoEntry: false })?.isSymbolicLink()) {
    throw new Error('node_modules is a link, and does not match package-lock.json. Run `npm ci` where it points.');
  }
  await npm(['ci', '--include=dev', '--no-audit', '--no-fund', '--loglevel=error']);
}
