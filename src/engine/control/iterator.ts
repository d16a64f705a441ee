import { count } from '../../model/format.ts';
import { stringifyJson, toPlain, type Json, type JsonObject } from '../../model/json.ts';
import type { Failure, Sources } from '../../model/run/events.ts';
import { itemKey, stepKey } from '../../model/run/keys.ts';
import { namesInPass, namesInStep, withOuterSecrets } from '../../model/secrets/inner-paths.ts';
import { listOf, matrixOf } from '../../model/steps/items.ts';
import type { Step } from '../../model/steps/registry.ts';
import { describeFailure, halt, inNewScope, isHalted, type Attempt, type Result } from '../frame.ts';
import { since } from '../revision.ts';

const MOST_NAMED = 20;
const LONGEST_NAME = 100;

type ItemFailure = { index: number; error: Failure };

/** A value is whole or left out, since a secret that was cut in two would not be masked. */
function nameOf(item: Json, index: number): string {
  const text = stringifyJson(item);
  return text.length <= LONGEST_NAME ? text : `item ${index}`;
}

/** Names the items that failed, and says why the first did. */
function allFailures(failures: ItemFailure[], items: Json[]): Failure {
  const sorted = failures.toSorted((one, other) => one.index - other.index);
  const names = sorted.slice(0, MOST_NAMED).map(({ index }) => nameOf(items[index]!, index));
  const more = sorted.length > MOST_NAMED ? ` and ${sorted.length - MOST_NAMED} more` : '';
  const { index, error } = sorted[0]!;
  const all = `${sorted.length} of ${count(items.length, 'item')} failed: ${names.join(', ')}${more}.`;
  return { ...error, message: `${all}\nItem ${index}: ${error.message}` };
}

export async function iterate(attempt: Attempt<Step<'iterator'>>, fields: JsonObject): Promise<Result> {
  const { step, key } = attempt;
  const frame = inNewScope(attempt.frame);
  const exact = listOf(fields.items!, frame.run.revision >= since.matrixItems);
  const items = frame.run.revision < since.exactNumbers ? toPlain(exact) : exact;
  const steps = step.runSteps ?? [step.runStep!];
  frame.run.runtime.report({ type: 'detail', key, name: 'total', value: items.length });
  const matrix = matrixOf(fields.items!);
  if (matrix) frame.run.runtime.report({ type: 'detail', key, name: 'matrix', value: matrix });

  let [next, done] = [0, 0];
  const failures: ItemFailure[] = [];
  const goesOn = step.failFast === false;
  const work = async (): Promise<void> => {
    while (next < items.length && !isHalted(frame.scope)) {
      const index = next++;
      const list = { key: itemKey(key, index), outer: frame.list, container: step };
      const inputs = { ...frame.inputs, item: items[index]!, index };
      const spread = step.spread ? list.key : frame.spread;
      const marked = withOuterSecrets(steps, step.secretOutputs, (names, id) => {
        const pass = namesInPass(names, 'results', index);
        return pass && step.runSteps ? namesInStep(pass, id) : pass;
      });
      const result = await attempt.runGraph(marked, list, { ...frame, inputs, spread });
      if (result.status === 'completed' || (goesOn && result.status === 'failed')) done++;
      else halt(frame);
      if (result.status !== 'failed') continue;
      const { message, stepId, ...rest } = result.error;
      failures.push({
        index,
        error: { ...rest, message: step.runSteps ? describeFailure({ message, stepId }) : message },
      });
    }
  };
  const width = Math.min(Math.floor((fields.concurrency as number | undefined) ?? 1), items.length);
  await Promise.all(Array.from({ length: width }, work));
  const [first] = failures;
  if (first && !goesOn)
    return { status: 'failed', error: { ...first.error, message: `Item ${first.index}: ${first.error.message}` } };
  if (done < items.length) return { status: 'cancelled' };

  const results = items.map((_, index): Sources => {
    const keys = steps.map(({ id }) => [id, stepKey(itemKey(key, index), id)] as const);
    return step.runSteps ? Object.fromEntries(keys) : keys[0]![1];
  });
  const outputs = { from: { results }, output: { count: items.length } };
  return first
    ? { status: 'failed', error: allFailures(failures, items), ...outputs }
    : { status: 'completed', ...outputs };
}
