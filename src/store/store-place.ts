import { hash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { realPath, statsOf } from '../system/paths.ts';

export const DATABASE_NAME = 'workflows.db';
/** The folders of files beside a database. */
export const FILE_FOLDERS = ['runs', 'scripts'];

/** Where a workspace's history is. */
export interface StorePlace {
  file: string;
  /** Holds logs, oversize outputs, snapshots and kept scripts. */
  dataDir: string;
}

export const placeIn = (dataDir: string): StorePlace => ({ file: join(dataDir, DATABASE_NAME), dataDir });

export const plainFolderOf = (root: string): string => join(root, '.opencode', 'data');

/** A database that a setting names may stand among the user's files, so it gets a folder beside it. */
export function namedPlace(root: string, dbPath: string): StorePlace {
  const [file, plain] = [resolve(root, dbPath), placeIn(plainFolderOf(root))];
  return file === plain.file ? plain : { file, dataDir: `${file}.data` };
}

/** The git folder of the work tree at `top`. In a linked worktree or a submodule, `.git` is a file that names it. */
function gitFolderAt(top: string, root: string): string | undefined {
  const entry = join(top, '.git');
  const stats = statsOf(entry);
  // As for git itself, a stranger's repository further up, as in /tmp, does not count.
  if (!stats || (top !== root && stats.uid !== process.getuid?.() && stats.uid !== statsOf(root)?.uid))
    return undefined;
  const named = stats.isFile() ? /^gitdir: (.+?)\s*$/.exec(readFileSync(entry, 'utf8'))?.[1] : entry;
  return named && existsSync(resolve(top, named, 'HEAD')) ? realPath(resolve(top, named)) : undefined;
}

/** It depends on the path from the top alone, so a repository can be moved or renamed. */
function nameOf(top: string, root: string): string {
  if (top === root) return 'workspace';
  const path = relative(top, realPath(root)).split(sep).join('/');
  return `${basename(path)
    .replace(/[^\w-]+/g, '_')
    .slice(0, 30)}-${hash('sha1', path).slice(0, 10)}`;
}

/**
 * The folder for a workspace's history, and then those where it may have been before: one for each repository around
 * it, nearest first, and last the plain one. It starts no git and reads no variable, so every terminal finds the same.
 */
export function historyFoldersOf(root: string): [string, ...string[]] {
  const folders: string[] = [];
  for (let top = root, below; top !== below; [below, top] = [top, dirname(top)]) {
    const gitFolder = gitFolderAt(top, root);
    if (gitFolder) folders.push(join(gitFolder, 'baton', nameOf(top, root)));
  }
  folders.push(plainFolderOf(root));
  return folders as [string, ...string[]];
}
