import { BatonError } from '../model/errors.ts';
import { formatDuration } from '../model/format.ts';
import { mapValues } from '../model/json.ts';
import { trimmedTextsIn } from '../model/originals.ts';
import { isCall, labelOf, parentOf, stepIdOf, tryKey, type Key } from '../model/run/keys.ts';
import { assemble, withFailure } from '../model/run/outputs.ts';
import { stepRecords, type Step } from '../model/steps/registry.ts';
import { reasonToSkip } from '../model/templates/condition.ts';
import { askHowToGoOn } from './ask-after-interruption.ts';
import { noteWriter } from './close-worktree.ts';
import { asGiven, countFailures, tellsOfFailure, toleratesFailure } from './failures.ts';
import { describeFailure, isHalted, valuesOf, type Attempt, type Frame, type Result, type TryResult } from './frame.ts';
import { compareEnding, frameAfter, isUnforeseeable, pinOf, presetOf, fingerprintOf } from './reuse.ts';
import { runGraph } from './run-graph.ts';
import { runWorkflow } from './run-workflow.ts';
import { tryStep } from './try-step.ts';

/** A step that keeps being interrupted may be what crashes the process. */
const MOST_UNASKED_RESTARTS = 3;

/** A server that asks for longer fails the step at once: an earlier try would only be refused again. */
const LONGEST_RETRY_AFTER_MS = 15 * 60_000;

function tooLongToWait(ms: number): string {
  const [asked, most] = [ms, LONGEST_RETRY_AFTER_MS].map((each) => formatDuration(each));
  return `It was not tried again: Retry-After asks for ${asked}, and Baton waits ${most} at most. A longer "retry.delay" waits longer.`;
}

const runners: Pick<Attempt, 'runStep' | 'runGraph' | 'runWorkflow'> = {
  runStep,
  runGraph(steps, list, frame) {
    const running = runGraph(steps, list, frame, runStep);
    void running.then(
      () => frame.run.services?.listEnded(list.key, list.previous !== undefined),
      () => undefined,
    );
    return running;
  },
  runWorkflow: (workflow, frame, key) => runWorkflow(workflow, frame, runStep, key),
};

function skipped(step: Step, reason: string): Result {
  const output = { ...mapValues(stepRecords[step.type].outputs, () => ''), skipped: true };
  return { status: 'skipped', output, reason };
}

function asFailure(error: unknown): Result {
  if (!(error instanceof BatonError)) throw error;
  return { status: 'failed', error: { message: error.message }, final: true };
}

/** How an interrupted step ends, or undefined where it is to run again. */
async function askAfterInterruption(
  step: Step,
  key: Key,
  frame: Frame,
  rebooted: boolean,
): Promise<Result | undefined> {
  const cause = rebooted ? 'the machine restarted' : 'Baton stopped';
  const round = parentOf(key)?.round;
  const name = isCall(key) ? 'This call' : `"${labelOf(key)}"`;
  const what = round ? `The loop is unfinished. Its phase "${stepIdOf(key)}" of round ${round}` : name;
  const message = `${what} was running when ${cause}, and may have done some or all of its work.`;
  const choice = await askHowToGoOn(frame, key, message);
  if (choice === 'again') return undefined;
  return choice === 'skip'
    ? skipped(step, 'It was interrupted, and a person chose to skip it')
    : { status: 'cancelled' };
}

/** Clean-up must not start again what a cancel or a failure is about to stop. */
const needsServices = ({ type }: Step, { run, cleansUp }: Frame): boolean =>
  run.services?.isEmpty === false && !cleansUp && stepRecords[type].kind !== 'container';

/** It may read whether a service has died at a time when no look at the services has been taken for it. */
const readsServicesEarly = ({ type, condition }: Step, { run, cleansUp }: Frame): boolean =>
  run.services?.isEmpty === false && (cleansUp === true || condition !== undefined || type === 'branch');

async function runTries(step: Step, stepKey: Key, frame: Frame): Promise<Result> {
  const { attempts = 1, delay = 0, backoff = 1 } = step.retry ?? {};
  let failures = 0;
  let until: number | undefined;
  for (let number = 1; ; number++) {
    const key = tryKey(stepKey, number);
    if (number > 1) frame.run.failures.delete(stepKey);
    if (needsServices(step, frame)) {
      await frame.run.services!.tend();
      if (isHalted(frame.scope)) return { status: 'cancelled' };
    }
    const result: TryResult = await tryStep({ step, key, frame, until, ...runners });
    until = result.status === 'interrupted' ? result.until : undefined;
    if (result.status === 'interrupted') {
      if (isHalted(frame.scope)) return { status: 'cancelled' };
      const isSafe = step.idempotent ?? stepRecords[step.type].safeToRepeat(step);
      const unasked = isSafe && !result.rebooted && number - failures <= MOST_UNASKED_RESTARTS;
      const ending = unasked ? undefined : await askAfterInterruption(step, key, frame, result.rebooted);
      if (ending) return ending;
      continue;
    }
    if (result.status !== 'failed' || result.final || ++failures >= attempts || isHalted(frame.scope)) return result;
    const { message, retryAfterMs = 0 } = result.error;
    const ownDelay = delay * backoff ** (failures - 1);
    if (retryAfterMs > Math.max(ownDelay, LONGEST_RETRY_AFTER_MS))
      return { ...result, error: { ...result.error, message: `${message}\n${tooLongToWait(retryAfterMs)}` } };
    const ms = Math.max(ownDelay, retryAfterMs);
    const why = retryAfterMs > 0 ? 'rate-limit' : undefined;
    const pause = ms > 0 ? await frame.run.runtime.sleep(`${key}#delay`, { kind: 'wait', ms, why }) : undefined;
    if (isHalted(frame.scope)) return { status: 'cancelled' };
    // Only a reboot interrupts a delay, and it may have lost the record of the next try.
    const ending = pause?.status === 'interrupted' && (await askAfterInterruption(step, key, frame, true));
    if (ending) return ending;
  }
}

/** Every step, of any type and at any depth, goes through here. To its list, a failure that is tolerated has completed. */
export async function runStep(step: Step, key: Key, outer: Frame): Promise<Result> {
  if (readsServicesEarly(step, outer)) {
    await outer.run.services!.noteEndings();
    if (isHalted(outer.scope)) return { status: 'cancelled' };
  }
  const frame = frameAfter(step, key, outer);
  const { runtime, outputs } = frame.run;
  let result: Result;
  try {
    const { condition } = step;
    const reason = condition !== undefined && !isUnforeseeable(frame) && reasonToSkip(condition, valuesOf(frame));
    if (reason) result = skipped(step, reason);
    else {
      runtime.report({ type: 'step', key });
      result = asGiven(presetOf(step, key, frame)) ?? (await runTries(step, key, frame));
    }
  } catch (error) {
    result = asFailure(error);
  }
  const given = assemble(result, (source) => outputs.get(source));
  const error = result.status === 'failed' ? describeFailure(result.error) : undefined;
  const output = error !== undefined && tellsOfFailure(step, frame.run) ? withFailure(given, error) : given;
  const isTolerated = error !== undefined && toleratesFailure(step, frame.run);
  if (output) outputs.set(key, output);
  else outputs.delete(key);
  compareEnding(step, key, frame, result);
  for (const [text, original] of trimmedTextsIn(output)) frame.run.printed.set(text, original);
  const { status, from } = result;
  if (status === 'completed') noteWriter(step, frame, output);
  const failures = countFailures(frame.run, step, key, result, output) || undefined;
  // A rerun enters a container anyway. Any other step would be reused whole, and the failures within it forgotten.
  const holdsFailures = frame.run.failures.has(key) && stepRecords[step.type].kind !== 'container';
  // An exit code or a status is an answer, which later steps have acted on. Any other failure is tried again.
  const isAnswer = given?.exitCode !== undefined || (step.type === 'http' && given !== undefined);
  const isUndone =
    status === 'skipped' ||
    holdsFailures ||
    (step.type === 'eval' && frame.run.services?.anyWithin(key)) ||
    (isTolerated && !isAnswer) ||
    (step.type === 'loop' && output?.verified === false);
  if (!frame.run.presets?.planning && (status === 'completed' || status === 'skipped' || isTolerated))
    runtime.finished?.(key, output!, isUndone || pinOf(key, frame) ? undefined : fingerprintOf(step, frame));
  const ending = result.status === 'failed' ? { error } : { reason: result.reason };
  runtime.report({ type: 'stepEnded', key, status, from, failures, output: result.output, ...ending });
  if (!isTolerated) return result;
  // What has halted the steps around it, such as a cancel, decides how they end.
  return isHalted(frame.scope) ? { status: 'cancelled' } : { status: 'completed', output };
}
