import { parseNumber } from '../../language/inputs.ts';
import { BatonError, codeOf, offer } from '../../model/errors.ts';
import { asText, isObject, mapValues, parseJson, type JsonObject } from '../../model/json.ts';
import { sectionKey, withoutItems } from '../../model/run/keys.ts';
import { innerSteps, stepRecords, type Step, type StepType } from '../../model/steps/registry.ts';
import { sections, type Workflow } from '../../model/workflow/workflow.ts';
import type { KeyValueStore } from '../../store/key-value.ts';

type Pins = Record<string, JsonObject>;

const prefixOf = (workflowId: string): string => `pin/${encodeURIComponent(workflowId)}/`;

export function pinsOf(store: KeyValueStore, workflowId: string): Pins {
  return Object.fromEntries(store.under<JsonObject>(prefixOf(workflowId)));
}

function checkOutput(label: string, output: unknown): void {
  if (!isObject(output))
    throw new BatonError('bad-pin', `The outputs for "${label}" must be a map, such as {"stdout": "text"}.`);
}

export async function setPin(
  store: KeyValueStore,
  workflowId: string,
  label: string,
  output?: JsonObject,
): Promise<void> {
  if (output !== undefined) checkOutput(label, output);
  await store.set(prefixOf(workflowId) + label, output);
}

/** What a pin need not spell out: the outputs of a step that went well and said nothing. */
const quietOutputs: Partial<Record<StepType, (given: JsonObject) => JsonObject>> = {
  shell: () => ({ stdout: '', stderr: '', exitCode: 0 }),
  http: ({ body, text }) => ({
    status: 200,
    headers: {},
    body: (typeof text === 'string' ? parseJson(text) : undefined) ?? null,
    text: body === undefined ? '' : JSON.stringify(body),
  }),
  agent: ({ data }) => ({ response: asText(data ?? ''), data: null, tokens: 0, cost: 0, denied: [] }),
  suspend: () => ({ resumed: true, data: { approved: true } }),
  wait: () => ({ completed: true, durationMs: 0 }),
  iterator: ({ results }) => ({ results: [], count: Array.isArray(results) ? results.length : 0 }),
  loop: () => ({ verified: true, rounds: 0, gaps: [], phases: {}, tokens: 0, cost: 0 }),
  merge: () => ({ merged: [], conflicts: [], skipped: [] }),
};

function completed(label: string, { type }: Step, given: JsonObject): JsonObject {
  const names = Object.keys(stepRecords[type].outputs);
  const quiet = quietOutputs[type]?.(given) ?? {};
  const checked = mapValues(given, (value, name) => {
    if (!names.includes(name) && name !== 'skipped')
      throw new BatonError('bad-pin', `"${label}" has no output "${name}" to pin.${offer(name, names)}`);
    if (typeof quiet[name] !== 'number' || given.skipped === true) return value;
    const number = parseNumber(asText(value));
    if (number === undefined) throw new BatonError('bad-pin', `The pinned "${name}" of "${label}" must be a number.`);
    return number;
  });
  return { ...quiet, ...checked };
}

type Definitions = (id: string) => Promise<Workflow>;

function pathsIn(steps: readonly Step[], prefix: string): [string, Step][] {
  return steps.flatMap((step) => {
    const inner = innerSteps(step).map((entry) => entry.step as Step);
    return [[prefix + step.id, step], ...pathsIn(inner, `${prefix}${step.id}/`)];
  });
}

/** Finds the step at a path. It gives undefined inside a workflow that is known only as it runs. */
function finderIn(workflow: Workflow, definitions: Definitions, at = ''): (path: string) => Promise<Step | undefined> {
  const paths = new Map(sections.flatMap((section) => pathsIn(workflow[section], at && `${sectionKey(section, at)}/`)));
  return async (path) => {
    if (paths.has(path)) return paths.get(path);
    for (const [start, step] of paths) {
      if (!path.startsWith(`${start}/`)) continue;
      if (step.type === 'workflow' && !step.workflow.includes('{{'))
        return finderIn(await definitions(step.workflow), definitions, start)(path);
      if (step.type !== 'workflow' && step.type !== 'eval') continue;
      if (sections.some((section) => path.startsWith(`${sectionKey(section, start)}/`))) return undefined;
    }
    throw new BatonError('bad-pin', `There is no step "${path}" to pin.${offer(path, [...paths.keys()])}`);
  };
}

/** The pins whose steps the workflow has. */
export async function livePins(workflow: Workflow, definitions: Definitions, pins: Pins): Promise<Pins> {
  const find = finderIn(workflow, definitions);
  const live = new Map(Object.entries(pins));
  for (const label of live.keys())
    await find(withoutItems(label)).catch((error: unknown) => {
      if (codeOf(error) !== 'bad-pin') throw error;
      live.delete(label);
    });
  return Object.fromEntries(live);
}

/** A pin with a slip in its name would let the real step run, so it is refused. Undefined where there are none. */
export async function checkPins(
  workflow: Workflow,
  definitions: Definitions,
  pins: Pins = {},
): Promise<Pins | undefined> {
  if (Object.keys(pins).length === 0) return undefined;
  const find = finderIn(workflow, definitions);
  const checked: [string, JsonObject][] = [];
  for (const [label, output] of Object.entries(pins)) {
    const step = await find(withoutItems(label));
    checkOutput(label, output);
    checked.push([label, step ? completed(label, step, output) : output]);
  }
  return Object.fromEntries(checked);
}
