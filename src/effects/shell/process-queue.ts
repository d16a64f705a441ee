import pLimit, { type LimitFunction } from 'p-limit';
import { unlessAborted } from '../../system/unless-aborted.ts';
import type { EffectContext, EffectHost, Resource } from '../context.ts';

const createQueue = ({ bounds }: EffectHost): Resource & { limit: LimitFunction } => ({
  limit: pLimit(bounds.processes),
  close: () => Promise.resolve(),
});

/**
 * Does `work` when it is its turn to have a process. Only a command that runs holds a place, never a service or a step
 * that waits for others, so nothing that holds one waits for another.
 */
export async function inTurn<Result>(context: EffectContext, work: () => Promise<Result>): Promise<Result> {
  const { limit } = context.host.shared(createQueue);
  if (limit.activeCount + limit.pendingCount < limit.concurrency) return limit(work);
  let leave!: () => void;
  const left = new Promise<void>((resolve) => (leave = resolve));
  const turn = new Promise<void>((begin) => void limit(() => (begin(), left)));
  try {
    // After a crash, a command that was still waiting is known not to have run.
    context.note({ queued: true });
    await context.offTheClock(unlessAborted(turn, context.signal));
    context.note({ queued: false });
    return await work();
  } finally {
    leave();
  }
}
