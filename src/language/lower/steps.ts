import { nearest, offer } from '../../model/errors.ts';
import { asText, isObject, valueAt, type Json, type JsonObject, type Path } from '../../model/json.ts';
import { namesInPath } from '../../model/secrets/paths.ts';
import {
  idOf,
  innerLists,
  readableOutputs,
  recordOf,
  stepRecords,
  stepTypes,
  type Step,
  type StepSource,
} from '../../model/steps/registry.ts';
import { answerSchema, isJsonSchema } from '../../model/workflow/answer-schema.ts';
import { dependenciesOf, findCycle } from '../../model/workflow/graph.ts';
import { valueTypes } from '../../model/workflow/workflow.ts';
import { conform } from '../check/conform.ts';
import type { Checker } from '../check/findings.ts';
import { checkPhases, keepNullAgents } from '../check/phases.ts';
import { unknownName } from '../check/unknown-name.ts';

/** A step with its path in the file. One that is not `sound` has a problem already, and only its id can be relied on. */
export interface Placed {
  step: Step;
  path: Path;
  sound: boolean;
  /** Of all its lists. */
  inner: Placed[];
  /** The same steps, list by list. */
  lists?: Placed[][];
}

/** The rules that tie one field of a step to another. */
function checkFields(step: StepSource, path: Path, checker: Checker): void {
  stepRecords[step.type].check?.(step, (field, message) =>
    checker.add({ code: 'bad-value', message, path: path.concat(field), atKey: true }),
  );
  const outputs = Object.keys(readableOutputs(stepRecords[step.type]));
  step.secretOutputs?.forEach((secret, index) => {
    const [name = ''] = namesInPath(secret);
    if (name === '*' || outputs.includes(name)) return;
    const message = `This step has no output "${name}".${offer(name, outputs)} A path starts with one of: ${outputs.join(', ')}.`;
    checker.add({ code: 'unknown-output', message, path: [...path, 'secretOutputs', index] });
  });
  if (step.type === 'loop') checkPhases(step, path, checker);
  if (step.type === 'suspend' && step.resumeSchema && !isJsonSchema(step.resumeSchema))
    for (const [name, { type }] of Object.entries(
      answerSchema(step.resumeSchema).properties as Record<string, JsonObject>,
    ))
      if (typeof type === 'string' && !(valueTypes as readonly string[]).includes(type))
        checker.add({
          code: 'bad-value',
          message: `"${type}" is not a type.${offer(type, valueTypes)}`,
          path: [...path, 'resumeSchema', name],
          within: [type],
          suggestion: nearest(type, valueTypes),
        });
}

function lowerStep(source: unknown, path: Path, checker: Checker): Placed {
  const record = recordOf(source);
  const unsound = { step: { id: idOf(source) } as Step, path, sound: false, inner: [] };
  if (!isObject(source)) {
    checker.add({ code: 'bad-value', message: 'A step is a map with an "id" and a "type".', path });
    return unsound;
  }
  if (!record) {
    const type = asText(source.type ?? '');
    const message = `${type ? `Unknown step type "${type}".` : '"type" is missing.'}${offer(type, stepTypes)}`;
    checker.add({ code: 'unknown-type', message, path: [...path, 'type'], suggestion: nearest(type, stepTypes) });
    return unsound;
  }
  const { value, fits } = conform(source.phases ? keepNullAgents(source) : source, record.schema, path, checker);
  if (
    value.id === undefined &&
    typeof path.at(-1) === 'number' &&
    !Object.keys(source).some((name) => /^id$/i.test(name))
  )
    checker.add({ code: 'missing-key', message: '"id" is missing. Give the step a name.', path: [...path, 'id'] });
  if (record === stepRecords.agent && value.prompt === undefined && value.promptFile === undefined) {
    const message = '"prompt" is missing. Say what to ask, or name its file in "promptFile".';
    checker.add({ code: 'missing-key', message, path: [...path, 'prompt'] });
  }
  if (fits && record === stepRecords.workflow && checker.workflowNamed)
    value.workflow = checker.workflowNamed(value.workflow as string);
  if (fits) checkFields(value as StepSource, path, checker);
  const lists = innerLists(value).map((held) => {
    const entries = held.steps.map((entry) => ({ step: entry.step, path: [...path, ...entry.path] }));
    const list = lowerSteps(entries, checker);
    const steps = list.map((placed) => placed.step) as unknown as Json[];
    const holder = valueAt(value, held.path.slice(0, -1)) as JsonObject;
    if (list.length > 0) Object.assign(holder, holder.runSteps ? { runSteps: steps } : { runStep: steps[0] });
    return list;
  });
  value.id = idOf(value);
  return { step: value as unknown as Step, path, sound: fits, inner: lists.flat(), lists };
}

function checkAfter({ step, path }: Placed, ids: ReadonlySet<string>, checker: Checker): void {
  step.after?.forEach((id, index) => {
    if (ids.has(id)) return;
    const others = [...ids].filter((other) => other !== step.id);
    const fault = unknownName('unknown-step', `There is no step "${id}" in this list.`, id, others);
    checker.add({ ...fault, path: [...path, 'after', index] });
  });
}

/** Checks one list of steps, and gives each its `needs`. */
export function lowerSteps(entries: readonly { step: unknown; path: Path }[], checker: Checker): Placed[] {
  const list = entries.map(({ step, path }) => lowerStep(step, path, checker));
  const ids = new Set(list.map(({ step }) => step.id));
  const dependencies = dependenciesOf(list.map(({ step }) => step));
  for (const placed of list) {
    if (placed.sound) checkAfter(placed, ids, checker);
    placed.step.needs = dependencies.get(placed.step.id)!.map(({ id }) => id);
  }
  const cycle = ids.size === list.length && findCycle(dependencies);
  if (cycle) {
    const implied = cycle.find((id, at) =>
      dependencies.get(id)!.some((on) => on.id === cycle[at + 1] && on.kind === 'order'),
    );
    const hint = implied ? ` "${implied}" has no "after", so it follows the step above it.` : '';
    const { step, path } = list.find((placed) => placed.step.id === cycle[0])!;
    const readsItself = cycle.length === 2 && step.type === 'repeat' && !step.after?.includes(step.id);
    const message = readsItself
      ? `"${step.id}" has no outputs until it has ended. Its rounds read inputs.index, steps.<id> and previous.<id>.`
      : `These steps wait for each other: ${cycle.toReversed().join(' → ')}.${hint} Remove one of the links.`;
    checker.add({ code: 'cycle', message, path: [...path, 'id'] });
  }
  return list;
}

export function checkUniqueIds(list: readonly Placed[], checker: Checker): void {
  const seen = new Set<string>();
  for (const { step, path, lists = [], sound } of list) {
    if (sound && seen.has(step.id))
      checker.add({
        code: 'duplicate-id',
        message: `Another step has the id "${step.id}". Rename one of them.`,
        path: [...path, 'id'],
      });
    seen.add(step.id);
    for (const inner of lists) checkUniqueIds(inner, checker);
  }
}

/** Each step of a list, and each inside them. */
export function everyStep(list: readonly Placed[]): Placed[] {
  return list.flatMap((placed) => [placed, ...everyStep(placed.inner)]);
}
