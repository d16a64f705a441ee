import { parseBoolean } from '../language/inputs.ts';
import { asText, isObject, member, type JsonObject } from '../model/json.ts';
import { labelOf, stepKeyOf, type Key } from '../model/run/keys.ts';
import { continuedStep, isReadOnly } from '../model/steps/agent.ts';
import type { Effect } from '../model/steps/effect.ts';
import type { Step, StepType } from '../model/steps/registry.ts';
import { READING_TOOLS } from '../model/steps/tool.ts';
import { renderFields, renderText, summaryOf } from '../model/templates/render.ts';
import { answerSchema } from '../model/workflow/answer-schema.ts';
import { ask } from './ask.ts';
import { paying } from './budgets.ts';
import { iterate } from './control/iterator.ts';
import { runLoop } from './control/loop/run-loop.ts';
import { runScript } from './control/script/run-script.ts';
import { runNamed, runReturned } from './control/workflow.ts';
import { evalContext } from './eval-context.ts';
import { resultOfOutcome, valuesOf, type Attempt, type Frame, type TryResult } from './frame.ts';
import type { Timer } from './runtime.ts';
import { withTimeLimit } from './time-limit.ts';

const MINUTE = 60_000;

type Try<Type extends StepType> = (attempt: Attempt<Step<Type>>, fields: JsonObject) => Promise<TryResult>;

/** A merge is for the run's own checkout, wherever it stands. */
function groupOf({ step, key, frame }: Attempt): Key | undefined {
  if (step.type === 'merge') return undefined;
  return step.type === 'agent' && step.spread ? stepKeyOf(key) : frame.spread;
}

/** An effect's time is kept where it runs, since only there is it known when a person is being asked. */
async function perform(attempt: Attempt, fields: JsonObject): Promise<TryResult> {
  const { step, key, frame } = attempt;
  const timeoutMs = step.timeout ?? (step.type === 'http' ? MINUTE : 30 * MINUTE);
  const effect = { ...fields, timeoutMs, spread: groupOf(attempt) } as Effect;
  return resultOfOutcome(attempt, await frame.run.runtime.perform(key, effect, summaryOf(step, valuesOf(frame))));
}

function limited<Type extends StepType>(kind: Timer['kind'], body: Try<Type>): Try<Type> {
  return (attempt, fields) => {
    const ms = (attempt.step as unknown as Step).timeout;
    if (ms === undefined) return body(attempt, fields);
    return withTimeLimit({ kind, ms }, attempt.key, attempt.frame, (frame) => body({ ...attempt, frame }, fields));
  };
}

const wait: Try<'wait'> = async ({ key, frame, until }, { durationMs }) => {
  const outcome = await frame.run.runtime.sleep(key, { kind: 'wait', ms: durationMs as number, until });
  if (outcome.status === 'interrupted') return outcome;
  if (outcome.status !== 'done') return { status: 'cancelled' };
  return { status: 'completed', output: { completed: true, durationMs: durationMs! } };
};

const suspend: Try<'suspend'> = async ({ step, key, frame }, { message }) => {
  const answer = await ask(frame, key, {
    kind: 'approval',
    message: asText(message ?? step.description ?? `Approve "${labelOf(key)}" to go on.`),
    schema: step.resumeSchema && answerSchema(step.resumeSchema),
  });
  if (!answer) return { status: 'cancelled' };
  const approved =
    answer.choice === 'approve' && parseBoolean(asText(member(answer.data, 'approved') ?? true)) !== false;
  const given = answer.data ?? { approved };
  const output = { resumed: true, data: !approved && isObject(given) ? { ...given, approved } : given };
  if (approved || step.onReject === 'continue') return { status: 'completed', output };
  frame.run.cancel(`Rejected at "${labelOf(key)}".`);
  return { status: 'cancelled', output };
};

const evaluate: Try<'eval'> = async (attempt, fields) => {
  const result = await perform(attempt, fields);
  const returned = result.status === 'completed' && attempt.frame.run.outputs.get(attempt.key)?.result;
  if (!isObject(returned) || !isObject(returned.workflow) || !('steps' in returned.workflow)) return result;
  return limited<'eval'>('budget', runReturned)(attempt, returned);
};

const askAgent: Try<'agent'> = (attempt, fields) => {
  const id = attempt.step.literal ? undefined : continuedStep(attempt.step);
  const session = id && { session: renderText(`{{steps[${JSON.stringify(id)}].sessionId}}`, valuesOf(attempt.frame)) };
  return paying(attempt, (budgets) => perform(attempt, { ...fields, ...session, budgets }));
};

const tries: { [Type in StepType]?: Try<Type> } = {
  wait: limited('deadline', wait),
  suspend: limited('deadline', suspend),
  iterator: limited('budget', iterate),
  workflow: limited('budget', runNamed),
  eval: evaluate,
  agent: askAgent,
  loop: limited('budget', runLoop),
  script: limited('budget', runScript),
};

/** All that a step is asked to do. */
export function requestOf(step: Step, frame: Frame): JsonObject {
  const fields = renderFields(step, valuesOf(frame));
  return step.type === 'eval' ? { ...fields, ...evalContext(step, frame) } : fields;
}

/** It does nothing itself but run other steps. */
export function holdsSteps({ type }: Step): boolean {
  return type === 'iterator' || type === 'workflow' || type === 'script';
}

/** A type with no entry of its own is an effect. */
export function tryStep(attempt: Attempt): Promise<TryResult> {
  const body = (tries[attempt.step.type] ?? perform) as Try<StepType>;
  return body(attempt, requestOf(attempt.step, attempt.frame));
}

/** Whether a try that was cut off can be made again with nobody asked. */
export function isHarmless(step: Step): boolean {
  if (step.idempotent !== undefined) return step.idempotent;
  if (step.type === 'file') return step.action === 'read';
  if (step.type === 'tool') return READING_TOOLS.includes(step.tool);
  if (step.type === 'http') return ['GET', 'HEAD', 'OPTIONS'].includes(step.method ?? 'GET');
  if (step.type === 'agent') return isReadOnly(step);
  return step.type === 'wait' || step.type === 'eval' || step.type === 'merge';
}
