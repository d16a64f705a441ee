import type { Key } from '../model/run/keys.ts';
import { assemble } from '../model/run/outputs.ts';
import { secretsAtPaths, unmatchedPaths } from '../model/secrets/paths.ts';
import type { Step } from '../model/steps/registry.ts';
import type { Frame, TryResult } from './frame.ts';

/**
 * Tells the run the values of a step's `secretOutputs`. That falls in the batch of the outcome that holds them.
 * A path that matches nothing fails the step, since the secret is then somewhere else in the output.
 */
export function reportSecretOutputs({ secretOutputs }: Step, key: Key, { run }: Frame, result: TryResult): TryResult {
  if (!secretOutputs || result.status === 'interrupted') return result;
  const output = assemble(result, (source) => run.outputs.get(source)) ?? {};
  const unmatched = result.status === 'completed' ? unmatchedPaths(output, secretOutputs) : [];
  const values = [...secretsAtPaths(output, secretOutputs), ...unmatched.flatMap(({ secrets }) => secrets)];
  if (values.length > 0) run.runtime.report({ type: 'secrets', key: `${key}#outputs`, values });
  return unmatched[0] ? { status: 'failed', error: { message: unmatched[0].message }, final: true } : result;
}
