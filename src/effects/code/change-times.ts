import { existsSync, lstatSync, readdirSync, readFileSync, type Stats } from 'node:fs';
import { join, resolve } from 'node:path';
import { setImmediate as nextTask } from 'node:timers/promises';
import ignore, { type Ignore } from 'ignore';
import { askGit, entriesOf, type Place } from '../../git/git.ts';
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

function rulesOutsideGit(dir: string): Ignore {
  const file = join(dir, '.gitignore');
  const own = statsAt(file)?.isFile() ? readFileSync(file, 'utf8') : '';
  return ignore({ allowRelativePaths: true }).add('node_modules/').add(own);
}

/**
 * The files and folders that git does not ignore and that have changed after a time. It goes by ctime, which `cp -p`
 * and `touch` cannot set back. It reads the time of every file, and stops once it has found `most`.
 */
export async function changeTimesAfter(folder: CodeFolder, since: number, most = Infinity): Promise<ChangeTime[]> {
  const found: ChangeTime[] = [];
  const ignored = new Set<string>();
  const rules = folder.inGit ? undefined : rulesOutsideGit(folder.dir);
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
      if (found.length >= most) return;
      const path = prefix + name;
      const isLeftOut = name === '.git' || ignored.has(path);
      const stats = isLeftOut || !folder.counts(path) ? undefined : statsAt(`${folder.dir}/${path}`);
      if (stats && rules?.ignores(stats.isDirectory() ? `${path}/` : path)) continue;
      if (stats?.isDirectory()) await walk(`${path}/`);
      else if (stats && stats.ctimeMs > since) found.push({ path, at: stats.ctimeMs });
      if (++seen % FILES_A_TASK === 0) await nextTask();
    }
  }
  await walk('');
  return found;
}

async function timesInGit(place: Place, names: string[]): Promise<number[]> {
  const paths = await askGit(place, ['rev-parse', ...names.flatMap((name) => ['--git-path', name])]);
  return (paths?.split('\n') ?? []).flatMap((path) => statsAt(resolve(place.dir, path))?.ctimeMs ?? []);
}

/** When a branch may last have moved, however git stores it. */
export function branchTimesOf(place: Place, branch: string): Promise<number[]> {
  return timesInGit(place, [`refs/heads/${branch}`, `logs/refs/heads/${branch}`, 'reftable']);
}

/** When `HEAD` last went elsewhere. */
export const switchTimesOf = (place: Place): Promise<number[]> => timesInGit(place, ['HEAD']);

/** When `HEAD` last went elsewhere, and when its branch last moved. */
export async function headTimesOf(place: Place, branch: string | undefined): Promise<number[]> {
  return [...(await switchTimesOf(place)), ...(branch ? await branchTimesOf(place, branch) : [])];
}
