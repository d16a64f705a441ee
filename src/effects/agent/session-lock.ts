import path from 'node:path';
import { withLock } from '../../system/folder-lock.ts';
import { unlessAborted } from '../../system/unless-aborted.ts';
import type { EffectContext, Resource } from '../context.ts';

type Queues = Resource & { last: Map<string, Promise<unknown>> };

const createQueues = (): Queues => ({ last: new Map(), close: () => Promise.resolve() });

/**
 * Runs the steps that share a session one at a time, since prompts that overlap both get the later answer. The queue keeps
 * this host's steps in order, and the lock keeps all others out.
 */
export async function withSessionLock<Value>(
  { host, signal }: EffectContext,
  sessionId: string,
  work: () => Promise<Value>,
): Promise<Value> {
  const { last } = host.shared(createQueues);
  const before = last.get(sessionId) ?? Promise.resolve();
  // Other versions of Baton take the same lock, so its path must not change.
  const lock = path.join(host.home, 'opencode', 'turns', `${encodeURIComponent(sessionId).slice(0, 200)}.lock`);
  const mine = unlessAborted(before, signal).then(() => withLock(lock, work, signal));
  const over: Promise<unknown> = Promise.allSettled([before, mine]).then(
    () => last.get(sessionId) === over && last.delete(sessionId),
  );
  last.set(sessionId, over);
  return mine;
}
