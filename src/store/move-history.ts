import { execFileSync } from 'node:child_process';
import {
  copyFileSync,
  existsSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { childEnv } from '../system/child-env.ts';
import { findProgram, thisMachine } from '../system/find-program.ts';
import { tryLock } from '../system/folder-lock.ts';
import { withoutCallerVariables } from '../system/git-variables.ts';
import { realPath, statsOf } from '../system/paths.ts';
import { importRuns, tablesIn } from './import-runs.ts';
import { DATABASE_NAME, FILE_FOLDERS, placeIn, plainFolderOf } from './store-place.ts';

const DATABASE_FILES = ['', '-wal', '-shm'].map((ending) => DATABASE_NAME + ending);
const STORED = [...DATABASE_FILES, ...FILE_FOLDERS];
const [LOCK_POLL_MS, LOCK_PATIENCE_MS] = [20, 120_000];

const entryAt = (path: string): ReturnType<typeof statsOf> =>
  statsOf(dirname(path))?.isDirectory() ? lstatSync(path, { throwIfNoEntry: false }) : undefined;

const holdsOnlyOurs = (folder: string): boolean =>
  readdirSync(folder).every((name) => STORED.includes(name) || name === '.gitignore');

/** What is behind a link stays: the user has put it there, or the link came with a clone and may lead anywhere. */
function hasHistory(folder: string): boolean {
  const isReal = entryAt(join(folder, DATABASE_NAME))?.isFile() ?? entryAt(join(folder, 'runs'))?.isDirectory();
  return isReal === true && realPath(folder) === folder;
}

function isTracked(root: string, folder: string, env: NodeJS.ProcessEnv): boolean {
  const git = folder === plainFolderOf(root) && findProgram('git', thisMachine(env));
  if (!git) return false;
  const paths = STORED.map((name) => `.opencode/data/${name}`);
  const options = { cwd: root, env: childEnv(withoutCallerVariables(env)), stdio: 'pipe', windowsHide: true } as const;
  return execFileSync(git, ['-c', 'core.fsmonitor=false', 'ls-files', '--', ...paths], options).length > 0;
}

/** Safe to repeat after a kill. A hard link also gets what a process goes on writing to an open log. */
function copyFiles(from: string, to: string, mayLink: boolean): void {
  const stats = entryAt(from);
  if (stats?.isDirectory()) {
    mkdirSync(to, { recursive: true, mode: 0o700 });
    for (const name of readdirSync(from)) copyFiles(join(from, name), join(to, name), mayLink);
  } else if (stats?.isFile() && (entryAt(to)?.size ?? -1) < stats.size) {
    rmSync(to, { force: true });
    if (!mayLink || !succeeds(() => linkSync(from, to))) copyFileSync(from, to);
  }
}

function succeeds(act: () => void): boolean {
  try {
    act();
    return true;
  } catch {
    return false;
  }
}

/**
 * Links lead a process that still has the old paths to the new ones. SQLite follows the link to a database, and refuses
 * one to a WAL, so a process caught in mid-open fails rather than begin a second WAL.
 */
function leaveLinks(from: string, to: string): void {
  // Git for Windows may clean what a junction leads to.
  if (process.platform === 'win32') return;
  mkdirSync(from, { recursive: true, mode: 0o700 });
  if (!existsSync(join(from, '.gitignore'))) writeFileSync(join(from, '.gitignore'), '*\n');
  for (const name of FILE_FOLDERS) mkdirSync(join(to, name), { recursive: true, mode: 0o700 });
  for (const name of entryAt(join(from, DATABASE_NAME)) ? FILE_FOLDERS : STORED.toReversed())
    succeeds(() => symlinkSync(relative(from, join(to, name)), join(from, name)));
}

function removeDeadLinks(folder: string): void {
  const file = join(folder, DATABASE_NAME);
  if (!entryAt(file)?.isSymbolicLink() || existsSync(file) || !entryAt(join(folder, 'runs'))?.isSymbolicLink()) return;
  for (const name of STORED) if (entryAt(join(folder, name))?.isSymbolicLink()) rmSync(join(folder, name));
}

/**
 * One rename moves all at once, and a process that has the database open goes on with the same files. Where that cannot
 * be, as across file systems or into a history that exists, runs are copied once no process has their database open.
 */
function move(root: string, from: string, to: string, env: NodeJS.ProcessEnv): void {
  const [source, target] = [placeIn(from).file, placeIn(to).file];
  const tables = existsSync(source) ? tablesIn(source) : undefined;
  if (tables?.ours === false && !entryAt(join(from, 'runs'))?.isDirectory()) return;
  // What git tracks came with a clone, or would come back with a checkout. It is copied once, and never removed.
  const keepSource = isTracked(root, from, env);
  if (keepSource && existsSync(target)) return;
  const mayRename = !keepSource && tables?.others === false && holdsOnlyOurs(from);
  if (!mayRename || !succeeds(() => renameSync(from, to))) {
    const copy = (): void => FILE_FOLDERS.forEach((name) => copyFiles(join(from, name), join(to, name), !keepSource));
    if (!tables?.ours) copy();
    else if (!importRuns(source, target, { keepSource, copyFiles: copy })) return;
    if (keepSource) return;
    const leaving = tables?.ours && !tables.others ? STORED : FILE_FOLDERS;
    for (const name of leaving) rmSync(join(from, name), { recursive: true, force: true, maxRetries: 2 });
  }
  if (existsSync(target)) leaveLinks(from, to);
}

/** Brings what is stored in the `former` folders to the `proper` one. A kill at any point loses nothing. */
export function gatherHistory(root: string, proper: string, former: string[], env: NodeJS.ProcessEnv): void {
  const lock = `${proper}.lock`;
  if (former.some(hasHistory) || existsSync(lock)) {
    let unlock = tryLock(lock);
    for (let waited = 0; !unlock; unlock = tryLock(lock)) {
      if ((waited += LOCK_POLL_MS) > LOCK_PATIENCE_MS) throw new Error('Another process is still moving it.');
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, LOCK_POLL_MS);
    }
    try {
      for (const folder of former) if (hasHistory(folder)) move(root, folder, proper, env);
    } finally {
      unlock();
    }
  }
  removeDeadLinks(plainFolderOf(root));
}
