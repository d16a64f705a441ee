import type { RunSpec } from '../local/supervisor.ts';
import type { RunAbout } from '../model/run/summary.ts';
import type { KeyValueStore } from '../store/key-value.ts';
import type { Armed, Fired, Firing } from './source.ts';
import { Turn, type TurnParts } from './turn.ts';

export interface FiringParts extends TurnParts {
  store: KeyValueStore;
  start(spec: Omit<RunSpec, 'env'>): Promise<string | undefined>;
}

export const pauseOf = (workflowId: string): string => `paused/${workflowId}`;
export const archiveOf = (workflowId: string): string => `archived/${workflowId}`;
/** Holds the time at which the last pause ended. */
export const unpauseOf = (workflowId: string): string => `unpaused/${workflowId}`;

/** Starts a trigger's run, unless the pause, an earlier firing or the overlap policy says no. */
export async function fire(
  parts: FiringParts,
  armed: Armed,
  { inputs = {}, cause, once, alongside }: Firing,
): Promise<Fired> {
  const { store } = parts;
  const { workflow, file, trigger } = armed;
  const turn = new Turn(parts, workflow, trigger.overlap);
  let refused: Extract<Fired, { refused: string }>['refused'] | undefined;
  const isHeld = (): boolean => [pauseOf, archiveOf].some((nameOf) => store.get(nameOf(workflow.id)));

  function admit(about: RunAbout): 'running' | 'pending' | undefined {
    const status = turn.take(about);
    if (isHeld()) refused = 'paused';
    else if (once && !store.claim(`once/${once.name}`, once.expires)) refused = 'duplicate';
    else if (!status) refused = 'busy';
    if (refused) return undefined;
    alongside?.();
    return status;
  }

  if (isHeld()) return { refused: 'paused' };
  const source = trigger.kind;
  const spec = { workflow, file, inputs, source, about: { cause }, queue: turn.queue, admit };
  const runId = await parts.start({ ...spec, disposable: source === 'file' || undefined });
  if (runId) await turn.cancelReplaced();
  return runId === undefined ? { refused: refused! } : { runId };
}
