import type { Key } from '../model/run/keys.ts';
import { assemble } from '../model/run/outputs.ts';
import { secretsAtPaths } from '../model/secrets/fields.ts';
import type { Step } from '../model/steps/registry.ts';
import type { Frame, TryResult } from './frame.ts';

/** Tells the run the values of a step's `secretOutputs`. That falls in the batch of the outcome that holds them. */
export function reportSecretOutputs<Ending extends TryResult>(
  { secretOutputs }: Step,
  key: Key,
  { run }: Frame,
  result: Ending,
): Ending {
  if (!secretOutputs || result.status === 'interrupted') return result;
  const values = secretsAtPaths(assemble(result, (source) => run.outputs.get(source)) ?? {}, secretOutputs);
  if (values.length > 0) run.runtime.report({ type: 'secrets', key: `${key}#outputs`, values });
  return result;
}
