import { member, type JsonObject } from '../model/json.ts';
import { stepKey } from '../model/run/keys.ts';
import type { Step } from '../model/steps/registry.ts';
import { namesRead } from '../model/templates/script-reads.ts';
import { upstreamOf, waitsFor } from '../model/workflow/graph.ts';
import { valuesOf, type Frame } from './frame.ts';

function stepsSeen(step: Step, frame: Frame, wanted: string[] | undefined): JsonObject {
  const seen = new Map<string, JsonObject>();
  let reader: Step | undefined = step;
  for (let list = frame.list; list; reader = list.container, list = list.outer) {
    const [here, from] = [list, reader];
    const candidates = wanted
      ?.flatMap((id) => here.steps.get(id) ?? [])
      .filter((to) => !from || waitsFor(from, to, here.steps));
    for (const { id } of candidates ?? (from ? upstreamOf(from, here.steps) : here.steps.values())) {
      const output = frame.run.outputs.get(stepKey(here.key, id));
      if (output && !seen.has(id)) seen.set(id, output);
    }
  }
  return Object.fromEntries(seen);
}

function readOf(all: JsonObject, names: string[] | undefined): JsonObject {
  if (!names) return all;
  return Object.fromEntries(names.flatMap((name) => (member(all, name) === undefined ? [] : [[name, all[name]!]])));
}

/** The `inputs`, `steps` and `previous` of an eval script. What it plainly does not read is left out, so that it is not copied. */
export function evalContext(step: Step<'eval'>, frame: Frame): Record<string, JsonObject> {
  const { previous } = valuesOf(frame);
  return {
    inputs: readOf(frame.inputs, namesRead(step.script, 'inputs')),
    steps: stepsSeen(step, frame, namesRead(step.script, 'steps')),
    ...(previous && { previous: readOf(previous, namesRead(step.script, 'previous')) }),
  };
}
