import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { unlessAborted } from './agent-service.ts';
import type { EffectContext, Resource } from './context.ts';
import { identify, isAlive } from './process-identity.ts';

const POLL_MS = 250;

type Queues = Resource & { last: Map<string, Promise<unknown>> };

const createQueues = (): Queues => ({ last: new Map(), close: () => Promise.resolve() });

let self: string | undefined;

/** A claim of this process's own is stale, since its steps queue before they come here. */
function isClaimed(file: string): boolean {
  try {
    const holder = readFileSync(file, 'utf8');
    return holder !== self && isAlive(JSON.parse(holder) as ReturnType<typeof identify>);
  } catch {
    return false;
  }
}

/** Keeps other processes out of a session, by a file that names this one. */
async function claiming<Value>(file: string, signal: AbortSignal, work: () => Promise<Value>): Promise<Value> {
  self ??= JSON.stringify(identify(process.pid));
  mkdirSync(path.dirname(file), { recursive: true });
  for (;;)
    try {
      writeFileSync(file, self, { flag: 'wx' });
      break;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
      await setTimeout(POLL_MS, undefined, { signal });
      if (existsSync(file) && !isClaimed(file)) rmSync(file, { force: true });
    }
  return work().finally(() => rmSync(file, { force: true }));
}

/** Has the steps that share a session take turns, since prompts that overlap both get the later answer. */
export async function inTurn<Value>(
  { host, signal }: EffectContext,
  sessionId: string,
  work: () => Promise<Value>,
): Promise<Value> {
  const { last } = host.shared(createQueues);
  const before = last.get(sessionId) ?? Promise.resolve();
  const file = path.join(host.home, 'opencode', 'turns', `${encodeURIComponent(sessionId).slice(0, 200)}.json`);
  const mine = unlessAborted(before, signal).then(() => claiming(file, signal, work));
  const over: Promise<unknown> = Promise.allSettled([before, mine]).then(
    () => last.get(sessionId) === over && last.delete(sessionId),
  );
  last.set(sessionId, over);
  return mine;
}
