import type { ResumeRequest } from '../../app/api.ts';
import { replyTo } from '../../app/runs/answers.ts';
import { isNamed } from '../../app/runs/state-cache.ts';
import { BatonError, offer } from '../../model/errors.ts';
import { stringifyJson } from '../../model/json.ts';
import type { OpenQuestion } from '../../model/run/fold-run.ts';
import { isAside, labelOf, stepIdOf } from '../../model/run/keys.ts';
import { shortId } from '../../model/run/summary.ts';
import type { ToolContext } from '../tool.ts';
import { truncateText } from '../truncate.ts';

const MAX_SHOWN = 2000;

interface Proposal {
  message: string;
  /** Answers only the question that `message` shows, even if the run has moved on by the time that the person agrees. */
  request: ResumeRequest;
}

function findQuestion(questions: OpenQuestion[], step: string | undefined): OpenQuestion {
  const labels = questions.map(({ key }) => labelOf(key));
  const matches = questions.filter(({ key }) => step === undefined || isNamed(key, step) || stepIdOf(key) === step);
  if (matches.length === 0)
    throw new BatonError('not-waiting', `"${step}" is not waiting for an answer.${offer(step ?? '', labels)}`);
  if (new Set(matches.map(({ key }) => labelOf(key))).size === 1) return matches[0]!;
  throw new BatonError('ambiguous-step', `Several steps are waiting: ${labels.join(', ')}. Name one in "step".`);
}

async function proposeAnswer(run: string, question: OpenQuestion, requested: ResumeRequest): Promise<Proposal> {
  const { choice, data } = (await replyTo(question, requested)).output;
  const shown = data === undefined ? '' : stringifyJson(data);
  if (shown.length > MAX_SHOWN)
    throw new BatonError('bad-answer', `The person must read resumeData, so keep it to ${MAX_SHOWN} characters.`);
  const message = [
    `An agent wants to answer "${choice}" at "${labelOf(question.key)}" in ${run}.`,
    `The step asks: ${truncateText(question.message, MAX_SHOWN)}`,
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
      ? await proposeAnswer(run, findQuestion(open, requested.step), requested)
      : {
          message: `${run} has lost its process. An agent wants to answer "${choice}" for the steps that were cut short.`,
          request: { choice },
        };

  const confirmation = await context.confirm(message);
  if (confirmation === 'yes') return app.resume(runId, request);
  throw new BatonError(
    'needs-person',
    confirmation === 'no'
      ? 'The person did not agree, so the run still waits. Do not try again unless they ask you to.'
      : `Only a person may answer, and none could be asked from here, so the run still waits. Tell them to answer in Baton's Runs view, or with "baton resume ${shortId(runId)}" in their own terminal.`,
  );
}
