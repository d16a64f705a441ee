import { dirname, join, resolve } from 'node:path';
import { tryGit } from '../../git/git.ts';
import { statsOf } from '../../system/paths.ts';
import type { TriggerHost } from '../source.ts';
import { textOf } from './disk.ts';

type Place = Pick<TriggerHost, 'root' | 'env'>;

/** An older lock was left by a crash, or belongs to a commit that waits for its message. */
const STALE_LOCK_MS = 10_000;

const timeOf = (...path: string[]): number => statsOf(join(...path))?.mtimeMs ?? 0;

function gitFolderOf(folder: string): string | undefined {
  const entry = join(folder, '.git');
  if (statsOf(entry)?.isDirectory()) return entry;
  const linked = /^gitdir: (.+)/.exec(textOf(entry))?.[1];
  if (linked) return resolve(folder, linked);
  return dirname(folder) === folder ? undefined : gitFolderOf(dirname(folder));
}

/** One line of answer for each line asked. Where git fails there are fewer, and those changes count. */
function ask({ root, env }: Place, args: string[], lines: string[]): Promise<string[]> {
  const options = { input: `${lines.join('\n')}\n`, signal: AbortSignal.timeout(30_000) };
  return tryGit({ dir: root, env }, args, options).then(
    ({ stdout }) => stdout.split('\n'),
    () => [],
  );
}

export function gitIsWriting(root: string): boolean {
  const git = gitFolderOf(root);
  return git !== undefined && Math.abs(Date.now() - timeOf(git, 'index.lock')) < STALE_LOCK_MS;
}

/**
 * The files that git put there. Git writes its index after the files, so an ordinary save costs no process. The others
 * are git's if they hold what HEAD does, or AUTO_MERGE, which is what a merge or an applied stash left.
 */
export async function writtenByGit(place: Place, files: string[]): Promise<Set<string>> {
  const written = new Set<string>();
  const git = gitFolderOf(place.root);
  if (!git) return written;
  const indexed = timeOf(git, 'index');
  const suspects = files
    .map((file) => ({ file, time: timeOf(place.root, file) }))
    .filter(({ file, time }) => time > 0 && time <= indexed && !file.includes('\n'));
  if (suspects.length === 0) return written;

  const committed = /\tcommit[^\n]*\n$/.test(textOf(join(git, 'logs/HEAD'))) ? timeOf(git, 'logs/HEAD') : 0;
  const merged = timeOf(git, 'AUTO_MERGE');
  const paths = suspects.map(({ file }) => join(place.root, file));
  const idsIn = (tree: string): Promise<string[]> =>
    ask(
      place,
      ['cat-file', '--batch-check=%(objectname)'],
      suspects.map(({ file }) => `${tree}:./${file}`),
    );
  const [onDisk, inHead, inMerge] = await Promise.all([
    ask(place, ['hash-object', '--stdin-paths'], paths),
    idsIn('HEAD'),
    idsIn('AUTO_MERGE'),
  ]);
  for (const [index, { file, time }] of suspects.entries()) {
    const id = onDisk[index];
    if (id && ((id === inHead[index] && time > committed) || (id === inMerge[index] && time <= merged)))
      written.add(file);
  }
  return written;
}
