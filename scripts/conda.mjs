import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { findProgram, run } from './programs.mjs';

/** Downloads are kept here, for every checkout of this user. */
export const cacheFolder = path.join(process.env.XDG_CACHE_HOME || path.join(os.homedir(), '.cache'), 'baton');

/** A package of conda-forge that holds `program`, and its place in the cache folder. */
export function condaPackage(name, version, program = name, folder = cacheFolder) {
  const prefix = path.join(folder, `${name}-${version}`);
  const marker = path.join(prefix, '.installed');
  return {
    prefix,
    isInstalled: () => existsSync(marker),
    async install() {
      if (existsSync(marker)) return;
      const micromamba = findProgram('micromamba');
      if (!micromamba) throw new Error(`${program} was not found. Put ${program} or micromamba on PATH.`);
      console.error(`Installing ${name} ${version} from conda-forge into ${prefix}`);
      await rm(prefix, { recursive: true, force: true });
      await mkdir(folder, { recursive: true });
      await run(micromamba, ['create', '-y', '-q', '-p', prefix, '-c', 'conda-forge', `${name}=${version}`]);
      await writeFile(marker, '');
    },
  };
}
