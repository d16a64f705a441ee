import type { JsonObject } from '../model/json.ts';
import type { Outcome } from '../model/run/events.ts';
import { tryKey, type Key } from '../model/run/keys.ts';
import type { EffectRequests } from '../model/steps/effect.ts';
import type { RunWorktree } from '../model/workflow/worktree.ts';
import type { Frame, Result } from './frame.ts';

const TIMEOUT_MS = 30 * 60_000;
const TRIES = 5;

export function endingOf(outcome: Outcome): Result {
  if (outcome.status === 'done') return { status: 'completed' };
  if (outcome.status === 'aborted') return { status: 'cancelled' };
  const error = outcome.status === 'failed' ? outcome.error : { message: 'It kept being interrupted.' };
  return { status: 'failed', error };
}

/** Opens or closes a worktree, which is safe to repeat. It is shown as a step, so that it has a row and a log. */
export async function performShown(
  { run: { runtime }, place }: Frame,
  key: Key,
  request: EffectRequests['openWorktree' | 'closeWorktree'],
  summary: string,
): Promise<{ ending: Result; output: JsonObject }> {
  const effect = { ...request, timeoutMs: TIMEOUT_MS, ...(request.type === 'openWorktree' && { place }) };
  runtime.report({ type: 'step', key });
  let outcome: Outcome;
  let tries = 0;
  do outcome = await runtime.perform(tryKey(key, ++tries), effect, summary);
  while (outcome.status === 'interrupted' && tries < TRIES);
  const [ending, output] = [endingOf(outcome), ('output' in outcome && outcome.output) || {}];
  const said = ending.status === 'failed' ? { error: ending.error.message } : { output };
  runtime.report({ type: 'stepEnded', key, status: ending.status, ...said });
  return { ending, output };
}

export function sayWorktree({ run }: Frame, key: Key, value: RunWorktree): void {
  run.runtime.report({ type: 'detail', key, name: 'worktree', value });
}
