import type { Outcome, Waiting } from '../model/run/events.ts';
import { isOfOnWait, type Key } from '../model/run/keys.ts';
import type { CallTitles } from './call-titles.ts';
import { isWork, type Operation } from './operation.ts';

/** The oldest question that waits and that the interpreter has not heard of. Those of `onWait` itself never count. */
export function firstUnheard(operations: Iterable<Operation>, titles: CallTitles): Waiting | undefined {
  for (const { key, question, heard, settling, aborted } of operations)
    if (question && !heard && !settling && !aborted && !isOfOnWait(key)) {
      const { kind, message, title } = titles.titled(key, question);
      return { key, kind, message, ...(title !== undefined && { title }) };
    }
  return undefined;
}

/** A replay does this too, so a question that is still open afterwards is not announced again. */
export function markHeard(open: ReadonlyMap<Key, Operation>, outcome: Outcome): void {
  const asked = outcome.status === 'done' && open.get((outcome.output as Waiting).key);
  if (asked) asked.heard = true;
}

/** Telling someone of a wait is part of that wait, so no time budget is charged for it. */
export function countOnWaitWork(operations: Iterable<Operation>): number {
  return [...operations].filter((operation) => isWork(operation) && isOfOnWait(operation.key)).length;
}
