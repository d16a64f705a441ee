import type { RunSpec } from '../local/supervisor.ts';
import type { History } from '../store/history.ts';
import type { KeyValueStore } from '../store/key-value.ts';
import type { Keyring } from '../store/keyring.ts';
import type { Armed, Fired, Firing } from './source.ts';

export interface FiringParts {
  root: string;
  history: History;
  store: KeyValueStore;
  keyring: Keyring;
  start(spec: Omit<RunSpec, 'env'>): Promise<string | undefined>;
  cancel(runId: string): Promise<void>;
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
  const { history, store } = parts;
  const { workflow, file, trigger } = armed;
  // Signed, so that a run in a database from elsewhere blocks no queue. Stored runs have this name, so its text is fixed.
  const queue = parts.keyring.sign(`${parts.root}\nlane ${workflow.id}`);
  let refused: Extract<Fired, { refused: string }>['refused'] | undefined;
  let replaced: string[] = [];
  const isHeld = (): boolean => [pauseOf, archiveOf].some((nameOf) => store.get(nameOf(workflow.id)));

  function admit(): 'running' | 'pending' | undefined {
    const busy = (['running', 'pending'] as const).some((status) => history.inQueue(queue, status, 1).length > 0);
    if (isHeld()) refused = 'paused';
    else if (once && !store.claim(`once/${once.name}`, once.expires)) refused = 'duplicate';
    else if (busy && trigger.overlap === 'skip') refused = 'busy';
    if (refused) return undefined;
    alongside?.();
    if (trigger.overlap === 'restart')
      replaced = (['pending', 'suspended', 'running'] as const).flatMap((status) =>
        history.inQueue(queue, status).map(({ id }) => id),
      );
    return busy && trigger.overlap !== 'parallel' ? 'pending' : 'running';
  }

  if (isHeld()) return { refused: 'paused' };
  const source = trigger.kind;
  const spec = { workflow, file, inputs, source, about: { cause }, queue, admit };
  const runId = await parts.start({ ...spec, disposable: source === 'file' || undefined });
  // One that has ended meanwhile refuses the cancel, which does not matter.
  await Promise.allSettled(replaced.map((id) => parts.cancel(id)));
  return runId === undefined ? { refused: refused! } : { runId };
}
