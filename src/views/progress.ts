import { hasEnded } from '../model/run/events.ts';
import type { StepView } from '../model/run/fold-run.ts';
import { parentOf } from '../model/run/keys.ts';

/** How many of an iterator's items are over, and how many of those failed. Each item has `width` steps. */
export function progressOf(inside: readonly StepView[], width: number): { done: number; failed: number } {
  const items = new Map<number | undefined, { ended: number; failed: boolean }>();
  for (const { key, status } of inside) {
    const index = parentOf(key)?.item;
    const { ended, failed } = items.get(index) ?? { ended: 0, failed: false };
    const over = hasEnded(status) && status !== 'cancelled';
    items.set(index, { ended: ended + Number(over), failed: failed || status === 'failed' });
  }
  const done = [...items.values()].filter(({ ended, failed }) => failed || ended >= width);
  return { done: done.length, failed: done.filter(({ failed }) => failed).length };
}
