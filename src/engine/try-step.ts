import { isObject, type JsonObject } from '../model/json.ts';
import { stepKeyOf, type Key } from '../model/run/keys.ts';
import { continuedStep } from '../model/steps/agent.ts';
import type { Effect } from '../model/steps/effect.ts';
import { stepRecords, type Step, type StepType, type TypeOfKind } from '../model/steps/registry.ts';
import { renderFields, renderText, summaryOf } from '../model/templates/render.ts';
import { paying } from './budgets.ts';
import { branch } from './control/branch.ts';
import { iterate } from './control/iterator.ts';
import { runLoop } from './control/loop/run-loop.ts';
import { repeat } from './control/repeat.ts';
import { runScript } from './control/script/run-script.ts';
import { suspend } from './control/suspend.ts';
import { wait } from './control/wait.ts';
import { runNamed, runReturned } from './control/workflow.ts';
import { evalContext } from './eval-context.ts';
import { toleratesFailure } from './failures.ts';
import { inFolder, placeOf } from './folders.ts';
import { isHalted, resultOfOutcome, valuesOf, type Attempt, type Frame, type Try, type TryResult } from './frame.ts';
import { since } from './revision.ts';
import type { Timer } from './runtime.ts';
import { checkSecretOutputs } from './secret-outputs.ts';
import { Services } from './services.ts';
import { withTimeLimit } from './time-limit.ts';
import { withUncommittedAnswer } from './uncommitted-answers.ts';

const DEFAULT_TIMEOUT_MS = 30 * 60_000;
const READY_TIMEOUT_MS = 5 * 60_000;

/** The effects that must share a checkout on Temporal. A merge always runs in the run's own, which has its worktree. */
function groupOf({ step, key, frame }: Attempt): Key | undefined {
  if (step.type === 'merge' || frame.place?.worktree) return undefined;
  return step.type === 'agent' && step.spread ? stepKeyOf(key) : frame.spread;
}

/** An effect's timeout is enforced where it runs, since the clock stops there while a person is asked. */
function effectOf(attempt: Attempt, fields: JsonObject): Effect {
  const { step, frame } = attempt;
  const timeoutMs = step.timeout ?? stepRecords[step.type].defaultTimeoutMs ?? DEFAULT_TIMEOUT_MS;
  return {
    ...fields,
    // The effect reports an exit code or a status as the failure that it is, and `runStep` goes on past it.
    ...(toleratesFailure(step, frame.run) && { failOnError: undefined }),
    timeoutMs,
    spread: groupOf(attempt),
    place: placeOf(frame),
    secretOutputs: step.secretOutputs,
  } as Effect;
}

async function perform(attempt: Attempt, fields: JsonObject, effect = effectOf(attempt, fields)): Promise<TryResult> {
  const { step, key, frame } = attempt;
  return resultOfOutcome(attempt, await frame.run.runtime.perform(key, effect, summaryOf(step, valuesOf(frame))));
}

/** A runner that enforces the step's `timeout`. */
type Limited<Type extends StepType> = Try<Type> & { timer: Timer['kind'] };

function limited<Type extends StepType>(kind: Timer['kind'], body: Try<Type>): Limited<Type> {
  const runner: Try<Type> = (attempt, fields) => {
    const ms = (attempt.step as unknown as Step).timeout;
    if (ms === undefined) return body(attempt, fields);
    return withTimeLimit({ kind, ms }, attempt.key, attempt.frame, (frame) => body({ ...attempt, frame }, fields));
  };
  return Object.assign(runner, { timer: kind });
}

function withCwd<Type extends StepType>(body: Try<Type>): Try<Type> {
  return (attempt, fields) => body({ ...attempt, frame: inFolder(attempt.frame, fields.cwd) }, fields);
}

const evaluate: Try<'eval'> = async (attempt, fields) => {
  const result = await perform(attempt, fields);
  const returned = result.status === 'completed' && attempt.frame.run.outputs.get(attempt.key)?.result;
  if (!isObject(returned) || !isObject(returned.workflow) || !('steps' in returned.workflow)) return result;
  return limited<'eval'>('budget', runReturned)(attempt, returned);
};

const askAgent: Try<'agent'> = (attempt, fields) => {
  const id = attempt.step.literal ? undefined : continuedStep(attempt.step);
  const session = id && { session: renderText(`{{steps[${JSON.stringify(id)}].sessionId}}`, valuesOf(attempt.frame)) };
  const anyModel =
    fields.lenient && attempt.frame.run.revision < since.scriptsFailOpenly ? { anyModel: true } : undefined;
  return withUncommittedAnswer(attempt, fields, (answered) =>
    paying(attempt, (budgets) =>
      perform(attempt, { ...fields, ...session, ...anyModel, ...(answered && { answered }), budgets }),
    ),
  );
};

async function serve(attempt: Attempt, fields: JsonObject): Promise<TryResult> {
  const { step, key, frame } = attempt;
  const services = (frame.run.services ??= new Services(frame.run));
  const timeoutMs = step.timeout ?? READY_TIMEOUT_MS;
  const start = { ...effectOf(attempt, fields), type: 'service', timeoutMs } as Effect<'service'>;
  await services.makeRoomFor(key, start);
  if (isHalted(frame.scope)) return { status: 'cancelled' };
  const { effect, ready } = services.prepare(key, start);
  const result = await perform(attempt, fields, effect);
  if (result.status === 'completed') ready(frame.run.outputs.get(key)!);
  return result;
}

/** A loop makes its checks with `failOnError: false` only to read their exit codes, so those stop at a failure too. */
const runCommand: Try<'shell'> = (attempt, fields) => {
  const { step, frame } = attempt;
  const errexit = frame.run.revision >= since.errexit && (step.failOnError !== false || step.literal === true);
  return (step.background ? serve : perform)(attempt, { ...fields, errexit });
};

/** An effect needs an entry only where the interpreter has work to do around it. */
type Runners = { [Type in TypeOfKind<'control' | 'container'>]: Limited<Type> } & {
  [Type in TypeOfKind<'effect'>]?: Try<Type>;
};

const runners: Runners = {
  wait: limited('deadline', wait),
  suspend: limited('deadline', suspend),
  iterator: limited('budget', iterate),
  repeat: limited('budget', repeat),
  branch: limited('budget', branch),
  workflow: limited('budget', withCwd(runNamed)),
  shell: runCommand,
  eval: evaluate,
  agent: withCwd(askAgent),
  loop: limited('budget', withCwd(runLoop)),
  script: limited('budget', runScript),
};

/** All that a step is asked to do. */
export function requestOf(step: Step, frame: Frame): JsonObject {
  const fields = renderFields(step, valuesOf(frame));
  return step.type === 'eval' ? { ...fields, ...evalContext(step, frame) } : fields;
}

export function tryStep(attempt: Attempt): Promise<TryResult> {
  const body = (runners[attempt.step.type] ?? perform) as Try<StepType>;
  const { step, key, frame } = attempt;
  const trying = body(attempt, requestOf(step, frame));
  return step.secretOutputs ? trying.then((result) => checkSecretOutputs(step, key, frame, result)) : trying;
}
