import type { ResumeRequest } from '../../app/api.ts';
import { replyTo } from '../../app/runs/answers.ts';
import { resumeConfirming, shownQuestions, type ShownQuestion } from '../../app/runs/shown-questions.ts';
import { isNamed } from '../../app/runs/state-cache.ts';
import { BatonError, offer } from '../../model/errors.ts';
import { stringifyJson } from '../../model/json.ts';
import { isAside, labelOf, stepIdOf } from '../../model/run/keys.ts';
import { sinceAskedText } from '../../model/run/since-asked.ts';
import { shortId } from '../../model/run/summary.ts';
import { askerOf } from '../../views/labels.ts';
import type { ToolContext } from '../tool.ts';
import { truncateText } from '../truncate.ts';

const MAX_SHOWN = 2000;

interface Proposal {
  message: string;
  /** Answers only the question that `message` shows, even if the run has moved on by the time that the person agrees. */
  request: ResumeRequest;
}

function findQuestion(questions: ShownQuestion[], step: string | undefined): ShownQuestion {
  const labels = questions.map(({ key }) => labelOf(key));
  const matches = questions.filter(
    ({ key, title }) => step === undefined || isNamed(key, step) || [stepIdOf(key), title].includes(step),
  );
  if (matches.length === 0)
    throw new BatonError('not-waiting', `"${step}" is not waiting for an answer.${offer(step ?? '', labels)}`);
  if (new Set(matches.map(({ key }) => labelOf(key))).size === 1) return matches[0]!;
  throw new BatonError('ambiguous-step', `Several steps are waiting: ${labels.join(', ')}. Name one in "step".`);
}

async function proposeAnswer(run: string, question: ShownQuestion, requested: ResumeRequest): Promise<Proposal> {
  const { choice, data } = (await replyTo(question, requested)).output;
  const shown = data === undefined ? '' : stringifyJson(data);
  if (shown.length > MAX_SHOWN)
    throw new BatonError('bad-answer', `The person must read resumeData, so keep it to ${MAX_SHOWN} characters.`);
  const asked = [question.message, question.kind === 'permission' && question.diff].filter(Boolean).join('\n');
  if (question.kind === 'permission' && choice !== 'deny' && asked.length > MAX_SHOWN)
    throw new BatonError(
      'needs-person',
      "This request is too long to show here, so the run still waits. Tell the person to answer it in Baton's Inbox.",
    );
  const message = [
    `An agent wants to answer "${choice}" at "${askerOf(question)}" in ${run}.`,
    `The step asks: ${truncateText(asked, MAX_SHOWN)}`,
    ...(question.sinceAsked ? [sinceAskedText(question.sinceAsked)] : []),
    ...(shown ? [`The agent's data: ${shown}`] : []),
  ].join('\n');
  return { message, request: { step: question.key, choice, data } };
}

/** Resumes a run for an agent, if the person confirms that exact answer. */
export async function askToResume(context: ToolContext, id: string, requested: ResumeRequest): Promise<void> {
  const { app } = context;
  const { runId, workflowId, status, questions } = await app.run(id);
  const stranded = await app.isStranded(runId);
  const open = questions.filter(({ key }) => !(stranded && isAside(key)));
  if (open.length === 0 && !stranded)
    throw new BatonError('not-waiting', `This run is ${status}, and is not waiting for an answer.`);
  const run = `${workflowId} (run ${shortId(runId)})`;
  const choice = requested.choice === 'skip' ? 'skip' : requested.choice === 'reject' ? 'cancel' : 'again';
  const { message, request }: Proposal =
    open.length > 0
      ? await proposeAnswer(
          run,
          findQuestion(await shownQuestions(app, { runId, questions: open }), requested.step),
          requested,
        )
      : {
          message: `${run} has lost its process. An agent wants to answer "${choice}" for the steps that were cut short.`,
          request: { choice },
        };

  let confirmation = await context.confirm(message);
  const confirmAgain = async (reason: string): Promise<boolean> =>
    (confirmation = await context.confirm(`${reason} Let ${run} go on anyway?`)) === 'yes';
  if (confirmation === 'yes' && (await resumeConfirming(app, runId, request, confirmAgain))) return;
  throw new BatonError(
    'needs-person',
    confirmation === 'no'
      ? 'The person did not agree, so the run still waits. Do not try again unless they ask you to.'
      : `Only a person may answer, and none could be asked from here, so the run still waits. Tell them to answer in Baton's Runs view, or with "baton resume ${shortId(runId)}" in their own terminal.`,
  );
}
