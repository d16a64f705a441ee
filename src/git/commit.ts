import { BatonError } from '../model/errors.ts';
import { entriesOf, git, type Place } from './git.ts';
import { currentBranch, isAncestor, operationInProgress, tipOf, uncommitted, withIdentity } from './repository.ts';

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
