import { member, type JsonObject } from '../model/json.ts';
import { stepKey } from '../model/keys.ts';
import { namesRead } from '../model/script-reads.ts';
import type { Step } from '../model/steps.ts';
import type { Frame, List } from './frame.ts';

/** For each step, the steps that are known to wait for it. It keeps a chain whose steps all read the first one linear. */
const knownWaiters = new WeakMap<Step, WeakSet<Step>>();

/** The steps of a list that `step` waits for, nearest first. */
function* upstreamOf(step: Step, list: List): Generator<Step> {
  const ids = new Set(step.needs);
  for (const id of ids) {
    const found = list.steps.get(id)!;
    yield found;
    for (const need of found.needs) ids.add(need);
  }
}

function waitsFor(step: Step, target: Step, list: List): boolean {
  const waiters = knownWaiters.get(target) ?? new WeakSet([target]);
  knownWaiters.set(target, waiters);
  for (const found of upstreamOf(step, list)) if (waiters.has(found)) return Boolean(waiters.add(step));
  return false;
}

function stepsSeen(step: Step, frame: Frame, wanted: string[] | undefined): JsonObject {
  const seen = new Map<string, JsonObject>();
  let reader: Step | undefined = step;
  for (let list = frame.list; list; reader = list.holder, list = list.outer) {
    const [here, from] = [list, reader];
    const candidates = wanted
      ?.flatMap((id) => here.steps.get(id) ?? [])
      .filter((to) => !from || waitsFor(from, to, here));
    for (const { id } of candidates ?? (from ? upstreamOf(from, here) : here.steps.values())) {
      const output = frame.run.outputs.get(stepKey(here.key, id));
      if (output && !seen.has(id)) seen.set(id, output);
    }
  }
  return Object.fromEntries(seen);
}

/** The `inputs` and `steps` of an eval script. What it plainly does not read is left out, so that it is not copied. */
export function scriptView(step: Step<'eval'>, frame: Frame): { inputs: JsonObject; steps: JsonObject } {
  const inputs = namesRead(step.script, 'inputs')?.flatMap((name) => {
    const value = member(frame.inputs, name);
    return value === undefined ? [] : [[name, value] as const];
  });
  return {
    inputs: inputs ? Object.fromEntries(inputs) : frame.inputs,
    steps: stepsSeen(step, frame, namesRead(step.script, 'steps')),
  };
}
