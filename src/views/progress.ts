import { hasEnded } from '../model/run/events.ts';
import type { StepView } from '../model/run/fold-run.ts';
import { parentOf } from '../model/run/keys.ts';

/** How many of a container's items have ended, and how many of those failed. Each item has `width` steps. */
export function progressOf(children: readonly StepView[], width: number): { done: number; failed: number } {
  const items = new Map<number | undefined, { ended: number; failed: boolean }>();
  for (const { key, status, tolerated } of children) {
    const index = parentOf(key)?.item;
    const { ended, failed } = items.get(index) ?? { ended: 0, failed: false };
    const over = hasEnded(status) && status !== 'cancelled';
    items.set(index, { ended: ended + Number(over), failed: failed || (status === 'failed' && !tolerated) });
  }
  const done = [...items.values()].filter(({ ended, failed }) => failed || ended >= width);
  return { done: done.length, failed: done.filter(({ failed }) => failed).length };
}
