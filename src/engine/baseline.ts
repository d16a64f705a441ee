import type { Outcome } from '../model/run/events.ts';
import type { Key } from '../model/run/keys.ts';
import type { Effect } from '../model/steps/effect.ts';
import type { Runtime } from './runtime.ts';

const TIMEOUT_MS = 60_000;
const TRIES = 3;

/** Both effects are safe to repeat, so one that was interrupted is made again unasked. */
async function insist(runtime: Runtime, key: Key, effect: Effect, left = TRIES): Promise<Outcome> {
  const outcome = await runtime.perform(key, effect);
  return outcome.status === 'interrupted' && left > 1 ? insist(runtime, `${key}#again`, effect, left - 1) : outcome;
}

/** Records the workspace's files as they are now, under `key`. `inheritFrom` is a run whose record to take instead. */
export function takeBaseline(runtime: Runtime, key: Key, inheritFrom?: string, spread?: Key): Promise<Outcome> {
  return insist(runtime, key, { type: 'baseline', name: key, inheritFrom, spread, timeoutMs: TIMEOUT_MS });
}

/**
 * What differs from the baseline that was taken under `since`. The outputs are `changed`, `files`, `insertions`,
 * `deletions`, `diff` and `digest`. Two digests are equal where nothing changed between the two calls.
 */
export function changesSince(runtime: Runtime, key: Key, since: Key, spread?: Key): Promise<Outcome> {
  return insist(runtime, key, { type: 'changes', since, spread, timeoutMs: TIMEOUT_MS });
}
