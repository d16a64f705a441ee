import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { BatonError } from '../model/errors.ts';
import { askGit, entriesOf, git, tryGit, type Place } from './git.ts';
import { gitDirOf } from './repository.ts';

/** A tree's id, or the files that conflict. */
export type MergedTree = string | string[];

const PLAINLY = ['core.sparseCheckout=false', 'core.splitIndex=false', 'core.fsmonitor=', 'core.hooksPath=/dev/null'];

/**
 * For git before 2.38, whose `merge-tree` writes no tree. The merge is made in an index and an empty work tree of its own,
 * where git writes only the files that it changes.
 */
async function mergeInScratch(place: Place, head: string, tip: string): Promise<MergedTree> {
  const bases = await askGit(place, ['merge-base', '--all', head, tip]);
  if (!bases) throw new BatonError('git-failed', 'fatal: refusing to merge unrelated histories');
  const folder = await mkdtemp(join(tmpdir(), 'baton-merge-'));
  try {
    const scratch = { dir: join(folder, 'files'), env: place.env, index: join(folder, 'index') };
    const there = [`--git-dir=${await gitDirOf(place)}`, '--work-tree=.', ...PLAINLY.flatMap((each) => ['-c', each])];
    await mkdir(scratch.dir);
    await git(scratch, [...there, 'read-tree', '--no-recurse-submodules', head]);
    const { code, stderr } = await tryGit(scratch, [
      ...there,
      'merge-recursive',
      ...bases.split('\n'),
      '--',
      head,
      tip,
    ]);
    if (code === 0) return await git(scratch, [...there, 'write-tree']);
    if (code !== 1) throw new BatonError('git-failed', stderr);
    const stages = entriesOf(await git(scratch, [...there, 'ls-files', '--unmerged', '-z']));
    return [...new Set(stages.map((entry) => entry.slice(entry.indexOf('\t') + 1)))];
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** What merging two commits gives, made with neither the user's index nor their files. */
export async function mergedTree(place: Place, head: string, tip: string): Promise<MergedTree> {
  const trial = await tryGit(place, ['merge-tree', '--write-tree', '--name-only', '--no-messages', '-z', head, tip]);
  if (trial.stderr.includes('usage: git merge-tree')) return mergeInScratch(place, head, tip);
  const [tree, ...files] = entriesOf(trial.stdout);
  if (!tree) throw new BatonError('git-failed', trial.stderr);
  return trial.code === 0 ? tree : files;
}
