import type { JsonObject } from '../model/json.ts';
import type { Outcome, Question, Report } from '../model/run/events.ts';
import type { Hold } from '../model/run/hold.ts';
import type { Key } from '../model/run/keys.ts';
import type { Effect } from '../model/steps/effect.ts';

export interface Timer {
  /**
   * - `wait` is part of the work: the run stays up for it.
   * - `deadline` is a time of day that also comes while the run is parked.
   * - `budget` counts only the time in which the run works.
   */
  kind: 'wait' | 'deadline' | 'budget';
  ms: number;
  /** Takes the place of `ms` where an interrupted timer goes on. */
  until?: number;
  /** What the wait is for, where the other side has asked for it. */
  why?: Hold['why'];
}

/**
 * What a step gave, with the fingerprint of all that it was asked to do, which is stored as `print`.
 * `basis` says what it ran on. The interpreter never reads that: it is kept for the next rerun.
 */
export type Reusable = { print: string; output: JsonObject; basis?: JsonObject };

/**
 * All that the interpreter can do. A key is used once in a run. The promises never reject, and a replay settles them
 * one at a time, with the same outcomes and in the same order as the first time.
 */
export interface Runtime {
  perform(key: Key, effect: Effect, summary?: string): Promise<Outcome>;
  sleep(key: Key, timer: Timer): Promise<Outcome>;
  /** Waits for a signal, which is the outcome's output. With a question, it is a person who is waited for. */
  receive(key: Key, question?: Question): Promise<Outcome>;
  /** The output is a `Waiting`: the next question of any step or effect that waits for a person, each once. */
  nextWait(key: Key): Promise<Outcome>;
  /** Someone has been told of the question with this key. */
  told?(key: Key): void;
  /** Ends what is open under that very key or, if nothing is, all that is open within it. */
  abort(prefix: Key): void;
  report(event: Report): void;
  /** Only an offline replay has this, so an ordinary run pays nothing for the digests. */
  finished?(key: Key, output: JsonObject, print: string | undefined): void;
  /** Only an offline replay has this too. It is told of each approval, with the worktree whose code that is for. */
  approving?(key: Key, worktree: string | undefined): void;
}
