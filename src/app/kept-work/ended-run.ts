import type { EffectHost } from '../../effects/context.ts';
import { lockOf, readRecord, recordsOfRun, type WorktreeRecord } from '../../effects/worktree/records.ts';
import { openRepository, type Repository } from '../../git/repository.ts';
import { BatonError } from '../../model/errors.ts';
import { hasEnded, runStatuses } from '../../model/run/events.ts';
import { shortId, type RunSummary } from '../../model/run/summary.ts';
import { summaryOf, type RunRow } from '../../store/history.ts';
import { withLock } from '../../system/folder-lock.ts';
import { worktreesOf } from '../runs/changes.ts';
import type { Workspace } from '../workspace.ts';

const PATIENCE_MS = 3000;
const MOST_ACTIVE = 10_000;

export interface EndedRun extends RunSummary {
  repository: Repository;
  /** The worktrees that it has left, as they are now. Throws while another run may be using one. */
  records(): WorktreeRecord[];
  /** With those that are gone. */
  allRecords(): WorktreeRecord[];
  /** The rerun that has taken over its own worktree. */
  heir?: string;
}

export async function endedRun({ history, views }: Workspace, host: EffectHost, row: RunRow): Promise<EndedRun> {
  const run = summaryOf(row);
  const { runId, workOf = runId, worktree } = run;
  if (row.ended_at === null)
    throw new BatonError(
      'run-active',
      `Run ${shortId(runId)} is still ${row.status}. Wait for it to end, or cancel it.`,
    );

  function records(): WorktreeRecord[] {
    const shown = worktreesOf(host, runId, views.state(row));
    const halfMade = recordsOfRun(host, runId).filter(({ state }) => state === 'adding');
    const dirs = new Set(shown.map(({ dir }) => dir));
    const statuses = runStatuses.filter((status) => !hasEnded(status));
    const uses = (other: RunRow): boolean =>
      summaryOf(other).workOf === workOf ||
      summaryOf(other).rerunOf === runId ||
      worktreesOf(host, other.id, views.state(other)).some(({ dir }) => dirs.has(dir));
    const user = dirs.size > 0 && history.list({ statuses, limit: MOST_ACTIVE }).find(uses);
    if (user)
      throw new BatonError(
        'run-active',
        `Run ${shortId(user.id)} is going on with this work. Wait for it to end, or cancel it.`,
      );
    return [...shown, ...halfMade];
  }

  const own = worktree && readRecord(worktree.top);
  return {
    ...run,
    repository: await openRepository(host.root, host.env),
    records,
    allRecords: () => recordsOfRun(host, runId),
    heir: own && own.state !== 'removed' && own.runId !== runId ? own.runId : undefined,
  };
}

export function nothingKept({ runId, heir }: EndedRun): BatonError {
  const why = heir
    ? `Its rerun ${shortId(heir)} has taken the worktree over: name that run.`
    : 'It had none with changes, or they were merged or discarded.';
  return new BatonError('nothing-kept', `Run ${shortId(runId)} has no worktree left. ${why}`);
}

/** Does `work` with a worktree's lock and its record as it is then. */
export async function holding<Result>(
  { dir, branch }: WorktreeRecord,
  work: (record: WorktreeRecord) => Promise<Result>,
): Promise<Result> {
  const patience = AbortSignal.timeout(PATIENCE_MS);
  try {
    return await withLock(lockOf(dir), () => work(readRecord(dir)!), patience);
  } catch (error) {
    if ((error as Error).cause !== patience.reason || !patience.aborted) throw error;
    throw new BatonError(
      'run-active',
      `An agent is still working on ${branch}. Wait for it to end, or cancel its run.`,
    );
  }
}
