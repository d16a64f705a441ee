import { stepKey, type Key } from '../model/run/keys.ts';
import type { Step } from '../model/steps/registry.ts';
import {
  describeFailure,
  type StepFailure,
  halt,
  inNewScope,
  isHalted,
  type Frame,
  type List,
  type Result,
} from './frame.ts';

interface Index {
  byId: Map<string, Step>;
  dependants: Map<string, Step[]>;
}

const indexes = new WeakMap<readonly Step[], Index>();

/** Made once for a list, however many items or runs go through it. */
export function indexOf(steps: readonly Step[]): Index {
  let index = indexes.get(steps);
  if (index) return index;
  index = { byId: new Map(steps.map((step) => [step.id, step])), dependants: new Map(steps.map(({ id }) => [id, []])) };
  for (const step of steps) for (const id of step.needs) index.dependants.get(id)!.push(step);
  indexes.set(steps, index);
  return index;
}

/** A failure that comes up from a nested workflow keeps the name of the step inside in its message. */
function blame(step: Step, error: StepFailure): StepFailure {
  return { ...error, message: describeFailure(error), stepId: step.id };
}

/** Starts each step as soon as its own dependencies are done. A failure halts the list, unless it is to `keepGoing`. */
export function runGraph(
  steps: readonly Step[],
  list: Omit<List, 'steps'>,
  outer: Frame,
  runStep: (step: Step, key: Key, frame: Frame) => Promise<Result>,
  keepGoing = false,
): Promise<Result> {
  const { byId, dependants } = indexOf(steps);
  const frame: Frame = { ...inNewScope(outer), list: { ...list, steps: byId } };
  const arrived = new Map<Step, number>();
  let failure: Result | undefined;
  let [running, done] = [0, 0];

  return new Promise((resolve, reject) => {
    const endIfIdle = (): void => {
      if (running === 0) resolve(failure ?? { status: done === steps.length ? 'completed' : 'cancelled' });
    };
    const finish = (step: Step, result: Result): void => {
      running--;
      if (result.status === 'failed') failure ??= { status: 'failed', error: blame(step, result.error) };
      if (result.status === 'completed' || result.status === 'skipped') done++;
      else if (!keepGoing) halt(frame);
      for (const next of dependants.get(step.id)!) {
        arrived.set(next, (arrived.get(next) ?? 0) + 1);
        if (arrived.get(next) === next.needs.length) start(next);
      }
      endIfIdle();
    };
    const start = (step: Step): void => {
      if (isHalted(frame.scope)) return;
      running++;
      runStep(step, stepKey(list.key, step.id), frame).then((result) => finish(step, result), reject);
    };
    for (const step of steps) if (step.needs.length === 0) start(step);
    endIfIdle();
  });
}
