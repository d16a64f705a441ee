import { digest } from 'ohash';
import { member, type JsonObject } from '../model/json.ts';
import { isWithin, labelOf, pathOf, pinLabelsOf, stepKey, withParents, type Key } from '../model/run/keys.ts';
import { isService, stepRecords, type Step } from '../model/steps/registry.ts';
import { refresh, type Frame, type Result } from './frame.ts';
import { since } from './revision.ts';
import type { Reusable } from './runtime.ts';
import { reportSecretOutputs } from './secret-outputs.ts';
import { requestOf } from './try-step.ts';

/** A container's outputs are rebuilt from its steps, so its fingerprint only says that it finished. */
const CONTAINER_FINGERPRINT = 'holder';

const WAY_TAKEN = ['case', 'rounds', 'met'];

export const isContainerResult = ({ print }: Reusable): boolean => print.startsWith(CONTAINER_FINGERPRINT);

/** What a rerun keeps of a finished step. Of a container that is only the way that it went, which its steps do not tell. */
export function reusableOf(print: string, output: JsonObject): Reusable {
  if (!print.startsWith(CONTAINER_FINGERPRINT)) return { print, output };
  return { print, output: Object.fromEntries(Object.entries(output).filter(([name]) => WAY_TAKEN.includes(name))) };
}

/** Outputs that differ each time. A step that reads one has another fingerprint, and so runs again anyway. */
const INCIDENTAL = { headers: undefined, sessionId: undefined, tokens: undefined, cost: undefined };
const gistOf = (output: JsonObject | undefined): string => JSON.stringify({ ...output, ...INCIDENTAL });

const isContainer = ({ type }: Step): boolean => stepRecords[type].kind === 'container';

/** What must be the same for a result to be reused. Clean-up has none, since it depends on how this run ends. */
export function fingerprintOf(step: Step, frame: Frame): string | undefined {
  if (frame.cleansUp) return undefined;
  // From the same calls, another script may make another result.
  if (step.type === 'script')
    return CONTAINER_FINGERPRINT + digest(JSON.stringify([requestOf(step, frame), frame.inputs]));
  if (isContainer(step)) return CONTAINER_FINGERPRINT;
  // An approval holds only for the same inputs, whether or not its message shows them.
  const context = step.type === 'suspend' && [step.description, frame.inputs];
  return digest(JSON.stringify([requestOf(step, frame), context, ...(frame.place?.cwd ?? [])]));
}

/** The frame that a step runs in: `stale` where nothing in it may be reused, because of what came before. */
export function frameAfter(step: Step, key: Key, frame: Frame): Frame {
  const { presets: { reuse, from } = {}, fresh } = frame.run;
  if (!reuse) return frame;
  // A service ended with its run, so it starts again, and what follows is reused if it is at the same address.
  if (step.reuse === false || isService(step)) frame = { ...frame, repeats: true };
  const named = from !== undefined && (isWithin(key, from) || pathOf(key) === from);
  if (!frame.stale && !named && !step.needs.some((id) => fresh.has(stepKey(frame.list!.key, id)))) return frame;
  refresh(frame, key);
  return { ...frame, stale: true };
}

export function pinOf(key: Key, { run }: Frame): JsonObject | undefined {
  const pinned = run.presets?.pinned;
  if (!pinned) return undefined;
  const labels = run.revision >= since.pinsInEveryPass ? pinLabelsOf(key) : [labelOf(key), pathOf(key)];
  return labels.map((label) => member(pinned, label) as JsonObject | undefined).find(Boolean);
}

/** Whether the rerun starts from a step within this one, or has a pin for one. Its old result will then not do. */
function mustBeEntered(key: Key, { run: { presets: { from, pinned = {} } = {}, revision } }: Frame): boolean {
  const names = [from ?? [], revision >= since.pinsInEveryPass ? Object.keys(pinned) : []].flat();
  return names.some((name) => pathOf(name).startsWith(`${pathOf(key)}/`));
}

function mark({ run }: Frame, key: Key, name: 'pinned' | 'reused'): void {
  run.runtime.report({ type: 'detail', key, name, value: true });
}

/** In a plan, what the step would read is not known, so neither is its condition. */
export function isUnforeseeable({ run, stale, cleansUp }: Frame): boolean {
  return Boolean(run.presets?.planning && (stale || cleansUp));
}

/** The result of a step that need not run. */
export function presetOf(step: Step, key: Key, frame: Frame): Result | undefined {
  const { reuse, planning } = frame.run.presets ?? {};
  const pin = pinOf(key, frame);
  if (pin) {
    mark(frame, key, 'pinned');
    return reportSecretOutputs(step, key, frame, { status: 'completed', output: pin });
  }
  if (isUnforeseeable(frame)) return { status: 'completed', output: {} };
  if (!reuse || isContainer(step)) return undefined;
  const entered = (step.type === 'eval' || step.type === 'loop') && mustBeEntered(key, frame);
  const old = frame.stale || entered ? undefined : reuse[key];
  if (old && old.print === fingerprintOf(step, frame)) {
    if (frame.repeats) {
      for (const each of withParents(key)) frame.run.repeated.add(each);
      return planning ? { status: 'completed', output: old.output } : undefined;
    }
    mark(frame, key, 'reused');
    return reportSecretOutputs(step, key, frame, { status: 'completed', output: old.output });
  }
  refresh(frame, key);
  return planning ? { status: 'completed', output: {} } : undefined;
}

/**
 * In a rerun, a step that is skipped only now is a change, as is a repeated one whose output differs. One that holds
 * only reused steps is reused itself.
 */
export function compareEnding(step: Step, key: Key, frame: Frame, { status }: Result): void {
  const { presets, fresh, repeated, outputs } = frame.run;
  if (!presets?.reuse || frame.cleansUp) return;
  if (status === 'skipped' && presets.reuse[key]) refresh(frame, key);
  if (repeated.has(key) && !isContainer(step) && gistOf(outputs.get(key)) !== gistOf(presets.reuse[key]?.output))
    refresh(frame, key);
  if (status !== 'completed' || !isContainer(step) || pinOf(key, frame)) return;
  const earlier = presets.reuse[key];
  const wentOtherWay = WAY_TAKEN.some((name) => earlier?.output[name] !== outputs.get(key)?.[name]);
  if (earlier?.print !== fingerprintOf(step, frame) || wentOtherWay) refresh(frame, key);
  if (!fresh.has(key) && !repeated.has(key)) mark(frame, key, 'reused');
}
