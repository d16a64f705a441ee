import { BatonError } from '../../model/errors.ts';
import { parseJson, toPlain, type Json, type JsonObject } from '../../model/json.ts';
import type { Sources } from '../../model/run/events.ts';
import { itemKey, stepKey } from '../../model/run/keys.ts';
import { namesInPass, namesInStep, withOuterSecrets } from '../../model/secrets/inner-paths.ts';
import type { Step } from '../../model/steps/registry.ts';
import { describeFailure, halt, inNewScope, isHalted, type Attempt, type Result } from '../frame.ts';
import { since } from '../revision.ts';

/** Empty text is what a skipped step, or a search that found nothing, gives. */
export function listOf(items: Json): Json[] {
  const list = typeof items === 'string' ? parseJson(items.trim() || '[]') : items;
  if (Array.isArray(list)) return list;
  const found = typeof items === 'string' ? 'other text' : 'not a list';
  throw new BatonError('bad-value', `"items" must be a list or the JSON text of one, but is ${found}.`);
}

export async function iterate(attempt: Attempt<Step<'iterator'>>, fields: JsonObject): Promise<Result> {
  const { step, key } = attempt;
  const frame = inNewScope(attempt.frame);
  const exact = listOf(fields.items!);
  const items = frame.run.revision < since.exactNumbers ? toPlain(exact) : exact;
  const steps = step.runSteps ?? [step.runStep!];
  frame.run.runtime.report({ type: 'detail', key, name: 'total', value: items.length });

  let [next, done] = [0, 0];
  let failure: Result | undefined;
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
      if (result.status === 'completed') done++;
      else halt(frame);
      if (result.status !== 'failed') continue;
      const { message, stepId, ...rest } = result.error;
      failure ??= {
        status: 'failed',
        error: { ...rest, message: `Item ${index}: ${step.runSteps ? describeFailure({ message, stepId }) : message}` },
      };
    }
  };
  const width = Math.min(Math.floor((fields.concurrency as number | undefined) ?? 1), items.length);
  await Promise.all(Array.from({ length: width }, work));
  if (done < items.length) return failure ?? { status: 'cancelled' };

  const results = items.map((_, index): Sources => {
    const keys = steps.map(({ id }) => [id, stepKey(itemKey(key, index), id)] as const);
    return step.runSteps ? Object.fromEntries(keys) : keys[0]![1];
  });
  return { status: 'completed', from: { results }, output: { count: items.length } };
}
