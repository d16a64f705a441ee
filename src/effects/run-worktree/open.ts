import { hash } from 'node:crypto';
import { existsSync, mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { asRemoteBranch, fetchBranch, isBranchName, remoteWith } from '../../git/remote-branches.ts';
import { currentBranch, headOf, openRepository, tipOf, type Repository } from '../../git/repository.ts';
import { checkedOutElsewhere } from '../../git/worktrees.ts';
import { BatonError } from '../../model/errors.ts';
import { shortId } from '../../model/run/summary.ts';
import type { Effect, OpenedWorktree } from '../../model/steps/effect.ts';
import { withLock } from '../../system/folder-lock.ts';
import type { EffectContext, EffectHandler, EffectHost } from '../context.ts';
import { openWorktree, removeBorrowedConfig, removeIfWithin } from '../worktree/lifecycle.ts';
import {
  folderInRun,
  handOver,
  lockOf,
  readRecord,
  recordFor,
  saveRecord,
  type WorktreeRecord,
} from '../worktree/records.ts';
import { commitBeforeBranching } from './commit.ts';

type Request = Effect<'openWorktree'>;
type Log = (text: string) => void;

const digestOf = (...parts: unknown[]): string => hash('sha1', JSON.stringify(parts)).slice(0, 8);
const slugOf = (text: string): string => (text.match(/[a-z\d]+/gi) ?? ['run']).join('-').slice(0, 40);

/** A rerun comes to the same name, unless it is to start from somewhere else. */
export function namesFor(
  host: EffectHost,
  { workflowId, workOf, name, from, branch }: Request,
): { branch: string; dir: string } {
  const own = `${slugOf(workflowId)}-${digestOf(workOf, name, from)}`;
  const folder = branch === undefined ? own : `${slugOf(branch)}-${digestOf(branch)}`;
  return { branch: branch ?? `baton-run/${own}`, dir: folderInRun(host, workOf, folder) };
}

/** What opening a worktree would find, with nothing changed. */
export async function surveyWorktree(
  repository: Repository,
  record: WorktreeRecord,
): Promise<{ hasBranch: boolean; isNew: boolean; continues: boolean }> {
  const hasBranch = (await tipOf(repository, record.branch)) !== undefined;
  const isThere = record.state === 'open' && existsSync(record.dir);
  const continues = isThere || record.ending === 'unchanged' || (record.ending === 'committed' && hasBranch);
  return { hasBranch, isNew: !isThere, continues };
}

function inUseError({ branch, runId, dir }: WorktreeRecord): BatonError {
  const advice = 'Wait for it to end, cancel it, or name another branch.';
  return new BatonError('branch-in-use', `Run ${shortId(runId)} is working on ${branch}, in ${dir}. ${advice}`);
}

/** Frees a branch from the worktree that an ended run has left, where the branch has all its work. */
async function takeFromEndedRun(repository: Repository, record: WorktreeRecord, signal: AbortSignal): Promise<void> {
  const dir = await checkedOutElsewhere(repository, record);
  if (!dir || !readRecord(dir)) return;
  async function free(): Promise<void> {
    const other = readRecord(dir!)!;
    if (other.usedBy) throw inUseError(other);
    saveRecord(other, { keepsBranch: true });
    if (await removeIfWithin(repository, other, (await tipOf(repository, other.branch))!)) return;
    const run = shortId(other.runId);
    const advice = `Go on with "baton rerun ${run}", or commit or discard them there.`;
    throw new BatonError(
      'branch-in-use',
      `Run ${run} left uncommitted changes on ${other.branch}, in ${dir}. ${advice}`,
    );
  }
  await withLock(lockOf(dir), free, signal);
}

/** What a branch that is not here yet starts from: the remote's branch of that name, or else `from`. */
async function startOf(repository: Repository, request: Request, context: EffectContext, log: Log): Promise<string> {
  const { from, branch, place } = request;
  const pushed = branch === undefined ? undefined : await remoteWith(repository, branch);
  const named = from === undefined ? undefined : await asRemoteBranch(repository, from);
  for (const source of [pushed, named]) {
    if (!source) continue;
    const name = `${source.remote}/${source.branch}`;
    const failure = await fetchBranch(repository, source, context.signal);
    if (failure?.gone && source === pushed) continue;
    const tip = await tipOf(repository, name, 'remotes');
    if (!tip) throw new BatonError('git-failed', `The worktree cannot start from "${name}". ${failure?.reason}`);
    log(
      failure
        ? `${name} could not be fetched, and is taken as it was last seen. ${failure.reason}\n`
        : `Fetched ${name}.\n`,
    );
    return tip;
  }
  return from ?? (place?.worktree ? commitBeforeBranching(context) : headOf(repository));
}

async function open(
  repository: Repository,
  record: WorktreeRecord,
  request: Request,
  context: EffectContext,
): Promise<OpenedWorktree> {
  const { host, runId, signal } = context;
  const { name, rerunOf, copy } = request;
  const log = context.openLog();
  const isOwn = record.runId === runId ? record.usedBy === name : record.runId === rerunOf;
  if (record.usedBy && !isOwn) throw inUseError(record);
  const { hasBranch, isNew, continues } = await surveyWorktree(repository, record);
  if (isNew && hasBranch) await takeFromEndedRun(repository, record, signal);
  if (record.runId !== runId || !record.usedBy) {
    const from = hasBranch ? undefined : continues ? record.base : await startOf(repository, request, context, log);
    const target = record.target ?? (await currentBranch(repository));
    Object.assign(record, { from, copy, target, usedBy: name, ending: undefined, opening: { isNew, continues } });
    handOver(host, record, runId);
  }
  try {
    await openWorktree(repository, record, signal, log);
    await removeBorrowedConfig(repository, record);
  } catch (error) {
    saveRecord(record, { usedBy: undefined });
    throw error;
  }
  const { dir: top, branch, base, target, opening } = record;
  const dir = resolve(top, repository.prefix);
  // A workspace with no committed file has no folder in the commit.
  mkdirSync(dir, { recursive: true });
  log(`The run works in ${dir}, on the branch ${branch}.\n`);
  return { top, dir, branch, base, ...(target && { target }), ...opening! };
}

/** Safe to repeat: the first try writes down what it found, and each later one goes by that. */
export const openRunWorktree: EffectHandler<'openWorktree'> = {
  async run(request, context) {
    const { host, runId, signal } = context;
    const repository = await openRepository(host.root, host.env);
    const { branch, dir } = namesFor(host, request);
    if (!(await isBranchName(repository, branch)))
      throw new BatonError(
        'bad-value',
        `The worktree's "branch" came to "${branch}", which git does not take as a name.`,
      );
    const work = (): Promise<OpenedWorktree> =>
      withLock(lockOf(dir), () => open(repository, recordFor(dir, branch, runId), request, context), signal);
    // Two runs that name one branch must not both find it free.
    return withLock(join(repository.commonDir, `baton-branch-${digestOf(branch.toLowerCase())}.lock`), work, signal);
  },
};
