import { Masker } from '../../effects/masker.ts';
import type { Presets } from '../../engine/frame.ts';
import { codeOf } from '../../model/errors.ts';
import { isObject, mapValues, type Json, type JsonObject } from '../../model/json.ts';
import { originalOf, originalsFor } from '../../model/originals.ts';
import { stepIdOf, type Key } from '../../model/run/keys.ts';
import { secretsAtPaths } from '../../model/secrets/paths.ts';
import { MASK } from '../../model/templates/render.ts';
import { allSteps, type Workflow } from '../../model/workflow/workflow.ts';
import type { RunRow } from '../../store/history.ts';
import type { Workspace } from '../workspace.ts';
import { checkPins, storedPin, type StoredPin } from './pins.ts';
import { replayStored, RUNS_SEARCHED } from './replay-stored.ts';
import { replacements, unmask, type Masked } from './unmask.ts';

type Parts = Workspace['parts'];

/** What a pin with secrets keeps encrypted. */
type SealedPin = { output: JsonObject; secrets: Json[] };

/** Where a pin's masks come from. */
type Origin = Masked & { secrets: Json[] };

export interface PinPlace {
  workflowId: string;
  label: string;
  /** The run whose output was pinned. Left out, it is the pin as it was, or else the latest run. */
  runId?: string;
}

const namesFile = (output: JsonObject): boolean => JSON.stringify(output).includes('"$oversize":true');
/** The file of an oversize output may hold masks too. */
const hasMask = (output: JsonObject): boolean => JSON.stringify(output).includes(MASK) || namesFile(output);

function fromPin({ store, keyring }: Parts, { workflowId, label }: PinPlace): Origin | undefined {
  const { $sealed, ...shown } = storedPin(store, workflowId, label) ?? {};
  const sealed = $sealed === undefined ? undefined : keyring.unseal<SealedPin>($sealed);
  return sealed && { shown, truth: sealed.output, secrets: sealed.secrets };
}

/** The step of a run that a pin was most likely taken from. */
function sourceOf(
  parts: Parts,
  place: PinPlace,
  given: JsonObject,
): { row: RunRow; key: Key; shown: JsonObject } | undefined {
  const { workflowId, label, runId } = place;
  const rows = runId ? [parts.history.row(runId)] : parts.history.list({ workflowId, limit: RUNS_SEARCHED });
  const found = rows.flatMap((row) => {
    const step = parts.views.step(row, label);
    return step?.status === 'completed' && step.output ? { row, key: step.key, shown: step.output } : [];
  });
  return found.find(({ shown }) => JSON.stringify(shown) === JSON.stringify(given)) ?? found[0];
}

async function fromRun(parts: Parts, place: PinPlace, given: JsonObject): Promise<Origin | undefined> {
  const best = sourceOf(parts, place, given);
  if (!best || !hasMask(best.shown)) return undefined;
  const { outputs, secrets } = await replayStored(parts, best.row);
  return { shown: best.shown, truth: outputs.get(best.key) ?? best.shown, secrets };
}

/** A pin's true output, and the secrets that it may hold. Only one with a mask in it needs the key. */
async function truthOf(parts: Parts, place: PinPlace, given: JsonObject, isMock = false): Promise<SealedPin> {
  let origin: Origin | undefined;
  try {
    origin = place.runId ? undefined : fromPin(parts, place);
  } catch (error) {
    if (hasMask(given) || codeOf(error) !== 'wrong-key') throw error;
  }
  if (hasMask(given)) origin ??= await fromRun(parts, place, given);
  if (!origin) return { output: given, secrets: [] };
  const output = unmask(given, origin, { label: place.label, path: [], isMock }) as JsonObject;
  return { output, secrets: [...origin.secrets, ...replacements(given, origin)] };
}

/** No view shows originals, so a pin takes them from its run, or from the pin that it edits, for each unchanged text. */
async function withOriginals(parts: Parts, place: PinPlace, output: JsonObject): Promise<JsonObject> {
  const step = place.runId === undefined ? undefined : sourceOf(parts, place, output);
  const source = step
    ? (await replayStored(parts, step.row)).outputs.get(step.key)
    : storedPin(parts.store, place.workflowId, place.label);
  const kept = mapValues(output, (value, name) => (source?.[name] === value ? originalOf(source, name) : undefined));
  return { ...originalsFor(kept), ...output };
}

function declaredSecrets(workflow: Workflow | undefined, label: string, output: JsonObject): Json[] {
  const step = workflow && allSteps(workflow).find(({ id }) => id === label || id === stepIdOf(label));
  return secretsAtPaths(output, step?.secretOutputs ?? []);
}

/** A pin as it is stored: masked, with the true output encrypted beside it where that differs. */
export async function sealPin(parts: Parts, place: PinPlace, given: JsonObject): Promise<StoredPin> {
  const { output: unmasked, secrets } = await truthOf(parts, place, given);
  const output = await withOriginals(parts, place, unmasked);
  const workflow = (await parts.catalog.get(place.workflowId).catch(() => undefined))?.workflow;
  const masker = new Masker(parts.host.env, parts.keyring.configured);
  const declared = declaredSecrets(workflow, place.label, output);
  masker.add([...secrets, ...declared]);
  masker.discover(output);
  const shown = masker.json(output) as JsonObject;
  const held = [...masker.secretsIn(output), ...declared.filter(isObject), ...(namesFile(output) ? secrets : [])];
  if (shown === output && held.length === 0) return output;
  parts.keyring.check();
  return { ...shown, $sealed: parts.keyring.seal({ output, secrets: held } satisfies SealedPin) };
}

/** Checks the pins that a run is given, and puts the true values in the place of their masks. */
export async function presetsForPins(
  parts: Parts,
  workflow: Workflow,
  given: Record<string, JsonObject> = {},
): Promise<Pick<Presets, 'pinned'> & { secrets: Json[] }> {
  const [pins, secrets]: [[string, JsonObject][], Json[]] = [[], []];
  for (const [label, shown] of Object.entries(given)) {
    const pin = storedPin(parts.store, workflow.id, label);
    const isMock = Object.keys(shown).some((name) => JSON.stringify(shown[name]) !== JSON.stringify(pin?.[name]));
    const truth = await truthOf(parts, { workflowId: workflow.id, label }, shown, isMock);
    pins.push([label, truth.output]);
    secrets.push(...truth.secrets);
  }
  return { pinned: await checkPins(workflow, parts.definition, Object.fromEntries(pins)), secrets };
}
