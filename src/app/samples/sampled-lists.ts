import type { RunState } from '../../model/run/fold-run.ts';
import {
  caseKey,
  itemKey,
  parentOf,
  sectionKey,
  stepKey,
  tryKey,
  withParents,
  type Key,
} from '../../model/run/keys.ts';
import type { SampleScope } from '../../views/samples.ts';

interface SampledList {
  key: Key;
  /** Of its item or its round. */
  index: number;
  /** The list of the round before, if it is a round and there was one. */
  before?: Key;
}

/** The index of a repeat's last round, in the first of the runs that has one. */
function lastRoundOf(repeat: Key, runs: Iterable<RunState>, first: string): number {
  for (const { steps } of runs) {
    let rounds = 0;
    while (steps.has(stepKey(itemKey(repeat, rounds), first))) rounds++;
    if (rounds > 0) return rounds - 1;
  }
  return 0;
}

/** The list that samples are taken from at each depth. `key` is a step in those that are on show. */
export function listsOf(
  { section, containers }: SampleScope,
  key: Key | undefined,
  runs: () => RunState[],
): SampledList[] {
  const passes = key === undefined ? [] : withParents(key).flatMap((each) => parentOf(each) ?? []);
  const lists: SampledList[] = [{ key: sectionKey(section), index: 0 }];
  for (const { id, caseId, round } of containers) {
    const { item, try: attempt = 1 } = passes.pop() ?? {};
    const holder = tryKey(stepKey(lists.at(-1)!.key, id), attempt);
    const index = item ?? (round?.[0] ? lastRoundOf(holder, runs(), round[0].id) : 0);
    const before = round && index > 0 ? itemKey(holder, index - 1) : undefined;
    lists.push({ key: caseId === undefined ? itemKey(holder, index) : caseKey(holder, caseId), index, before });
  }
  return lists;
}
