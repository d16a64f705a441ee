import { BatonError } from '../model/errors.ts';
import type { Answer, Question } from '../model/run/events.ts';
import type { Key } from '../model/run/keys.ts';
import type { Frame } from './frame.ts';

/** Undefined where the question was withdrawn. */
export async function ask({ run, scope, tells }: Frame, key: Key, question: Question): Promise<Answer | undefined> {
  if (tells)
    throw new BatonError(
      'asks-in-on-wait',
      `${question.message}\nNobody was asked, since "onWait" cannot wait for a person itself.`,
    );
  run.questions.set(key, scope);
  const outcome = await run.runtime.receive(key, question);
  run.questions.delete(key);
  return outcome.status === 'done' ? (outcome.output as Answer) : undefined;
}
