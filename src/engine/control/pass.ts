import { stepKey, type Key } from '../../model/run/keys.ts';
import type { Step } from '../../model/steps/registry.ts';
import { describeFailure, type Result } from '../frame.ts';

/** Where the outputs of one pass through a list of steps are, by id. */
export function sourcesOf(steps: readonly Step[], list: Key): Record<string, Key> {
  return Object.fromEntries(steps.map(({ id }) => [id, stepKey(list, id)]));
}

/** How a container ends when the pass that `name` names did not complete. */
export function failureIn(name: string, result: Result): Result {
  if (result.status !== 'failed') return { status: 'cancelled' };
  const { message, stepId, ...rest } = result.error;
  return { status: 'failed', error: { ...rest, message: `${name}: ${describeFailure({ message, stepId })}` } };
}
