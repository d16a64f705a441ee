import type { Answer, Question } from '../model/run/events.ts';
import type { Key } from '../model/run/keys.ts';
import type { Frame } from './frame.ts';

/** Undefined where the question was withdrawn. */
export async function ask({ run, scope }: Frame, key: Key, question: Question): Promise<Answer | undefined> {
  run.questions.set(key, scope);
  const outcome = await run.runtime.receive(key, question);
  run.questions.delete(key);
  return outcome.status === 'done' ? (outcome.output as Answer) : undefined;
}
