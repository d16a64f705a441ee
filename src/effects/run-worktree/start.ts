import { git } from '../../git/git.ts';
import { asRemoteBranch, fetchBranch, remoteFor } from '../../git/remote-branches.ts';
import { headOf, isAncestor, tipOf, type Repository } from '../../git/repository.ts';
import { BatonError } from '../../model/errors.ts';
import { shortId } from '../../model/run/summary.ts';
import type { Effect } from '../../model/steps/effect.ts';
import type { EffectContext } from '../context.ts';
import { removeIfWithin } from '../worktree/lifecycle.ts';
import type { WorktreeRecord } from '../worktree/records.ts';
import { commitBeforeBranching } from './commit.ts';

type Request = Effect<'openWorktree'>;
type Log = (text: string) => void;
type Pushed = { name: string; tip: string };

const fetchedLine = (name: string, failure?: { reason: string }): string =>
  failure
    ? `${name} could not be fetched, and is taken as it was last seen. ${failure.reason}\n`
    : `Fetched ${name}.\n`;

/** The remote's branch of the run's name, as it is now. */
export async function fetchPushed(
  repository: Repository,
  { branch, from }: Request,
  signal: AbortSignal,
  log: Log,
): Promise<Pushed | undefined> {
  const source = branch === undefined ? undefined : await remoteFor(repository, branch, from);
  if (!source) return undefined;
  const [name, failure] = [`${source.remote}/${branch}`, await fetchBranch(repository, source, signal)];
  if (failure?.gone) return undefined;
  const tip = await tipOf(repository, name, 'remotes');
  log(tip ? fetchedLine(name, failure) : `${source.remote} could not be asked for ${branch}. ${failure?.reason}\n`);
  return tip ? { name, tip } : undefined;
}

/** The commit that a local branch is at, where it is behind the remote's. Throws where each has commits of its own. */
export async function tipIfBehind(repository: Repository, branch: string, pushed: Pushed): Promise<string | undefined> {
  const tip = (await tipOf(repository, branch))!;
  if (await isAncestor(repository, pushed.tip, tip)) return undefined;
  if (await isAncestor(repository, tip, pushed.tip)) return tip;
  const advice = 'Merge, rebase or push yours first, or name another branch.';
  throw new BatonError('git-failed', `${branch} and ${pushed.name} each have commits that the other lacks. ${advice}`);
}

/** No worktree may have the branch checked out. Git refuses if it is no longer at `tip`. */
export async function catchUp(repository: Repository, branch: string, tip: string, pushed: Pushed): Promise<void> {
  await git(repository, [
    'update-ref',
    '-m',
    `Fast-forward to ${pushed.name}`,
    `refs/heads/${branch}`,
    pushed.tip,
    tip,
  ]);
}

/** What a branch starts from that is neither here nor on the remote. */
export async function startOf(
  repository: Repository,
  { from, place }: Request,
  context: EffectContext,
  log: Log,
): Promise<string> {
  if (from === undefined) return place?.worktree ? commitBeforeBranching(context) : headOf(repository);
  const source = await asRemoteBranch(repository, from);
  if (!source) return from;
  const failure = await fetchBranch(repository, source, context.signal);
  const tip = await tipOf(repository, from, 'remotes');
  if (!tip) throw new BatonError('git-failed', `The worktree cannot start from "${from}". ${failure?.reason}`);
  log(fetchedLine(from, failure));
  return tip;
}

/** Whether an earlier run made the branch from something else than this one asks for. */
export const startsElsewhere = ({ startedFrom }: WorktreeRecord, { from = 'HEAD' }: Request): boolean =>
  startedFrom !== undefined && startedFrom !== from;

/** Clears the way for another `from`, unless that would lose work or leave the branch on its old commits. */
export async function dropOldStart(repository: Repository, record: WorktreeRecord, request: Request): Promise<void> {
  const { branch, startedFrom, runId, base } = record;
  const isRemoved = await removeIfWithin(repository, record, base);
  if (isRemoved && !(await tipOf(repository, branch))) return;
  const way = isRemoved ? 'delete or rename the branch' : `throw its work away with "baton discard ${shortId(runId)}"`;
  throw new BatonError(
    'branch-in-use',
    `${branch} was started from ${startedFrom}, so it cannot go on from ${request.from ?? 'HEAD'}. ` +
      `To start afresh, ${way} and rerun, or name another branch.`,
  );
}
