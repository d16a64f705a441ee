import type { RunStart } from '../engine/interpret.ts';
import type { RunEvent } from '../model/run/events.ts';
import { readRecording, type Recording } from '../runtime/recording.ts';
import type { History, RunRow, StoredStart } from './history.ts';
import type { Keyring } from './keyring.ts';
import type { StoredEvent } from './vault.ts';

/** The part of a run's start that may hold secrets. */
export type SealedValues = Pick<RunStart, 'inputs' | 'env' | 'presets'>;

export function runStart(
  row: Pick<RunRow, 'id' | 'started_at'>,
  workflow: RunStart['workflow'],
  { timeout, disposable, baseline, widths, revision, inputs, env, presets }: SealedValues & Omit<StoredStart, 'inputs'>,
): RunStart {
  const startedAt = new Date(row.started_at).toISOString();
  return {
    runId: row.id,
    startedAt,
    workflow: timeout ? { timeout, ...workflow } : workflow,
    inputs,
    env,
    presets,
    disposable,
    baseline,
    widths,
    revision,
  };
}

/** A run with its true values. Throws where that needs a key that this user does not have. */
export function unsealRun(
  { history, keyring }: { history: History; keyring: Keyring },
  row: RunRow,
): { start: RunStart; recording: Recording } {
  const { inputs, sealed, ...options } = history.start(row);
  const values = sealed ? keyring.unseal<SealedValues>(sealed) : { inputs, env: {} };
  const unsealed = (event: StoredEvent): RunEvent => (event.sealed ? keyring.unseal(event.sealed) : event);
  const batches = history.batches(row, 0).map((batch) => ({ ...batch, events: batch.events.map(unsealed) }));
  const recording = readRecording(batches, row.started_at);
  return { start: runStart(row, history.workflow(row), { ...options, ...values }), recording };
}
