import type { Try } from '../frame.ts';

export const wait: Try<'wait'> = async ({ key, frame, until }, { durationMs }) => {
  const outcome = await frame.run.runtime.sleep(key, { kind: 'wait', ms: durationMs as number, until });
  if (outcome.status === 'interrupted') return outcome;
  if (outcome.status !== 'done') return { status: 'cancelled' };
  return { status: 'completed', output: { completed: true, durationMs: durationMs! } };
};
