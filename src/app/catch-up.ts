import { foldRun, type RunState } from '../model/run/fold-run.ts';
import type { Key } from '../model/run/keys.ts';
import type { App } from './api.ts';

/** Folds in all that has happened to a run since `state`, and returns the steps that changed. */
export async function catchUp(app: Pick<App, 'batches'>, runId: string, state: RunState): Promise<Set<Key>> {
  const changed = new Set<Key>();
  for (;;) {
    const batches = await app.batches(runId, state.seq);
    if (batches.length === 0) return changed;
    for (const key of foldRun(state, batches)) changed.add(key);
  }
}
