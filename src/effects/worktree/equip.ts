import { existsSync, lstatSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import type { Place } from '../../git/git.ts';
import type { Repository } from '../../git/repository.ts';
import { checkOutSubmodules } from '../../git/submodules.ts';
import { filesToBring, installedFolders, notIgnored, unstageNew } from '../../git/untracked.ts';
import { configureWorktree } from '../../git/worktree-config.ts';
import { copyApart } from '../../system/copy-apart.ts';
import { isInside, realPath } from '../../system/paths.ts';
import { isOwnFolder } from './dependencies/packages.ts';
import { holdDependencies, projectOf } from './dependencies/pool.ts';
import { saveRecord, type WorktreeRecord } from './records.ts';

type Log = (text: string) => void;

const LOCK_FILES = ['package-lock.json', 'npm-shrinkwrap.json', 'pnpm-lock.yaml', 'yarn.lock', 'bun.lock', 'bun.lockb'];

const textOf = (file: string): string | false => existsSync(file) && readFileSync(file, 'latin1').replaceAll('\r', '');

/** Whether a new file at this path would be in the worktree. A committed link may lead anywhere. */
const staysWithin = (dir: string, path: string): boolean => isInside(realPath(dir), realPath(dirname(join(dir, path))));

function reportLockFiles(source: string, dir: string, folders: string[], log: Log): void {
  for (const file of folders.flatMap((folder) => LOCK_FILES.map((name) => posix.join(folder, '..', name)))) {
    const ours = textOf(join(dir, file));
    if (ours !== false && ours !== textOf(join(source, file)))
      log(`${file} differs from the one in ${source}, whose node_modules these are. Install again in "setup".\n`);
  }
}

/**
 * Sees that no commit takes what was brought, whatever `.gitignore` says by now. A `node_modules` is made to ignore
 * itself. Any other file that git would take, as after a line with `!`, is removed, and is returned.
 */
export async function keepOutOfCommits(tree: Place, record: WorktreeRecord): Promise<string[]> {
  const { dependencies, copied = [], submodules = {} } = record;
  const folders = (dependencies?.folders ?? []).filter(
    (folder) => isOwnFolder(tree.dir, folder) && !Object.keys(submodules).some((path) => folder.startsWith(`${path}/`)),
  );
  const files = copied.filter((file) => existsSync(join(tree.dir, file)) && staysWithin(tree.dir, file));
  const unstaged = await unstageNew(tree, await notIgnored(tree, [...folders, ...files]));
  const exposed = await notIgnored(tree, unstaged);
  for (const path of exposed) {
    rmSync(join(tree.dir, path, folders.includes(path) ? '.gitignore' : ''), { force: true, recursive: true });
    if (folders.includes(path)) writeFileSync(join(tree.dir, path, '.gitignore'), '*\n');
  }
  return exposed.filter((path) => !folders.includes(path));
}

/** Gives a new checkout what git does not: submodules, dependencies, hooks and the ignored files that were asked for. */
export async function equip(source: Repository, record: WorktreeRecord, signal: AbortSignal, log: Log): Promise<void> {
  const tree = { dir: record.dir, env: source.env };
  const submodules = await checkOutSubmodules(source, tree, signal, log);
  const [installed, wanted] = await Promise.all([
    installedFolders(source, tree, Object.keys(submodules)),
    filesToBring(source, record.copy),
    configureWorktree(source, tree),
  ]);
  const folders = installed.filter((folder) => staysWithin(tree.dir, folder));
  const isFree = (file: string): boolean => !lstatSync(join(tree.dir, file), { throwIfNoEntry: false });
  const copied = wanted.filter((file) => staysWithin(tree.dir, file) && isFree(file));
  const copies = [{ from: realpathSync(source.dir), to: tree.dir }];
  for (const file of copied) await copyApart(join(copies[0]!.from, file), join(tree.dir, file), copies);
  const dependencies = { project: projectOf(source.commonDir), source: source.dir, folders };
  saveRecord(record, { submodules, copied, dependencies: folders.length > 0 ? dependencies : undefined });
  if (record.dependencies) log(await holdDependencies(record, source.dir, signal));
  // A link may lead to an ignored file that was not brought.
  for (const file of copied.filter((file) => !existsSync(join(tree.dir, file)) && existsSync(join(source.dir, file)))) {
    rmSync(join(tree.dir, file), { force: true });
    await copyApart(realpathSync(join(source.dir, file)), join(tree.dir, file), copies);
  }
  reportLockFiles(source.dir, tree.dir, folders, log);
  const left = await keepOutOfCommits(tree, record);
  record.copied = copied.filter((file) => !left.includes(file));
  if (left.length > 0) log(`Not copied, because the worktree's .gitignore does not list them: ${left.join(', ')}.\n`);
}
