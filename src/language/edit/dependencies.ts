import { asText, member, valueAt, type Json, type Path } from '../../model/json.ts';
import { idOf } from '../../model/steps/registry.ts';
import { afterOf, dependenciesOf, stepsNamedBy } from '../../model/workflow/graph.ts';
import type { Edge, Intent } from './intent.ts';
import { refusal } from './refusal.ts';
import { takeSecretsAlong } from './secret-paths.ts';
import { checkNewId, indexesOfSteps, indexOfStep, stepsAt } from './step-lists.ts';
import type { Draft } from './text/draft.ts';
import { sameJson } from './text/same-json.ts';

export function connect(draft: Draft, list: Path, { from, to }: Edge): void {
  const steps = stepsAt(draft.value, list);
  const index = indexOfStep(steps, to);
  indexOfStep(steps, from);
  if (from === to) throw refusal(`"${to}" cannot wait for itself. Connect it to another step.`);
  if (!stepsNamedBy(steps[index]).includes(from)) setWaits(draft, list, index, [...waitsOf(steps, index), from]);
}

export function disconnect(draft: Draft, list: Path, { from, to }: Edge): void {
  const steps = stepsAt(draft.value, list);
  const index = indexOfStep(steps, to);
  if (stepsNamedBy(steps[index]).includes(from)) {
    throw refusal(`"${to}" waits for "${from}" because it uses {{steps.${from}}}. Take that out of "${to}" first.`);
  }
  setWaits(
    draft,
    list,
    index,
    waitsOf(steps, index).filter((id) => id !== from),
  );
}

export function addStep(draft: Draft, { list, step, after, on }: Extract<Intent, { kind: 'addStep' }>): void {
  checkNewId(draft.value, step.id);
  checkContainer(draft.value, list);
  const steps = stepsAt(draft.value, list);
  const waits = on ? [on.from, ...(after ?? [])] : after;
  for (const id of waits ?? []) indexOfStep(steps, id);
  // Insert right above the step that will wait for it, or last, so that no other step's implicit dependency changes.
  const index = on ? indexOfStep(steps, on.to) : steps.length;
  const below = on ? waitsOf(steps, index) : [];
  draft.apply({ op: 'insert', path: list, index, value: step });
  if (waits) setWaits(draft, list, index, waits);
  if (!on) return;
  const id = idOf(step);
  setWaits(draft, list, index + 1, [...below.map((name) => (name === on.from ? id : name)), id]);
}

export function removeSteps(draft: Draft, list: Path, ids: string[]): void {
  const steps = stepsAt(draft.value, list);
  const gone = new Set(ids);
  const heirsOf = nearestBeyond(steps, (id) => gone.has(id));
  const indexes = indexesOfSteps(steps, [...gone]);
  if (list.length > 1)
    takeSecretsAlong(
      draft.value,
      indexes.map((index) => steps[index]!),
    );
  takeOut(draft, list, indexes, (waits, step) =>
    [...waits, ...stepsNamedBy(step).filter((id) => gone.has(id))].flatMap(heirsOf),
  );
  if (ids.length > 0) dropEmptyLane(draft, list);
}

export function dropEmptyLane(draft: Draft, list: Path): void {
  if (list.length === 1 && list[0] !== 'steps' && stepsAt(draft.value, list).length === 0)
    draft.apply({ op: 'remove', path: list });
}

/** Returns a function that gives a step itself or, for one that `passes`, the nearest steps before it that do not. */
export function nearestBeyond(steps: Json[], passes: (id: string) => boolean): (id: string) => string[] {
  const dependencies = dependenciesOf(steps);
  const known = new Map<string, string[]>();
  return (id) => {
    if (known.has(id)) return known.get(id)!;
    const reached = new Set([id]);
    for (const name of reached) if (passes(name)) for (const next of dependencies.get(name) ?? []) reached.add(next.id);
    const nearest = [...reached].filter((name) => !passes(name));
    known.set(id, nearest);
    return nearest;
  };
}

/**
 * Takes steps out of a list, lets `refill` put others in, and has each step that stayed wait for what `rewire` makes of
 * its waits.
 */
export function takeOut(
  draft: Draft,
  list: Path,
  indexes: number[],
  rewire: (waits: string[], step: Json) => string[],
  refill?: () => void,
): void {
  const steps = stepsAt(draft.value, list);
  const gone = new Set(indexes);
  const wanted = new Map(
    steps.flatMap((step, index) => (gone.has(index) ? [] : [[step, rewire(waitsOf(steps, index), step)] as const])),
  );
  for (const index of indexes.toSorted((a, b) => b - a)) draft.apply({ op: 'remove', path: [...list, index] });
  refill?.();
  stepsAt(draft.value, list).forEach((step, index) => {
    if (wanted.has(step)) setWaits(draft, list, index, wanted.get(step)!);
  });
}

/** What a step waits for apart from its templates: its `after`, or else the step above. */
export function waitsOf(steps: Json[], index: number): string[] {
  return afterOf(steps[index]) ?? (index > 0 ? [idOf(steps[index - 1])] : []);
}

/** Writes `after` only if the step has one already, or would wait for other steps without one. */
export function setWaits(draft: Draft, list: Path, index: number, ids: string[]): void {
  const steps = stepsAt(draft.value, list);
  const step = steps[index];
  const [present, wanted] = [new Set(waitsOf(steps, index)), new Set(ids)];
  if (sameJson([...present], [...wanted])) return;
  if (afterOf(step) === undefined) {
    const named = stepsNamedBy(step);
    const withNamed = (waits: Set<string>): string[] => [...new Set([...waits, ...named])].sort();
    if (sameJson(withNamed(present), withNamed(wanted))) return;
  }
  // An id that is written as a number stays one.
  const written = [member(step, 'after') ?? []].flat();
  const value = [...wanted].map((id) => written.find((item) => asText(item) === id) ?? id);
  draft.apply({ op: 'set', path: [...list, index, 'after'], value });
}

export function checkContainer(document: Json, list: Path): void {
  const container = valueAt(document, list.slice(0, -1));
  if (list.length > 1 && container === undefined) {
    throw refusal('The step that holds this list is gone. Check that the file has not changed, and try again.');
  }
}
