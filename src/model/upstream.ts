import type { Step } from './steps.ts';

/** The steps of one list, by id. */
type Steps = Pick<ReadonlyMap<string, Step>, 'get'>;

/** For each step, the steps that are known to wait for it. It keeps a chain whose steps all read the first one linear. */
const knownWaiters = new WeakMap<Step, WeakSet<Step>>();

/** The steps of a list that `step` waits for, nearest first. */
export function* upstreamOf(step: Step, steps: Steps): Generator<Step> {
  const ids = new Set(step.needs);
  for (const id of ids) {
    const found = steps.get(id)!;
    yield found;
    for (const need of found.needs) ids.add(need);
  }
}

export function waitsFor(step: Step, target: Step, steps: Steps): boolean {
  const waiters = knownWaiters.get(target) ?? new WeakSet([target]);
  knownWaiters.set(target, waiters);
  for (const found of upstreamOf(step, steps)) if (waiters.has(found)) return Boolean(waiters.add(step));
  return false;
}
