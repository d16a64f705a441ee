import { delimiter } from 'node:path';
import { snapshotFolderOf } from '../../effects/baselines.ts';
import { logFileOf, readCheckpoints, type Checkpoint } from '../../effects/checkpoints/log.ts';
import type { EffectHost } from '../../effects/context.ts';
import { asAlternate, openSnapshotStore, type SnapshotStore } from '../../git/snapshots.ts';
import { BatonError } from '../../model/errors.ts';
import { isOfWorktree, labelOf, stepKeyOf, withoutTries, withParents, type Key } from '../../model/run/keys.ts';
import { someOf } from '../../model/run/doubts.ts';
import { shortId } from '../../model/run/summary.ts';
import { summaryOf, type RunRow } from '../../store/history.ts';
import type { Workspace } from '../workspace.ts';

export interface RecordedRun extends Pick<Workspace, 'history' | 'views'> {
  host: EffectHost;
  row: RunRow;
  /** The trials whose changes are taken back with the run's. */
  trials?: RunRow[];
}

export function requireCheckpoints({ row }: RecordedRun): void {
  if (!summaryOf(row).checkpoints)
    throw new BatonError(
      'no-checkpoints',
      `Run ${shortId(row.id)} has no checkpoints. They are taken in a git repository, for runs with a worktree, a loop or an agent that writes.`,
    );
}

/** The run that it reruns, unless that has been deleted. */
export function earlierRun(run: RecordedRun): RecordedRun | undefined {
  const { rerunOf } = summaryOf(run.row);
  const row = rerunOf && run.history.find(rerunOf);
  return row ? { ...run, row } : undefined;
}

/** Whether the try `key` is of one of these steps, or of a step within one. */
export function isAmong(steps: ReadonlySet<Key>, key: Key): boolean {
  return withParents(stepKeyOf(key)).some((step) => steps.has(withoutTries(step)));
}

/** Stands for the checkpoints of reused steps, where the run that had them has been deleted. */
function lostOf({ row }: RecordedRun, reused: Set<Key>): Checkpoint[] {
  const { rerunOf: lostWith, worktree } = summaryOf(row);
  const keys = lostWith ? [...reused].filter((key) => !isOfWorktree(key)) : [];
  return keys.map((key) => ({ keys: [key], worktree: worktree?.top, changes: [], lostWith }));
}

export function lostNote(checkpoints: Checkpoint[]): string | undefined {
  const lost = checkpoints.filter(({ lostWith }) => lostWith);
  const steps = [...new Set(lost.flatMap(({ keys }) => keys.map(labelOf)))];
  return (
    lost[0] &&
    `What ${someOf(steps)} changed is not known: that was recorded in run ${shortId(lost[0].lostWith!)}, which has been deleted.`
  );
}

/** In order. The work of the steps that a rerun reuses is its own too. */
export function checkpointsOf(run: RecordedRun): Checkpoint[] {
  const steps = [...run.views.state(run.row).steps.values()];
  const reused = new Set(steps.filter(({ detail }) => detail?.reused).map(({ key }) => withoutTries(key)));
  const earlier = reused.size > 0 ? earlierRun(run) : undefined;
  const inherited = (earlier ? checkpointsOf(earlier) : lostOf(run, reused)).flatMap((checkpoint) => {
    const keys = checkpoint.keys.filter((key) => isAmong(reused, key));
    return keys.length > 0 ? { ...checkpoint, keys } : [];
  });
  return [...inherited, ...readCheckpoints(logFileOf(run.host, run.row.id))];
}

/** The run's store, which also reads those of the runs before it. */
export async function storeOf(run: RecordedRun): Promise<SnapshotStore> {
  const { host, row } = run;
  const store = await openSnapshotStore({ dir: host.root, env: host.env }, snapshotFolderOf(host, row.id));
  const others = [...(run.trials ?? [])];
  for (let earlier = earlierRun(run); earlier; earlier = earlierRun(earlier)) others.push(earlier.row);
  for (const { id } of others)
    store.variables!.GIT_ALTERNATE_OBJECT_DIRECTORIES += delimiter + asAlternate(snapshotFolderOf(host, id));
  return store;
}
