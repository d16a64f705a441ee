import { delimiter } from 'node:path';
import { snapshotFolderOf } from '../../effects/baselines.ts';
import { logFileOf, readCheckpoints, type Checkpoint } from '../../effects/checkpoints/log.ts';
import type { EffectHost } from '../../effects/context.ts';
import { asAlternate, openSnapshotStore, type SnapshotStore } from '../../git/snapshots.ts';
import { BatonError } from '../../model/errors.ts';
import { stepKeyOf, withoutTries, withParents, type Key } from '../../model/run/keys.ts';
import { shortId } from '../../model/run/summary.ts';
import { summaryOf, type RunRow } from '../../store/history.ts';
import type { Workspace } from '../workspace.ts';

export interface RecordedRun extends Pick<Workspace, 'history' | 'views'> {
  host: EffectHost;
  row: RunRow;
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

/** In order. The work of the steps that a rerun reuses is its own too. */
export function checkpointsOf(run: RecordedRun): Checkpoint[] {
  const steps = [...run.views.state(run.row).steps.values()];
  const reused = new Set(steps.filter(({ detail }) => detail?.reused).map(({ key }) => withoutTries(key)));
  const earlier = reused.size > 0 ? earlierRun(run) : undefined;
  const inherited = (earlier ? checkpointsOf(earlier) : []).flatMap((checkpoint) => {
    const keys = checkpoint.keys.filter((key) => isAmong(reused, key));
    return keys.length > 0 ? { ...checkpoint, keys } : [];
  });
  return [...inherited, ...readCheckpoints(logFileOf(run.host, run.row.id))];
}

/** The run's store, which also reads those of the runs before it. */
export async function storeOf(run: RecordedRun): Promise<SnapshotStore> {
  const { host, row } = run;
  const store = await openSnapshotStore({ dir: host.root, env: host.env }, snapshotFolderOf(host, row.id));
  for (let earlier = earlierRun(run); earlier; earlier = earlierRun(earlier))
    store.variables!.GIT_ALTERNATE_OBJECT_DIRECTORIES +=
      delimiter + asAlternate(snapshotFolderOf(host, earlier.row.id));
  return store;
}
