import type { Timer } from '../engine/runtime.ts';
import type { Outcome, Question } from '../model/run/events.ts';
import type { Key } from '../model/run/keys.ts';
import type { Effect } from '../model/steps/effect.ts';

/** Why an effect is aborted when its run is left as a crash would leave it. Nothing that it reports is recorded any more. */
export const LEFT = Object.assign(new Error('This operation was aborted'), { name: 'AbortError' });

export interface RunningEffect<Ending = Outcome> {
  /** Never rejects. It settles only when all that the effect started has ended. */
  outcome: Promise<Ending>;
  abort(reason?: typeof LEFT): void;
}

/** Only the timer of a time budget is ever resumed. */
export interface TimerHandle {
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
  /** The interpreter has heard that this question waits. */
  heard?: boolean;
  onTold?(): void;
  resolve(outcome: Outcome): void;
  until?: number;
  aborted?: boolean;
  /** Its outcome is on the way to the interpreter. */
  settling?: boolean;
  running?: RunningEffect<unknown>;
  /** Its effect's process died. A cancel must not interrupt the clean-up of the child processes that it left. */
  recovering?: boolean;
  timerHandle?: TimerHandle;
}

export const isWork = ({ effect, timer }: Operation): boolean => effect !== undefined || timer?.kind === 'wait';

export function deadlinesOf(operations: Iterable<Operation>): Operation[] {
  return [...operations].filter(({ timer }) => timer?.kind === 'deadline');
}

/** Aborts the operations, and resolves when all that they started has ended. */
export async function endAll(operations: Operation[]): Promise<void> {
  for (const { running, timerHandle } of operations) {
    timerHandle?.pause();
    running?.abort(LEFT);
  }
  await Promise.all(operations.flatMap(({ running }) => running?.outcome ?? []));
}
