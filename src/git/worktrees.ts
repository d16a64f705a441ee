import { existsSync, realpathSync } from 'node:fs';
import { BatonError } from '../model/errors.ts';
import { askGit, entriesOf, git, type Place } from './git.ts';
import {
  currentBranch,
  headOf,
  isAncestor,
  operationInProgress,
  tipOf,
  uncommitted,
  withIdentity,
} from './repository.ts';

export type Worktree = {
  /** Its root folder. */
  dir: string;
  branch: string;
  /** The commit that its changes count from. */
  base: string;
  /** The branch was there before the worktree, so it outlives it. */
  keepsBranch?: boolean;
};

/** The folder of another worktree that has the branch checked out, whose files a commit from here would leave behind. */
export async function checkedOutElsewhere(repository: Place, { dir, branch }: Worktree): Promise<string | undefined> {
  const own = existsSync(dir) && realpathSync(dir);
  return (await git(repository, ['worktree', 'list', '--porcelain']))
    .split('\n\n')
    .map((entry) => entry.split('\n'))
    .filter((lines) => lines.includes(`branch refs/heads/${branch}`))
    .map(([first = '']) => first.slice('worktree '.length))
    .find((folder) => existsSync(folder) && realpathSync(folder) !== own);
}

/** Registers a worktree with no files yet, which is quick. Git fails if two of these, or a removal, overlap. */
export async function addWorktree(repository: Place, { dir, branch, base }: Worktree): Promise<void> {
  // Forced, because git still lists a worktree whose folder someone has deleted.
  const source = (await tipOf(repository, branch)) ? [dir, branch] : ['--no-track', '-b', branch, dir, base];
  await git(repository, ['worktree', 'add', '--quiet', '--force', '--force', '--no-checkout', ...source]);
}

export async function checkOut(tree: Place, signal: AbortSignal): Promise<void> {
  await git(tree, ['reset', '--quiet', '--hard', '--no-recurse-submodules'], { signal });
}

/** Commits all that is there under a subject that names it, with the user's hooks, and leaves `branch` at the result. */
export async function commitAll(tree: Place, branch: string, body: string, signal: AbortSignal): Promise<void> {
  const [operation, current, left] = await Promise.all([
    operationInProgress(tree),
    currentBranch(tree),
    uncommitted(tree),
  ]);
  if (operation) throw new BatonError('git-failed', `A ${operation} was left unfinished.`);
  if (current !== branch) {
    const tip = await tipOf(tree, branch);
    if (tip && !(await isAncestor(tree, tip, 'HEAD')))
      throw new BatonError('git-failed', `The worktree was moved off its branch, to ${current ?? 'a bare commit'}.`);
    await git(tree, ['checkout', '--quiet', '-B', branch], { signal });
  }
  if (left.size === 0) return;
  await git(tree, ['add', '--all'], { signal });
  const [first, ...others] = entriesOf(await git(tree, ['diff-index', '--cached', '--name-only', '-z', 'HEAD']));
  if (first === undefined) return;
  const subject = `Change ${first.replace(/\s+/g, ' ')}${others.length > 0 ? ` and ${others.length} more` : ''}`;
  const commit = ['-c', 'gc.auto=0', '-c', 'maintenance.auto=false', 'commit', '--quiet', '--file=-'];
  await git(await withIdentity(tree), commit, { input: `${subject}\n\n${body}`, signal });
}

/** Whether it has anything, committed or not, that `commit` lacks. */
export async function holdsMoreThan(repository: Place, { dir, branch }: Worktree, commit: string): Promise<boolean> {
  const tips = [await tipOf(repository, branch)];
  if (existsSync(dir)) {
    const tree = { dir, env: repository.env };
    if ((await uncommitted(tree)).size > 0) return true;
    tips.push(await headOf(tree));
  }
  for (const tip of new Set(tips))
    if (tip && tip !== commit && !(await isAncestor(repository, tip, commit))) return true;
  return false;
}

/** Not forced, so git keeps a worktree that is locked or holds a repository, and a branch that is checked out. */
export async function removeWorktree(repository: Place, { dir, branch, keepsBranch }: Worktree): Promise<boolean> {
  await askGit(repository, ['worktree', 'remove', dir]);
  if (existsSync(dir)) return false;
  if (!keepsBranch) await askGit(repository, ['branch', '--quiet', '-D', branch]);
  return true;
}
