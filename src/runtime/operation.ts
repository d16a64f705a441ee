import type { Timer } from '../engine/runtime.ts';
import type { Outcome, Question } from '../model/run/events.ts';
import type { Key } from '../model/run/keys.ts';
import type { Effect } from '../model/steps/effect.ts';

/** An effect under way. */
export interface Performance<Ending = Outcome> {
  /** Never rejects. It settles only when all that the effect started has ended. */
  outcome: Promise<Ending>;
  abort(): void;
}

/** A timer that is set. Only a budget's is ever resumed. */
export interface Clock {
  pause(): void;
  resume?(): void;
}

/** Something that the interpreter has asked for and not yet got: an effect, a timer or a signal. */
export interface Operation {
  key: Key;
  effect?: Effect;
  summary?: string;
  timer?: Timer;
  question?: Question;
  resolve(outcome: Outcome): void;
  until?: number;
  aborted?: boolean;
  /** Its outcome is on the way to the interpreter. */
  settling?: boolean;
  performance?: Performance<unknown>;
  /** Its effect was lost with a process. A cancel must not cut short the ending of what that left running. */
  recovering?: boolean;
  clock?: Clock;
}

export const isWork = ({ effect, timer }: Operation): boolean => effect !== undefined || timer?.kind === 'wait';

export function deadlinesOf(operations: Iterable<Operation>): Operation[] {
  return [...operations].filter(({ timer }) => timer?.kind === 'deadline');
}

/** Resolves when nothing that they started is left. */
export async function endAll(operations: Operation[]): Promise<void> {
  for (const { performance, clock } of operations) {
    clock?.pause();
    performance?.abort();
  }
  await Promise.all(operations.flatMap(({ performance }) => performance?.outcome ?? []));
}
