import { count } from '../../model/format.ts';
import { mapValues, type JsonObject } from '../../model/json.ts';
import { boundKey, delayKey, itemKey, labelOf, stepKey, stepKeyOf, type Key } from '../../model/run/keys.ts';
import { namesInPass, namesInStep, withOuterSecrets } from '../../model/secrets/inner-paths.ts';
import type { Step } from '../../model/steps/registry.ts';
import { conditionHolds, reasonToSkip } from '../../model/templates/condition.ts';
import { askHowToGoOn } from '../ask-after-interruption.ts';
import { ask } from '../ask.ts';
import { isHalted, valuesOf, type Attempt, type Frame, type Result } from '../frame.ts';
import { indexOf } from '../run-graph.ts';
import { failureIn, sourcesOf } from './pass.ts';

type Repeating = Attempt<Step<'repeat'>>;
type Next = 'continue' | 'stop' | 'cancel';

/** Any round may turn out to be the last, so what `last` names is a secret in each. */
function stepsOfRound({ runSteps, secretOutputs }: Step<'repeat'>, index: number): Step[] {
  return withOuterSecrets(runSteps!, secretOutputs, (names, id) => {
    const pass = names[0] === 'last' ? names.slice(1) : namesInPass(names, 'results', index);
    return pass && namesInStep(pass, id);
  });
}

/** In a rerun, something in it has run again, so no later round may be reused. */
const hasChanged = ({ key, frame }: Repeating): boolean => frame.run.fresh.has(stepKeyOf(key));

/** In a rerun, the earlier run went on to this round from the same place, so nothing is asked or waited for again. */
function wasReached(attempt: Repeating, index: number): boolean {
  const { step, key, frame } = attempt;
  const reuse = frame.run.presets?.reuse;
  if (!reuse || hasChanged(attempt)) return false;
  return step.runSteps!.some(({ id }) => reuse[stepKey(itemKey(key, index), id)]);
}

/** In a rerun, the rounds so far are those of a repeat that failed. They would only fail it again, so `max` more follow. */
function failedHere(attempt: Repeating): boolean {
  const { reuse } = attempt.frame.run.presets ?? {};
  return reuse !== undefined && !hasChanged(attempt) && !reuse[stepKeyOf(attempt.key)];
}

async function askAtMax({ key, frame }: Repeating, rounds: number, message: string): Promise<Next> {
  const answer = await ask(frame, boundKey(key, rounds), { kind: 'bound', message, of: 'repeat' });
  if (answer?.choice === 'cancel') frame.run.cancel(`Cancelled at the "max" of "${labelOf(key)}".`);
  return (answer?.choice as Next | undefined) ?? 'cancel';
}

async function pause({ key, frame }: Repeating, index: number, ms: number): Promise<Next> {
  const round = itemKey(key, index);
  const { status } = await frame.run.runtime.sleep(delayKey(round), { kind: 'wait', ms });
  if (status === 'aborted' || isHalted(frame.scope)) return 'cancel';
  if (status !== 'interrupted') return 'continue';
  // Only a reboot interrupts a delay, and it may have lost the record of the next round.
  const message = `"${labelOf(key)}" was between two rounds when the machine restarted, and may have begun the next.`;
  const choice = await askHowToGoOn(frame, round, message);
  return choice === 'again' ? 'continue' : choice === 'skip' ? 'stop' : 'cancel';
}

/** What still shows of the `previous` of a repeat around this one. */
function outerPrevious({ step, frame }: Repeating): JsonObject {
  const around = Object.entries(valuesOf(frame).previous ?? {});
  const own = indexOf(step.runSteps!).byId;
  return Object.fromEntries(around.filter(([id]) => !own.has(id)));
}

export async function repeat(attempt: Repeating, fields: JsonObject): Promise<Result> {
  const { step, key } = attempt;
  const { run } = attempt.frame;
  const max = Math.floor(fields.max as number);
  const delay = (fields.delay as number | undefined) ?? 0;
  run.runtime.report({ type: 'detail', key, name: 'max', value: max });
  const outer = outerPrevious(attempt);
  const results: Record<string, Key>[] = [];
  const ended = (met: boolean): Result => ({
    status: 'completed',
    from: { last: results.at(-1) ?? {}, results },
    output: { rounds: results.length, met },
  });
  function unmet(): Result {
    if (step.until !== undefined) run.runtime.report({ type: 'detail', key, name: 'unmet', value: true });
    return ended(false);
  }

  for (let index = 0; ; index++) {
    const steps = stepsOfRound(step, index);
    const previous = { ...outer, ...mapValues(results.at(-1) ?? {}, (source) => run.outputs.get(source) ?? {}) };
    const list = { key: itemKey(key, index), outer: attempt.frame.list, container: step, previous };
    const frame: Frame = { ...attempt.frame, inputs: { ...attempt.frame.inputs, index } };
    if (index > 0 && hasChanged(attempt)) frame.stale = true;
    const result = await attempt.runGraph(steps, list, frame);
    if (result.status !== 'completed') return { ...ended(false), ...failureIn(`Round ${index + 1}`, result) };
    const rounds = results.push(sourcesOf(steps, list.key));
    // A plan does not know what a step that runs again will give, so it cannot tell how many rounds follow.
    if (run.presets?.planning && hasChanged(attempt)) return ended(true);

    let next: Next = 'continue';
    if (step.until === undefined) {
      if (rounds === max) return ended(true);
    } else {
      const values = valuesOf({ ...frame, list: { ...list, steps: indexOf(steps).byId } });
      if (conditionHolds(step.until, values)) return ended(true);
      if (rounds % max === 0) {
        const fact = `"until" does not hold after ${count(rounds, 'round')}: ${reasonToSkip(step.until, values)}.`;
        if (step.onMax === 'continue') return unmet();
        if (step.onMax !== 'ask' && !failedHere(attempt)) {
          const message = `${fact} Raise "max", or set "onMax" to ask or continue.`;
          return { ...ended(false), status: 'failed', error: { message } };
        }
        if (isHalted(frame.scope)) return { status: 'cancelled' };
        if (step.onMax === 'ask' && !wasReached(attempt, rounds))
          next = run.presets?.planning
            ? 'stop'
            : await askAtMax(attempt, rounds, `${fact} Going on allows ${max} more.`);
      }
    }
    const waits = next === 'continue' && delay > 0 && !isHalted(frame.scope) && !run.presets?.planning;
    if (waits && !wasReached(attempt, rounds)) next = await pause(attempt, index, delay);
    if (next !== 'continue') return next === 'stop' ? unmet() : { status: 'cancelled' };
  }
}
