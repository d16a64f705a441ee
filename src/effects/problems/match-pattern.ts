import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { BatonError } from '../../model/errors.ts';
import type { Match } from './formats.ts';
import THREAD from './match-thread.embedded.js?raw';

const MOST_MS = 10_000;

/** A user's pattern may backtrack for ever, so it runs in a thread that can be ended. */
export async function matchPattern(pattern: string, lines: string[], signal: AbortSignal): Promise<Match[]> {
  if (!lines.some(Boolean)) return [];
  const thread = new Worker(THREAD, { eval: true, execArgv: [], workerData: { pattern, lines } });
  const timeout = AbortSignal.timeout(MOST_MS);
  try {
    return ((await once(thread, 'message', { signal: AbortSignal.any([signal, timeout]) })) as [Match[]])[0];
  } catch (error) {
    if (!timeout.aborted) throw error;
    const advice = 'Simplify it: a repeat inside a repeat, such as (.+)+, can take for ever.';
    throw new BatonError('slow-pattern', `"problemMatcher" took over ${MOST_MS / 1000} seconds. ${advice}`);
  } finally {
    await thread.terminate();
  }
}
