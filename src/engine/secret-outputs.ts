import type { Json, JsonObject } from '../model/json.ts';
import type { Key } from '../model/run/keys.ts';
import { assemble } from '../model/run/outputs.ts';
import { secretsAtPaths, unmatchedPaths } from '../model/secrets/paths.ts';
import type { Step } from '../model/steps/registry.ts';
import type { Frame, Result, TryResult } from './frame.ts';

const outputOf = (result: Result, { run }: Frame): JsonObject =>
  assemble(result, (source) => run.outputs.get(source)) ?? {};

/** Tells the run the values of a step's `secretOutputs`. That falls in the batch of the outcome that holds them. */
export function reportSecretOutputs(step: Step, key: Key, frame: Frame, result: Result, more: Json[] = []): Result {
  if (!step.secretOutputs) return result;
  const values = [...secretsAtPaths(outputOf(result, frame), step.secretOutputs), ...more];
  if (values.length > 0) frame.run.runtime.report({ type: 'secrets', key: `${key}#outputs`, values });
  return result;
}

/** A path that matches nothing fails a try, since the secret is then somewhere else in the output. A pin may lack it. */
export function checkSecretOutputs(step: Step, key: Key, frame: Frame, result: TryResult): TryResult {
  if (result.status === 'interrupted') return result;
  const paths = result.status === 'completed' ? (step.secretOutputs ?? []) : [];
  const unmatched = unmatchedPaths(outputOf(result, frame), paths);
  const withheld = unmatched.flatMap(({ secrets }) => secrets);
  reportSecretOutputs(step, key, frame, result, withheld);
  return unmatched[0] ? { status: 'failed', error: { message: unmatched[0].message }, final: true } : result;
}
