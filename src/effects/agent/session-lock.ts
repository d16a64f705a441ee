import path from 'node:path';
import { withLock } from '../../system/folder-lock.ts';
import type { EffectContext, Resource } from '../context.ts';
import { unlessAborted } from './backend.ts';

type Queues = Resource & { last: Map<string, Promise<unknown>> };

const createQueues = (): Queues => ({ last: new Map(), close: () => Promise.resolve() });

/**
 * Has the steps that share a session take turns, since prompts that overlap both get the later answer. The queue keeps
 * this host's steps in order, and the lock keeps all others out.
 */
export async function inTurn<Value>(
  { host, signal }: EffectContext,
  sessionId: string,
  work: () => Promise<Value>,
): Promise<Value> {
  const { last } = host.shared(createQueues);
  const before = last.get(sessionId) ?? Promise.resolve();
  const lock = path.join(host.home, 'opencode', 'turns', `${encodeURIComponent(sessionId).slice(0, 200)}.lock`);
  const mine = unlessAborted(before, signal).then(() => withLock(lock, work, signal));
  const over: Promise<unknown> = Promise.allSettled([before, mine]).then(
    () => last.get(sessionId) === over && last.delete(sessionId),
  );
  last.set(sessionId, over);
  return mine;
}
