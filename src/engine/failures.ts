import type { JsonObject } from '../model/json.ts';
import { isInTolerantList, parentOf, type Key } from '../model/run/keys.ts';
import { stepRecords, type Step } from '../model/steps/registry.ts';
import type { Result, Run } from './frame.ts';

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
      : Number(status === 'failed' && isInTolerantList(key));
  const parent = count > 0 && parentOf(key);
  if (parent) addFailures(run, parent.key, count);
  return count;
}
