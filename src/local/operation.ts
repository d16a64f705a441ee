import { Countdown } from '../effects/countdown.ts';
import type { Site } from '../effects/open-context.ts';
import { perform, recover, type Performance } from '../effects/perform.ts';
import type { Timer } from '../engine/runtime.ts';
import type { Effect } from '../model/effect.ts';
import type { Outcome, Question } from '../model/events.ts';
import type { JsonObject } from '../model/json.ts';
import type { Key } from '../model/keys.ts';
import { setAlarm } from './alarm.ts';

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
  disarm?: () => void;
  /** Only for a budget. */
  countdown?: Countdown;
}

export const isWork = ({ effect, timer }: Operation): boolean => effect !== undefined || timer?.kind === 'wait';

export function deadlinesOf(operations: Iterable<Operation>): Operation[] {
  return [...operations].filter(({ timer }) => timer?.kind === 'deadline');
}

export function launchEffect(operation: Operation, site: Site): Promise<Outcome> {
  return (operation.performance = perform(operation.effect!, site)).outcome;
}

/** Gives an outcome only where the lost try turns out to have succeeded. */
export async function recoverEffect(
  operation: Operation,
  handle: JsonObject,
  site: Site,
): Promise<Outcome | undefined> {
  operation.recovering = true;
  const outcome = await (operation.performance = recover(operation.effect!, handle, site)).outcome;
  return outcome?.status === 'done' ? outcome : undefined;
}

export function armTimer(operation: Operation, ring: () => void): void {
  if (operation.timer?.kind === 'budget') {
    const countdown = (operation.countdown = new Countdown(operation.until! - Date.now(), ring));
    operation.disarm = () => countdown.pause();
  } else operation.disarm = setAlarm(operation.until!, ring);
}

/** Resolves when nothing that they started is left. */
export async function endAll(operations: Operation[]): Promise<void> {
  for (const { performance, disarm } of operations) {
    disarm?.();
    performance?.abort();
  }
  await Promise.all(operations.flatMap(({ performance }) => performance?.outcome ?? []));
}
