import { unlessAborted } from './agent-service.ts';
import type { EffectContext, Resource } from './context.ts';

type Queues = Resource & { last: Map<string, Promise<unknown>> };

const createQueues = (): Queues => ({ last: new Map(), close: () => Promise.resolve() });

/** Has the steps that share a session take turns, since prompts that overlap both get the later answer. */
export async function inTurn<Value>(
  { host, signal }: EffectContext,
  sessionId: string,
  work: () => Promise<Value>,
): Promise<Value> {
  const { last } = host.shared(createQueues);
  const before = last.get(sessionId) ?? Promise.resolve();
  const mine = unlessAborted(before, signal).then(work);
  const over: Promise<unknown> = Promise.allSettled([before, mine]).then(
    () => last.get(sessionId) === over && last.delete(sessionId),
  );
  last.set(sessionId, over);
  return mine;
}
