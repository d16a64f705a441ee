import type { Batch } from '../../model/run/events.ts';
import { stepKeyOf } from '../../model/run/keys.ts';
import type { Checkouts } from '../contract.ts';

/** Every checkout in which the run has done something. */
export function checkoutsOf({ own, groups, visited = [] }: Checkouts): string[] {
  return [...new Set([own ?? [], visited, Object.values(groups)].flat())];
}

/** A group whose step has ended sends nothing more, but a cancel must still reach what it left in its checkout. */
export function withoutFinished(checkouts: Checkouts, batches: readonly Batch[]): Checkouts {
  const ended = new Set(
    batches.flatMap(({ events }) => events.flatMap((event) => (event.type === 'stepEnded' ? event.key : []))),
  );
  const open = Object.entries(checkouts.groups).filter(([group]) => !ended.has(stepKeyOf(group)));
  return { ...checkouts, groups: Object.fromEntries(open), visited: checkoutsOf(checkouts) };
}
