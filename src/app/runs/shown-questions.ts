import { codeOf, messageOf } from '../../model/errors.ts';
import type { OpenQuestion } from '../../model/run/fold-run.ts';
import { isAside } from '../../model/run/keys.ts';
import { isUnchanged, NEEDS_ANYWAY, type SinceAsked } from '../../model/run/since-asked.ts';
import type { App, ResumeRequest } from '../api.ts';

/** The codes with which an answer is refused because its question is no longer open. */
export const TOO_LATE = ['already-answered', 'run-ended', 'not-waiting'];

export type ShownQuestion = OpenQuestion & { sinceAsked?: SinceAsked };

/** A run's questions, each with what has changed since it was asked, if anything. */
export async function shownQuestions(
  app: Pick<App, 'sinceAsked'>,
  { runId, questions }: { runId: string; questions: OpenQuestion[] },
): Promise<ShownQuestion[]> {
  // Questions that were asked together share one look at the files.
  const looks = new Map<number, Promise<SinceAsked>>();
  return Promise.all(
    questions.map(async (question) => {
      if (isAside(question.key)) return question;
      if (!looks.has(question.askedAt)) looks.set(question.askedAt, app.sinceAsked(runId, question.key));
      const sinceAsked = await looks.get(question.askedAt)!;
      return isUnchanged(sinceAsked) ? question : { ...question, sinceAsked };
    }),
  );
}

/**
 * Answers, and where that needs a second yes, has `confirm` put the reason to a person. Returns whether it answered.
 * With no `confirm`, it fails instead.
 */
export async function resumeConfirming(
  app: Pick<App, 'resume'>,
  runId: string,
  request: ResumeRequest,
  confirm?: (reason: string) => Promise<boolean>,
): Promise<boolean> {
  try {
    await app.resume(runId, request);
  } catch (error) {
    if (codeOf(error) !== NEEDS_ANYWAY || !confirm) throw error;
    if (!(await confirm(messageOf(error).split('\n')[0]!))) return false;
    await app.resume(runId, { ...request, anyway: true });
  }
  return true;
}
