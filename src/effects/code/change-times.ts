import { existsSync, lstatSync, readdirSync, type Stats } from 'node:fs';
import { join, resolve } from 'node:path';
import { setImmediate as nextTask } from 'node:timers/promises';
import { askGit, entriesOf } from '../../git/git.ts';
import type { CodeFolder } from './code-folder.ts';

const FILES_A_TASK = 2000;

/** A folder's path ends in a slash, and the top's is empty. Its time is when it last gained or lost an entry. */
export type ChangeTime = { path: string; at: number };

function statsAt(file: string): Stats | undefined {
  try {
    return lstatSync(file);
  } catch {
    return undefined;
  }
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/**
 * The files and folders that git does not ignore and that have changed after a time. It goes by ctime, which `cp -p`
 * and `touch` cannot set back. It reads the time of every file, so only a rerun or an answer may wait for it.
 */
export async function changeTimesAfter(folder: CodeFolder, since: number): Promise<ChangeTime[]> {
  const found: ChangeTime[] = [];
  const ignored = new Set<string>();
  let seen = 0;
  async function walk(prefix: string): Promise<void> {
    const dir = join(folder.dir, prefix);
    if (existsSync(join(dir, '.git'))) {
      const asked = ['ls-files', '--others', '--ignored', '--exclude-standard', '--directory', '-z'];
      for (const path of entriesOf((await askGit({ ...folder, dir }, asked)) ?? ''))
        ignored.add(prefix + path.replace(/\/$/, ''));
    }
    const at = statsAt(dir)?.ctimeMs ?? 0;
    if (at > since) found.push({ path: prefix, at });
    for (const name of namesIn(dir)) {
      const path = prefix + name;
      const isLeftOut = name === '.git' || ignored.has(path) || (!folder.inGit && name === 'node_modules');
      const stats = isLeftOut || !folder.counts(path) ? undefined : statsAt(`${folder.dir}/${path}`);
      if (stats?.isDirectory()) await walk(`${path}/`);
      else if (stats && stats.ctimeMs > since) found.push({ path, at: stats.ctimeMs });
      if (++seen % FILES_A_TASK === 0) await nextTask();
    }
  }
  await walk('');
  return found;
}

/** When `HEAD` last went to another branch, and when its branch last moved. */
export async function headTimesOf(folder: CodeFolder, branch: string | undefined): Promise<number[]> {
  const names = ['HEAD', ...(branch ? [`refs/heads/${branch}`, `logs/refs/heads/${branch}`] : []), 'reftable'];
  const paths = await askGit(folder, ['rev-parse', ...names.flatMap((name) => ['--git-path', name])]);
  return (paths?.split('\n') ?? []).flatMap((path) => statsAt(resolve(folder.dir, path))?.ctimeMs ?? []);
}
