import { parseNumber } from '../../language/inputs.ts';
import { BatonError, codeOf, offer } from '../../model/errors.ts';
import { asText, isObject, mapValues, type JsonObject } from '../../model/json.ts';
import { ORIGINALS } from '../../model/originals.ts';
import { USUAL_ENDING } from '../../model/run/outputs.ts';
import { stepRecords, type StepType } from '../../model/steps/registry.ts';
import type { Workflow } from '../../model/workflow/workflow.ts';
import type { KeyValueStore } from '../../store/key-value.ts';
import { pinFinder, type Definitions } from './pin-targets.ts';

type Pins = Record<string, JsonObject>;

const prefixOf = (workflowId: string): string => `pin/${encodeURIComponent(workflowId)}/`;

/** Masked. Where that changed it, `$sealed` holds the true output. */
export type StoredPin = JsonObject & { $sealed?: string };

export function storedPin(store: KeyValueStore, workflowId: string, label: string): StoredPin | undefined {
  return store.get<JsonObject>(prefixOf(workflowId) + label);
}

export function pinsOf(store: KeyValueStore, workflowId: string): Pins {
  const stored = [...store.under<JsonObject>(prefixOf(workflowId))];
  return Object.fromEntries(stored.map(([label, { $sealed: _, ...shown }]) => [label, shown]));
}

export function checkOutput(label: string, output: unknown): void {
  if (!isObject(output))
    throw new BatonError('bad-pin', `The outputs for "${label}" must be a map, such as {"stdout": "text"}.`);
}

export function setPin(store: KeyValueStore, workflowId: string, label: string, pin?: StoredPin): Promise<void> {
  return store.set(prefixOf(workflowId) + label, pin);
}

/** Fills in the outputs that a pin leaves out, and refuses those that the step does not have. */
function withQuietOutputs(label: string, type: StepType, given: JsonObject): JsonObject {
  const names = Object.keys(stepRecords[type].outputs);
  const quiet = stepRecords[type].quietOutputs(given);
  const checked = mapValues(given, (value, name) => {
    if (!names.includes(name) && !Object.hasOwn(USUAL_ENDING, name) && name !== ORIGINALS)
      throw new BatonError('bad-pin', `"${label}" has no output "${name}" to pin.${offer(name, names)}`);
    if (typeof quiet[name] !== 'number' || given.skipped === true) return value;
    const number = parseNumber(asText(value));
    if (number === undefined) throw new BatonError('bad-pin', `The pinned "${name}" of "${label}" must be a number.`);
    return number;
  });
  return { ...quiet, ...checked };
}

/** The pins whose steps the workflow has. */
export async function livePins(workflow: Workflow, definitions: Definitions, pins: Pins): Promise<Pins> {
  const find = pinFinder(workflow, definitions);
  const live = new Map(Object.entries(pins));
  for (const label of live.keys())
    await find(label).catch((error: unknown) => {
      if (codeOf(error) !== 'bad-pin') throw error;
      live.delete(label);
    });
  return Object.fromEntries(live);
}

/** A pin with a misspelt label would let the real step run, so it is refused. Undefined where there are none. */
export async function checkPins(
  workflow: Workflow,
  definitions: Definitions,
  pins: Pins = {},
): Promise<Pins | undefined> {
  if (Object.keys(pins).length === 0) return undefined;
  const find = pinFinder(workflow, definitions);
  const checked = new Map<string, JsonObject>();
  for (const [given, output] of Object.entries(pins)) {
    const { label, type } = await find(given);
    checkOutput(given, output);
    // Of two pins for one step, that whose label names no try wins.
    if (given === label || !checked.has(label))
      checked.set(label, type ? withQuietOutputs(given, type, output) : output);
  }
  return Object.fromEntries(checked);
}
