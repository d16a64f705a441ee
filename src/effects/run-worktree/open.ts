import { hash } from 'node:crypto';
import { existsSync, mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { asRemoteBranch, isBranchName } from '../../git/remote-branches.ts';
import { currentBranch, openRepository, tipOf, type Repository } from '../../git/repository.ts';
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
import { catchUp, dropOldStart, fetchPushed, startOf, startsElsewhere, tipIfBehind } from './start.ts';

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
  request: Request,
): Promise<{ hasBranch: boolean; isNew: boolean; continues: boolean }> {
  const hasBranch = (await tipOf(repository, record.branch)) !== undefined;
  if (startsElsewhere(record, request)) return { hasBranch, isNew: true, continues: false };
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

/** Sees that the branch is free and has the remote's commits. Gives what it is to start from, where it is not here. */
async function findStart(
  repository: Repository,
  record: WorktreeRecord,
  request: Request,
  context: EffectContext,
  log: Log,
): Promise<Partial<WorktreeRecord>> {
  const { branch } = record;
  const { hasBranch, isNew, continues } = await surveyWorktree(repository, record, request);
  const pushed = continues ? undefined : await fetchPushed(repository, request, context.signal, log);
  const behind = hasBranch && pushed && (await tipIfBehind(repository, branch, pushed));
  if (isNew && hasBranch) await takeFromEndedRun(repository, record, context.signal);
  if (behind && !(await checkedOutElsewhere(repository, record))) await catchUp(repository, branch, behind, pushed);
  const opening = { isNew, continues };
  if (continues) return { opening, from: hasBranch ? undefined : record.base };
  if (!hasBranch && !pushed)
    return { opening, from: await startOf(repository, request, context, log), startedFrom: request.from ?? 'HEAD' };
  if (request.from !== undefined) log(`${branch} exists and is continued, so "from" does not apply.\n`);
  return hasBranch ? { opening, from: undefined } : { opening, from: pushed!.tip, startedFrom: undefined };
}

async function open(
  repository: Repository,
  record: WorktreeRecord,
  request: Request,
  context: EffectContext,
): Promise<OpenedWorktree> {
  const { host, runId, signal } = context;
  const { name, rerunOf, copy, message } = request;
  const log = context.openLog();
  const isOwn = record.runId === runId ? record.usedBy === name : record.runId === rerunOf;
  if (record.usedBy && !isOwn) throw inUseError(record);
  if (record.runId !== runId || !record.usedBy) {
    if (startsElsewhere(record, request)) await dropOldStart(repository, record, request);
    const start = await findStart(repository, record, request, context, log);
    const target = record.target ?? (await currentBranch(repository));
    Object.assign(record, { ...start, copy, message, target, usedBy: name, ending: undefined });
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
    const remote = request.branch && !(await tipOf(repository, branch)) && (await asRemoteBranch(repository, branch));
    if (remote)
      throw new BatonError(
        'bad-value',
        `A branch called ${branch} would hide the remote's. Give "branch: ${remote.branch}" to continue that, or "from: ${branch}" to start from it.`,
      );
    const work = (): Promise<OpenedWorktree> =>
      withLock(lockOf(dir), () => open(repository, recordFor(dir, branch, runId), request, context), signal);
    // Two runs that name one branch must not both find it free.
    return withLock(join(repository.commonDir, `baton-branch-${digestOf(branch.toLowerCase())}.lock`), work, signal);
  },
};
