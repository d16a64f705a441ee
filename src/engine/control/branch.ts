import { caseKey } from '../../model/run/keys.ts';
import { namesInStep, withOuterSecrets } from '../../model/secrets/inner-paths.ts';
import { stepRecords } from '../../model/steps/registry.ts';
import { conditionHolds } from '../../model/templates/condition.ts';
import { valuesOf, type Try } from '../frame.ts';
import { failureIn, sourcesOf } from './pass.ts';

export const branch: Try<'branch'> = async (attempt) => {
  const { step, key, frame } = attempt;
  const values = valuesOf(frame);
  const taken = step.cases.find(({ when }) => when === undefined || conditionHolds(when, values));
  const output = { case: taken?.id ?? null };
  frame.run.runtime.report({ type: 'detail', key, name: 'case', value: output.case });
  const last = taken?.runSteps?.at(-1);
  if (!taken || !last) return { status: 'completed', output: { ...output, steps: {}, result: null } };

  const steps = withOuterSecrets(taken.runSteps!, step.secretOutputs, ([name, ...rest], id) => {
    if (name === 'steps' || name === '*') return namesInStep(rest, id);
    if (name !== 'result' || id !== last.id) return undefined;
    return 'result' in stepRecords[last.type].outputs ? [name, ...rest] : rest;
  });
  const list = { key: caseKey(key, taken.id), outer: frame.list, container: step };
  const result = await attempt.runGraph(steps, list, frame);
  if (result.status !== 'completed') return { ...failureIn(`Case "${taken.id}"`, result), output };
  const sources = sourcesOf(steps, list.key);
  return { status: 'completed', from: { steps: sources, result: sources[last.id]! }, output };
};
