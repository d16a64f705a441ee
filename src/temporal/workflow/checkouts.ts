import type { Batch } from '../../model/run/events.ts';
import { stepKeyOf } from '../../model/run/keys.ts';
import type { Homes } from '../contract.ts';

/** Every checkout in which the run has done something. */
export function checkoutsOf({ own, groups, visited = [] }: Homes): string[] {
  return [...new Set([own ?? [], visited, Object.values(groups)].flat())];
}

/** A group whose step has ended sends nothing more, but a cancel must still reach what it left in its checkout. */
export function withoutFinished(homes: Homes, batches: readonly Batch[]): Homes {
  const ended = new Set(
    batches.flatMap(({ events }) => events.flatMap((event) => (event.type === 'stepEnded' ? event.key : []))),
  );
  const open = Object.entries(homes.groups).filter(([group]) => !ended.has(stepKeyOf(group)));
  return { ...homes, groups: Object.fromEntries(open), visited: checkoutsOf(homes) };
}
