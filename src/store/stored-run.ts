import type { RunStart } from '../engine/interpret.ts';
import type { RunEvent } from '../model/run/events.ts';
import { isMessage, stepIdOf } from '../model/run/keys.ts';
import { passwordsIn } from '../model/secrets/fields.ts';
import { secretsAtPaths } from '../model/secrets/paths.ts';
import { credentialsInProse } from '../model/secrets/variables.ts';
import { allSteps } from '../model/workflow/workflow.ts';
import type { Signal } from '../runtime/platform.ts';
import { readRecording, type Recording } from '../runtime/recording.ts';
import type { History, RunRow, StoredEvent, StoredStart } from './history.ts';
import type { Keyring } from './keyring.ts';
import { Vault, type StoredSignal } from './vault.ts';

/** The part of a run's start that may hold secrets. */
export type SealedValues = Pick<RunStart, 'inputs' | 'env' | 'presets'>;

export function runStart(
  row: Pick<RunRow, 'id' | 'started_at'>,
  workflow: RunStart['workflow'],
  {
    timeout,
    disposable,
    baseline,
    checkpoints,
    goesOn,
    preparation,
    widths,
    revision,
    inputs,
    env,
    presets,
  }: SealedValues & Omit<StoredStart, 'inputs'>,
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
    checkpoints,
    goesOn,
    preparation,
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
  const values = sealed
    ? keyring.unseal<SealedValues & Partial<RunStart>>(sealed)
    : { inputs, env: {}, workflow: undefined };
  const unsealed = (event: StoredEvent): RunEvent => (event.sealed ? keyring.unseal(event.sealed) : event);
  const batches = history.batches(row, 0).map((batch) => ({ ...batch, events: batch.events.map(unsealed) }));
  const recording = readRecording(batches, row.started_at);
  return { start: runStart(row, values.workflow ?? history.workflow(row), { ...options, ...values }), recording };
}

/** A run with its true values, and a vault that knows all its secrets. */
export function openRun(
  parts: { history: History; keyring: Keyring; host: { env: NodeJS.ProcessEnv } },
  row: RunRow,
): { start: RunStart; recording: Recording; vault: Vault } {
  const { start, recording } = unsealRun(parts, row);
  const vault = new Vault(parts.keyring, start, parts.host.env);
  vault.learn(recording.secrets);
  return { start, recording, vault };
}

/** Signals as they are stored. It reads the run first, so a wrong key is found before anything is changed. */
export function sealSignals(
  parts: Parameters<typeof openRun>[0],
  row: RunRow,
  signals: Omit<Signal, 'at'>[],
): Omit<StoredSignal, 'at'>[] {
  const { start, recording, vault } = openRun(parts, row);
  parts.keyring.check();
  return signals.map(({ key, output }) => {
    const question = recording.unsettled.get(key)?.began.question;
    if (question?.kind === 'approval') vault.learn(passwordsIn(question.schema, output.data));
    if (isMessage(key)) vault.learn(credentialsInProse(output.text as string));
    const asker = allSteps(start.workflow).find(({ id }) => id === stepIdOf(key));
    vault.learn(secretsAtPaths(output, asker?.secretOutputs ?? []));
    return { key, body: vault.sealSignal(output) };
  });
}
