import type { Outcome } from '../model/run/events.ts';
import type { Key } from '../model/run/keys.ts';
import type { Effect } from '../model/steps/effect.ts';
import type { Frame } from './frame.ts';
import { insist } from './insist.ts';

/** A run's worktree is in its own checkout, so nothing in it is spread. */
function settingsOf({ spread, place }: Frame): Pick<Effect, 'spread' | 'place' | 'timeoutMs'> {
  return { spread: place?.worktree ? undefined : spread, place, timeoutMs: 60_000 };
}

/** Records the files where the frame works as they are now, under `key`. `inheritFrom` is a run whose record to take instead. */
export function takeBaseline(frame: Frame, key: Key, inheritFrom?: string): Promise<Outcome> {
  return insist(frame.run.runtime, key, { type: 'baseline', name: key, inheritFrom, ...settingsOf(frame) });
}

/**
 * What differs from the baseline that was taken under `since`. The outputs are `changed`, `files`, `insertions`,
 * `deletions`, `diff` and `digest`. Two digests are equal where nothing changed between the two calls.
 */
export function changesSince(frame: Frame, key: Key, since: Key): Promise<Outcome> {
  return insist(frame.run.runtime, key, { type: 'changes', since, ...settingsOf(frame) });
}
