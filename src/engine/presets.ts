import { digest } from 'ohash';
import { member, type JsonObject } from '../model/json.ts';
import { isWithin, labelOf, parentOf, pathOf, stepKey, type Key } from '../model/keys.ts';
import type { Step } from '../model/steps.ts';
import type { Frame, Result } from './frame.ts';
import { holdsSteps, requestOf } from './try-step.ts';

/** Clean-up answers to how this run ends, so an earlier run's is no substitute. */
const CLEAN_UP = /(^|\/)(finally|onFailure)\//;

export function printOf(step: Step, key: Key, frame: Frame): string | undefined {
  return holdsSteps(step) || CLEAN_UP.test(key) ? undefined : digest(JSON.stringify(requestOf(step, frame)));
}

/** Marks a step as one whose work differs from the earlier run's, and so the steps around it too. */
function refresh({ run }: Frame, key: Key | undefined): void {
  for (; key !== undefined && !run.fresh.has(key); key = parentOf(key)?.key) run.fresh.add(key);
}

/** The frame that a step runs in: `stale` where nothing in it may be reused, because of what came before. */
export function frameAfter(step: Step, key: Key, frame: Frame): Frame {
  const { presets, fresh } = frame.run;
  if (!presets?.reuse) return frame;
  const named = presets.from !== undefined && isWithin(key, presets.from);
  if (!frame.stale && !named && !step.needs.some((id) => fresh.has(stepKey(frame.list!.key, id)))) return frame;
  refresh(frame, key);
  return { ...frame, stale: true };
}

export function pinOf(key: Key, { run }: Frame): JsonObject | undefined {
  const pinned = run.presets?.pinned;
  const at = (label: string): JsonObject | undefined => member(pinned, label) as JsonObject | undefined;
  return pinned && (at(labelOf(key)) ?? at(pathOf(key)));
}

/** The result of a step that need not run. */
export function presetOf(step: Step, key: Key, frame: Frame): Result | undefined {
  const { presets: { reuse } = {}, runtime } = frame.run;
  const given = (why: 'pinned' | 'reused', output: JsonObject): Result => {
    runtime.report({ type: 'detail', key, name: why, value: true });
    return { status: 'completed', output };
  };
  const pin = pinOf(key, frame);
  if (pin) return given('pinned', pin);
  if (!reuse || holdsSteps(step)) return undefined;
  const old = frame.stale ? undefined : reuse[key];
  if (old && old.print === printOf(step, key, frame)) return given('reused', old.output);
  refresh(frame, key);
  return undefined;
}
