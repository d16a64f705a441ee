import { existsSync } from 'node:fs';
import path from 'node:path';
import { cacheFolder, installOnce } from './cache.mjs';
import { findProgram, run } from './programs.mjs';

/** A package of conda-forge that holds `program`, and its place in the cache folder. */
export function condaPackage(name, version, program = name, folder = cacheFolder) {
  const prefix = path.join(folder, `${name}-${version}`);
  async function create(staged) {
    const micromamba = findProgram('micromamba');
    if (!micromamba) throw new Error(`${program} was not found. Put ${program} or micromamba on PATH.`);
    // Packages have their prefix written into their files, which must name the final folder.
    const place = ['-p', staged, '--relocate-prefix', prefix];
    await run(micromamba, ['create', '-y', '-q', ...place, '-c', 'conda-forge', `${name}=${version}`]);
  }
  return { prefix, isInstalled: () => existsSync(prefix), install: () => installOnce(prefix, create) };
}
