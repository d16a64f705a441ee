import { existsSync, lstatSync, readlinkSync, realpathSync, statSync, type Stats } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { homedir } from 'node:os';
import { codeOf } from '../model/errors.ts';

const MAX_LINKS = 40;

/** Where an absolute path leads with every link followed, even if its end, or a link's target, does not exist yet. */
export function realPath(path: string, links = 0): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (codeOf(error) !== 'ENOENT' || dirname(path) === path || links > MAX_LINKS) throw error;
  }
  const folder = realPath(dirname(path), links);
  const entry = join(folder, basename(path));
  if (!lstatSync(entry, { throwIfNoEntry: false })?.isSymbolicLink()) return entry;
  // Not joined: a `..` in the target counts from where the links before it lead.
  const target = readlinkSync(entry);
  return realPath(isAbsolute(target) ? target : folder + sep + target, links + 1);
}

export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** Undefined for whatever cannot be reached, such as a link that leads to itself. */
export function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** A folder as a setting names it: absolute, from `root`, or from the home folder after `~`. */
export function resolveFolder(folder: string, root: string, env: NodeJS.ProcessEnv): string {
  return resolve(
    root,
    folder.replace(/^~(?=$|[\\/])/, () => env.HOME ?? homedir()),
  );
}

/** The top of the git work tree that holds a folder. It starts no process. */
export function topOf(dir: string): string | undefined {
  for (let at = realPath(dir); ; at = dirname(at)) {
    if (existsSync(join(at, '.git'))) return at;
    if (dirname(at) === at) return undefined;
  }
}
