import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm, stat } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';

/** Downloads are kept here, for every checkout of this user. */
export const cacheFolder = path.join(process.env.XDG_CACHE_HOME || path.join(os.homedir(), '.cache'), 'baton');

const PARTIAL = '.partial-';
const DAY_MS = 86_400_000;

/** Removes what killed installs left. A younger folder may belong to an install that is still running. */
async function removeAbandoned(parent) {
  for (const name of await readdir(parent)) {
    const folder = path.join(parent, name);
    const found = name.startsWith(PARTIAL) && (await stat(folder).catch(() => undefined));
    if (found && Date.now() - found.mtimeMs > DAY_MS) await rm(folder, { recursive: true, force: true });
  }
}

async function stageAndRename(folder, install) {
  console.error(`Installing ${folder}`);
  const parent = path.dirname(folder);
  await mkdir(parent, { recursive: true });
  await removeAbandoned(parent);
  const partial = await mkdtemp(path.join(parent, PARTIAL));
  const staged = path.join(partial, path.basename(folder));
  try {
    await install(staged);
    await rename(staged, folder).catch((error) => {
      if (!existsSync(folder)) throw error;
    });
  } finally {
    await rm(partial, { recursive: true, force: true });
  }
}

const started = new Map();

/**
 * Unless `folder` exists, has `install` create a temporary folder, and renames that to it. The rename is atomic, so a
 * folder that exists is complete, and of two installs at once the first to finish is kept.
 */
export async function installOnce(folder, install) {
  if (!started.has(folder) && !existsSync(folder)) started.set(folder, stageAndRename(folder, install));
  await started.get(folder);
  return folder;
}
