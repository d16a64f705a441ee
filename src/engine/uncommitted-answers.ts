import { digest } from 'ohash';
import type { JsonObject } from '../model/json.ts';
import { uncommittedKey } from '../model/run/keys.ts';
import type { Attempt, TryResult } from './frame.ts';

/**
 * Where an agent answered and only its commit failed, the next try or a rerun is given that answer, so that the same
 * request is not paid for twice. The commit's message is no part of the request, since it may be what was corrected.
 */
export async function withUncommittedAnswer(
  { key, frame }: Attempt,
  fields: JsonObject,
  ask: (answered: JsonObject | undefined) => Promise<TryResult>,
): Promise<TryResult> {
  const { uncommitted, presets, outputs, runtime } = frame.run;
  const name = uncommittedKey(key);
  const print = (): string => digest(JSON.stringify({ ...fields, commit: undefined }));
  const earlier = uncommitted.get(name) ?? (frame.stale ? undefined : presets?.reuse?.[name]);
  const result = await ask(earlier && earlier.print === print() ? earlier.output : undefined);
  const output = outputs.get(key);
  if (result.status === 'completed') uncommitted.delete(name);
  else if (output?.uncommitted === true) {
    const kept = { print: print(), output: { ...output, diff: '' } };
    uncommitted.set(name, kept);
    runtime.finished?.(name, kept.output, kept.print);
  }
  return result;
}
