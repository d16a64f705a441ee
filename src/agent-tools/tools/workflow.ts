import { Type, type Static, type TUnsafe } from '@sinclair/typebox';
import { BatonError } from '../../model/errors.ts';
import type { JsonObject } from '../../model/json.ts';
import { hasEnded } from '../../model/run/events.ts';
import type { AgentTool, ToolContext } from '../tool.ts';
import { askToResume } from './ask-to-resume.ts';
import { requireLoopConsent } from './loop-consent.ts';
import { MAX_WAIT_SECONDS, runsView, runView, stepView, type RunView } from './run-views.ts';
import { definitionView, listedId, listView } from './workflow-views.ts';

/** More model providers support `enum` than the `anyOf` of a union. */
const oneOf = <const Word extends string>(words: Word[], description: string): TUnsafe<Word> =>
  Type.Unsafe<Word>({ type: 'string', enum: words, description });
const anyObject = (description: string): TUnsafe<JsonObject> =>
  Type.Unsafe<JsonObject>({ type: 'object', additionalProperties: true, description });

export const waitSchema = Type.Optional(
  Type.Number({
    minimum: 0,
    description: `Seconds to wait for the run to end or need a person, up to ${MAX_WAIT_SECONDS}.`,
  }),
);

const schema = Type.Object(
  {
    mode: oneOf(['list', 'show', 'run', 'status', 'resume', 'cancel'], 'What to do.'),
    workflowId: Type.Optional(Type.String({ description: 'For show and run: an id from list.' })),
    params: Type.Optional(anyObject("For run: the workflow's inputs, by name.")),
    worktree: Type.Optional(
      Type.Boolean({
        description: "For run: work on a new branch, in a git worktree, and leave the person's files alone.",
      }),
    ),
    runId: Type.Optional(Type.String({ description: 'For status, resume and cancel.' })),
    search: Type.Optional(
      Type.String({ description: 'For status without runId: words, input=value, 2030-01-31 or since:2030-01.' }),
    ),
    step: Type.Optional(
      Type.String({ description: "For status: get this step's output. For resume: which, where several wait." }),
    ),
    resumeData: Type.Optional(anyObject('For resume: the data that the waiting step asks for, if any.')),
    answer: Type.Optional(
      oneOf(
        ['approve', 'reject', 'skip', 'stop'],
        'For resume: approve unless given. skip is for an interrupted step, and stop ends a repeat at its max.',
      ),
    ),
    feedback: Type.Optional(
      Type.String({ description: 'For resume: reject with what to change, where the step takes feedback.' }),
    ),
    wait: waitSchema,
  },
  { additionalProperties: false },
);

type Given = Static<typeof schema>;

function needed(given: Given, name: 'workflowId' | 'runId'): string {
  const value = given[name];
  if (value !== undefined) return value;
  const lister = name === 'runId' ? 'status' : 'list';
  throw new BatonError(
    'bad-usage',
    `Send {"mode": "${given.mode}", "${name}": "…"}. {"mode": "${lister}"} gives the ids to choose from.`,
  );
}

function adviceOn({ status, waitingFor, lostItsProcess }: RunView): string | undefined {
  if (waitingFor || lostItsProcess)
    return 'It needs the person. Tell them what it waits for. Mode "resume" asks them to confirm an answer.';
  if (status === 'failed') return 'Mode "status" with "step" gives a step\'s output and log.';
  return hasEnded(status) ? undefined : 'It goes on in the background. Use mode "status" with "wait" to follow it.';
}

export async function viewWithAdvice(context: ToolContext, runId: string, wait: number | undefined): Promise<object> {
  const view = await runView(context, runId, wait);
  return { ...view, next: adviceOn(view) };
}

const modes: Record<Given['mode'], (given: Given, context: ToolContext) => Promise<object>> = {
  list: (_, { app }) => listView(app),
  show: (given, { app }) => definitionView(app, needed(given, 'workflowId')),
  async run(given, context) {
    const workflow = listedId(needed(given, 'workflowId'));
    await requireLoopConsent(context, workflow, given.params);
    return viewWithAdvice(
      context,
      await context.app.start({ workflow, inputs: given.params, worktree: given.worktree, source: 'agent' }),
      given.wait,
    );
  },
  status({ runId, workflowId, search, step, wait = 0 }, context) {
    if (runId === undefined) return runsView(context.app, workflowId, search);
    return step === undefined ? viewWithAdvice(context, runId, wait) : stepView(context.app, runId, step);
  },
  async resume(given, context) {
    const runId = needed(given, 'runId');
    await askToResume(context, runId, {
      step: given.step,
      choice: given.answer,
      data: given.resumeData,
      feedback: given.feedback || undefined,
    });
    return viewWithAdvice(context, runId, given.wait);
  },
  async cancel(given, context) {
    const runId = needed(given, 'runId');
    await context.app.cancel(runId);
    return viewWithAdvice(context, runId, given.wait);
  },
};

export const workflowTool: AgentTool<typeof schema> = {
  name: 'workflow',
  description: [
    "Use this project's Baton workflows: saved, durable sequences of commands, requests, agents and approvals.",
    'list: the workflows and their inputs. show: the steps of one.',
    'run: start one and wait for its result. A long run gives its runId and goes on.',
    'status: how a run stands, or without runId the latest runs. It waits only if given wait.',
    'resume: answer a run that waits. The person is always asked to confirm. cancel: end a run.',
  ].join('\n'),
  schema,
  run: (given, context) => modes[given.mode](given, context),
};
