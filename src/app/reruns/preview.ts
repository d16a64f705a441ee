import { envFor } from '../../effects/load.ts';
import { takeTurn } from '../../effects/script-turn.ts';
import type { RunStart } from '../../engine/interpret.ts';
import { LATEST_REVISION } from '../../engine/revision.ts';
import { replayOffline } from '../../local/offline-replay.ts';
import { messageOf } from '../../model/errors.ts';
import type { JsonObject } from '../../model/json.ts';
import type { Outcome } from '../../model/run/events.ts';
import { emptyRun, foldRun, type RunState } from '../../model/run/fold-run.ts';
import { mainKey, withParents, type Key } from '../../model/run/keys.ts';
import type { Effect } from '../../model/steps/effect.ts';
import type { Workflow } from '../../model/workflow/workflow.ts';
import { ScriptThreads } from '../../sandbox/script-threads.ts';
import type { RerunPlan } from '../api.ts';
import type { Workspace } from '../workspace.ts';
import { foreseeWorkplace } from './foresee-workplace.ts';

/** The state that a rerun would come to, if each step that runs ended at once. Nothing is touched. */
export async function previewRerun({ definition, host }: Workspace['parts'], start: RunStart): Promise<RunState> {
  const threads = new ScriptThreads();
  const load = async ({ id, scripted }: { id: string; scripted?: boolean }): Promise<JsonObject> => {
    const workflow = await definition(id, { scripted });
    return { workflow, $sealed: { env: envFor(workflow, host.env) } } as unknown as JsonObject;
  };
  const outputOf = (effect: Effect): Promise<JsonObject> | undefined => {
    if (effect.type === 'turn') return takeTurn(effect, threads, { runId: '', signal: new AbortController().signal });
    if (effect.type !== 'load') return foreseeWorkplace(effect, host);
    return 'id' in effect.source ? load(effect.source) : undefined;
  };
  const simulate = (effect: Effect): Promise<Outcome> | undefined =>
    outputOf(effect)?.then(
      (output) => ({ status: 'done', output }),
      (error: unknown) => ({ status: 'failed', error: { message: messageOf(error) } }),
    );
  const planned = { ...start, revision: LATEST_REVISION, presets: { ...start.presets, planning: true } };
  const { reports } = await replayOffline(planned, [], simulate).finally(() => threads.close());
  const state = emptyRun();
  foldRun(state, [{ seq: 1, at: 0, events: reports }]);
  return state;
}

export function fatesIn(state: RunState, { steps }: Workflow, inDoubt: Key[]): RerunPlan['steps'] {
  const topOf = (key: Key): Key => withParents(key).at(-1)!;
  const doubted = new Set(inDoubt.map(topOf));
  const inner = new Map<Key, number>();
  for (const { key, detail } of state.steps.values()) {
    const top = topOf(key);
    if (top !== key && detail?.reused) inner.set(top, (inner.get(top) ?? 0) + 1);
  }
  return steps.map(({ id }) => {
    const key = mainKey(id);
    const { status, detail } = state.steps.get(key) ?? {};
    const fate = detail?.pinned ? 'pinned' : detail?.reused ? 'reused' : status === 'skipped' ? status : 'runs';
    return { id, fate, reused: inner.get(key) ?? 0, ...(doubted.has(key) && { inDoubt: true }) };
  });
}
