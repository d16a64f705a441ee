import { asText, type JsonObject } from '../model/json.ts';
import { isInTolerantList, parentOf, type Key } from '../model/run/keys.ts';
import { stepRecords, type Step } from '../model/steps/registry.ts';
import type { Result, Run } from './frame.ts';
import { since } from './revision.ts';

/** A loop or a script judges the steps that it makes by itself. */
export const tellsOfFailure = (step: Step, run: Run): boolean =>
  !step.literal && run.revision >= since.toleratedFailures;

export const toleratesFailure = (step: Step, run: Run): boolean =>
  step.failOnError === false && tellsOfFailure(step, run);

/** A pin or an earlier run may give the outputs of a failure, which is then this step's ending too. */
export function asGiven(result: Result | undefined): Result | undefined {
  if (result?.output?.failed !== true) return result;
  const { failed: _, error, ...output } = result.output;
  return { status: 'failed', output, error: { message: asText(error ?? 'It is pinned as failed.') } };
}

/** Notes failures that the step at `key` goes on past. */
export function addFailures({ failures }: Run, key: Key, count: number): void {
  if (count > 0) failures.set(key, (failures.get(key) ?? 0) + count);
}

/**
 * How many failures the run goes on past in a step that has ended, which the step around it is given too.
 * A step that failed counts as one, whatever else failed within it.
 */
export function countFailures(run: Run, step: Step, key: Key, { status }: Result, output?: JsonObject): number {
  const count =
    status === 'completed'
      ? (run.failures.get(key) ?? 0) + (stepRecords[step.type].failuresIn?.(output ?? {}) ?? 0)
      : Number(status === 'failed' && (isInTolerantList(key) || toleratesFailure(step, run)));
  const parent = count > 0 && parentOf(key);
  if (parent) addFailures(run, parent.key, count);
  return count;
}
