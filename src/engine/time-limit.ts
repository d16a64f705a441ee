import { timeoutKey, type Key } from '../model/run/keys.ts';
import { halt, inNewScope, type Frame, type Result, type TryResult } from './frame.ts';
import type { Timer } from './runtime.ts';

export function timedOut(ms: number): string {
  return `Timed out after ${ms} ms. Raise "timeout" if it needs longer.`;
}

/** Runs `body`, and ends all that is open within `key` when the time is up. */
export async function withTimeLimit<Ending extends TryResult>(
  { kind, ms }: { kind: Timer['kind']; ms: number | undefined },
  key: Key,
  outer: Frame,
  body: (frame: Frame) => Promise<Ending>,
): Promise<Ending | Result> {
  if (!ms) return body(outer);
  const frame = inNewScope(outer);
  const { runtime } = frame.run;
  const timer = timeoutKey(key);
  void runtime.sleep(timer, { kind, ms }).then(({ status }) => {
    if (status !== 'done') return;
    if (kind === 'budget') frame.run.timedOut = true;
    halt(frame);
    runtime.abort(key);
  });
  const result = await body(frame);
  runtime.abort(timer);
  return frame.scope.halted && result.status === 'cancelled'
    ? { status: 'failed', error: { message: timedOut(ms) } }
    : result;
}
