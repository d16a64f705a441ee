import { randomUUID } from 'node:crypto';
import { constants, existsSync, lstatSync, realpathSync } from 'node:fs';
import { access, copyFile, lstat, mkdir, rm, stat, utimes } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { BatonError } from '../model/errors.ts';
import { askGit, entriesOf, git, tryGit, type Place } from './git.ts';

/** An untracked file past this size is known by its size and time alone. */
export const LARGEST_FILE = 4 * 1024 * 1024;

/** A folder in a work tree, where git reads the repository's objects and writes new ones to `objectDir` instead. */
export interface SnapshotStore extends Place {
  objectDir: string;
  /** The folder's path from the top: empty, or with a slash at its end. */
  prefix: string;
  usersIndex: string;
}

/** Writing an index would otherwise run a hook, leave a shared index in `.git`, or refuse mixed line ends. */
export const QUIETLY = ['core.hooksPath=/dev/null', 'core.splitIndex=false', 'core.safecrlf=false'].flatMap(
  (setting) => ['-c', setting],
);

/** A folder of objects, as git takes it in a list. */
export const asAlternate = (folder: string): string => `"${folder.replace(/["\\]/g, '\\$&')}"`;

export async function openSnapshotStore({ dir, env }: Place, objectDir: string): Promise<SnapshotStore> {
  const asked = ['--show-prefix', '--git-path', 'objects', '--git-path', 'index'];
  const { code, stdout, stderr } = await tryGit({ dir, env }, ['rev-parse', ...asked]);
  if (code !== 0) {
    const plainly = `${dir} is not in a git repository, which Baton needs to tell what a run changes.`;
    throw new BatonError('no-repository', /not a git repository/.test(stderr) ? plainly : stderr);
  }
  const [prefix = '', objects = '', index = ''] = stdout.split('\n');
  await mkdir(join(objectDir, 'pack'), { recursive: true, mode: 0o700 });
  const alternate = asAlternate(resolve(dir, objects));
  const own = { GIT_OBJECT_DIRECTORY: objectDir, GIT_ALTERNATE_OBJECT_DIRECTORIES: alternate };
  return { dir, env, variables: own, objectDir, prefix, usersIndex: resolve(dir, index) };
}

/** The text to store in place of a file that is too large or unreadable. Undefined for any other. */
async function placeholderFor(file: string): Promise<string | undefined> {
  const stats = await lstat(file).catch(() => undefined);
  if (!stats?.isFile()) return undefined;
  const about = `${stats.size} bytes, written ${stats.mtime.toISOString()}.\n`;
  if (stats.size > LARGEST_FILE) return `Too large to compare: ${about}`;
  return access(file, constants.R_OK).then(
    () => undefined,
    () => `Not readable: ${about}`,
  );
}

export async function copyIndex(index: string, { usersIndex }: SnapshotStore): Promise<void> {
  if (!existsSync(usersIndex)) return;
  // Git rereads the files that are as new as the index, so a copy with a later time would hide edits to them.
  const { atime, mtimeMs } = await stat(usersIndex);
  await copyFile(usersIndex, index);
  await utimes(index, atime, Math.floor(mtimeMs / 1000));
}

/**
 * The id of a tree that has the folder's files as they are now, untracked ones included and ignored ones not. It starts
 * from a copy of the user's index, so only the files that differ from that are read. `since` is an earlier such tree.
 */
export async function snapshot(
  store: SnapshotStore,
  { leaveOut = [], since, signal }: { leaveOut?: string[]; since?: string; signal?: AbortSignal } = {},
): Promise<string> {
  const index = join(store.objectDir, `index-${randomUUID()}`);
  const run = (args: string[], input?: string): Promise<string> =>
    git({ ...store, index }, [...QUIETLY, ...args], { input, signal });
  const paths = ['--', '.', ...leaveOut.map((path) => `:(literal,exclude)${path}`)];
  const isStillThere = (file: string): boolean => {
    const path = join(store.dir, file);
    return existsSync(path) && lstatSync(path).isFile() && realpathSync.native(path) === path;
  };
  const update = async (entries: string[], ...how: string[]): Promise<unknown> =>
    entries.length > 0 && run(['update-index', '--add', '--replace', '-z', ...how], `${entries.join('\0')}\0`);

  async function add(tracked: string[], untracked: string[]): Promise<void> {
    const [files, placeholders] = [[...tracked], [] as string[]];
    // A name that ends in a slash is a repository of its own.
    for (const file of untracked.filter((name) => !name.endsWith('/'))) {
      const text = await placeholderFor(join(store.dir, file));
      if (!text) files.push(file);
      else placeholders.push(`100644 ${await run(['hash-object', '-w', '--stdin'], text)}\t${store.prefix}${file}`);
    }
    await update(files, '--remove', '--stdin');
    await update(placeholders, '--index-info');
  }

  try {
    await copyIndex(index, store);
    const [tracked, untracked] = await Promise.all([
      run(['diff-files', '--name-only', '--relative', '-z', ...paths]),
      run(['ls-files', '--others', '--exclude-standard', '-z', ...paths]),
    ]);
    await add(entriesOf(tracked), entriesOf(untracked));
    // A file that has since come to be ignored has not been deleted.
    const lacking = ['diff-index', '--cached', '--diff-filter=D', '--name-only', '--relative', '-z'];
    if (since) await add([], entriesOf(await run([...lacking, since, ...paths])).filter(isStillThere));
    return await run(['write-tree']);
  } finally {
    await Promise.all([index, `${index}.lock`].map((file) => rm(file, { force: true })));
  }
}

/** Copies into the store what a tree has beyond HEAD. `git gc` would drop a version that was only ever staged. */
export async function preserve(store: SnapshotStore, tree: string, signal: AbortSignal): Promise<void> {
  const head = await askGit(store, ['rev-parse', '--verify', '--quiet', 'HEAD^{tree}']);
  if (head === tree) return;
  const input = `${tree}\n${head ? `^${head}\n` : ''}`;
  const pack = ['pack-objects', '--quiet', '--revs', '--window=0', join(store.objectDir, 'pack', 'pack')];
  await git(store, pack, { input, signal });
}
