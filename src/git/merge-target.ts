import { existsSync } from 'node:fs';
import { git } from './git.ts';
import { currentBranch, headOf, operationInProgress, type Repository } from './repository.ts';

/** Where a merge lands. With no `branch`, it is whichever is checked out. */
export interface Target extends Repository {
  branch?: string;
  /** No work tree has the branch checked out, so only its ref moves. */
  isRefOnly?: boolean;
}

/** A branch, in the work tree that has it checked out if any has. */
export async function targetOf(repository: Repository, branch: string | undefined): Promise<Target> {
  const current = await currentBranch(repository);
  // With HEAD detached, a rebase or a bisection of that very branch may be under way.
  if (branch === undefined || current === undefined || current === branch) return { ...repository, branch: current };
  const ref = `refs/heads/${branch}`;
  const listed = await git(repository, ['for-each-ref', '--format=%(refname) %(worktreepath)', ref]);
  const dir = listed
    .split('\n')
    .find((line) => line.startsWith(`${ref} `))
    ?.slice(ref.length + 1);
  return dir && existsSync(dir) ? { ...repository, branch, dir } : { ...repository, branch, isRefOnly: true };
}

export async function whyCannotMerge(target: Target): Promise<string | undefined> {
  if (target.isRefOnly) return undefined;
  const [operation, branch] = await Promise.all([operationInProgress(target), currentBranch(target)]);
  if (operation) return `A ${operation} is in progress. Finish or abort it first.`;
  if (!branch) return 'HEAD is detached. Check out the branch to merge into.';
  if (target.branch && branch !== target.branch) return `${branch} was checked out just now. Run the step again.`;
  return undefined;
}

export const headOfTarget = (target: Target): Promise<string> =>
  target.isRefOnly ? git(target, ['show-ref', '--verify', '--hash', `refs/heads/${target.branch}`]) : headOf(target);
