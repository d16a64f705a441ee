import type { Outcome } from '../model/run/events.ts';
import type { Key } from '../model/run/keys.ts';
import type { Effect } from '../model/steps/effect.ts';
import type { Runtime } from './runtime.ts';

const TRIES = 3;

/** Performs an effect that is safe to repeat, and makes it again unasked where it was interrupted. */
export async function insist(runtime: Runtime, key: Key, effect: Effect, left = TRIES): Promise<Outcome> {
  const outcome = await runtime.perform(key, effect);
  return outcome.status === 'interrupted' && left > 1 ? insist(runtime, `${key}#again`, effect, left - 1) : outcome;
}
