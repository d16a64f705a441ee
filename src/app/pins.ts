import type { Store } from '../local/store.ts';
import { BatonError, offer } from '../model/errors.ts';
import { isObject, type JsonObject } from '../model/json.ts';
import { innerSteps, type Step } from '../model/steps.ts';
import { sections, type Workflow } from '../model/workflow.ts';

type Pins = Record<string, JsonObject>;

const prefixOf = (workflowId: string): string => `pin/${encodeURIComponent(workflowId)}/`;

export function pinsOf(store: Store, workflowId: string): Pins {
  return Object.fromEntries(store.under<JsonObject>(prefixOf(workflowId)));
}

function checkOutput(label: string, output: unknown): void {
  if (!isObject(output))
    throw new BatonError('bad-pin', `The outputs for "${label}" must be a map, such as {"stdout": "text"}.`);
}

export async function setPin(store: Store, workflowId: string, label: string, output?: JsonObject): Promise<void> {
  if (output !== undefined) checkOutput(label, output);
  await store.set(prefixOf(workflowId) + label, output);
}

function pathsIn(steps: readonly Step[], prefix = ''): [string, Step][] {
  return steps.flatMap((step) => {
    const inner = innerSteps(step).map((entry) => entry.step as Step);
    return [[prefix + step.id, step], ...pathsIn(inner, `${prefix}${step.id}/`)];
  });
}

/** A pin with a slip in its name would let the real step run, so it is refused. Undefined where there are none. */
export function checkPins(workflow: Workflow, pins: Pins = {}): Pins | undefined {
  const paths = new Map(sections.flatMap((section) => pathsIn(workflow[section])));
  // What is inside these is known only as they run.
  const opaque = [...paths].flatMap(([path, { type }]) => (type === 'workflow' || type === 'eval' ? `${path}/` : []));
  for (const [label, output] of Object.entries(pins)) {
    const path = label.replace(/\[\d+\]/g, '');
    if (!paths.has(path) && !opaque.some((start) => path.startsWith(start)))
      throw new BatonError('bad-pin', `There is no step "${label}" to pin.${offer(path, [...paths.keys()])}`);
    checkOutput(label, output);
  }
  return Object.keys(pins).length > 0 ? pins : undefined;
}
