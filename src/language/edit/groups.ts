import { isObject, type Json, type JsonObject, type Path } from '../../model/json.ts';
import { idOf } from '../../model/steps/registry.ts';
import { dependenciesOf } from '../../model/workflow/graph.ts';
import { nearestBeyond, setWaits, takeOut, waitsOf } from './dependencies.ts';
import { refusal } from './refusal.ts';
import { indexesOfSteps, stepsAt } from './step-lists.ts';
import type { Draft } from './text/draft.ts';
import { sameJson } from './text/same-json.ts';

/** Steps that go somewhere together. `waits` has, for each, the positions of those among them that it waits for. */
export interface Group {
  steps: JsonObject[];
  waits: number[][];
}

/** Steps of one list, in its order. */
export interface Selection {
  list: Path;
  indexes: number[];
  steps: JsonObject[];
}

export function selectionOf(document: Json, paths: Path[]): Selection {
  const list = paths[0]?.slice(0, -1) ?? [];
  if (!paths.every((path) => sameJson(path.slice(0, -1), list)))
    throw refusal('These steps are in different lists. Select steps that stand side by side.');
  const all = stepsAt(document, list);
  const indexes = paths.map((path) => Number(path.at(-1))).sort((a, b) => a - b);
  const steps = indexes.map((index) => all[index]);
  if (steps.length === 0 || !steps.every(isObject))
    throw refusal('A step to move is gone. Check that the file has not changed, and try again.');
  indexesOfSteps(all, steps.map(idOf));
  return { list, indexes, steps };
}

/** Steps that each wait for the ids that `waitsAt` gives, less those that are not among them. */
export function groupOf(steps: JsonObject[], waitsAt: (index: number) => string[]): Group {
  const places = new Map(steps.map((step, index) => [idOf(step), index]));
  return { steps, waits: steps.map((_, index) => waitsAt(index).flatMap((id) => places.get(id) ?? [])) };
}

/** The selected steps, in the order that they have among themselves even where that leads through other steps. */
export function orderedGroup(document: Json, { list, indexes, steps }: Selection): Group {
  const all = stepsAt(document, list);
  const ids = new Set(steps.map(idOf));
  const nearest = nearestBeyond(all, (id) => !ids.has(id));
  const dependencies = dependenciesOf(all);
  return groupOf(steps, (index) => {
    const outside = dependencies.get(idOf(steps[index]))!.flatMap(({ id }) => (ids.has(id) ? [] : id));
    return [...waitsOf(all, indexes[index]!), ...outside].flatMap(nearest);
  });
}

/** The ids of the steps that none of the others waits for. */
export function endsOf({ steps, waits }: Group): string[] {
  const awaited = new Set(waits.flat());
  return steps.flatMap((step, index) => (awaited.has(index) ? [] : idOf(step)));
}

/** Inserts steps, of which those that wait for none of the others wait for `lead`. No other step is rewired. */
export function putIn(draft: Draft, list: Path, at: number, { steps, waits }: Group, lead: string[]): void {
  steps.forEach((step, index) => draft.insert(list, at + index, step));
  const all = stepsAt(draft.value, list);
  steps.forEach((step, index) => {
    const wanted = waits[index]!.length > 0 ? waits[index]!.map((place) => idOf(steps[place])) : lead;
    // An `after` that named steps which are now out of reach goes, where the order says it all and it has no comment.
    const isImplied = sameJson([...new Set(wanted)], at + index > 0 ? [idOf(all[at + index - 1])] : []);
    const hasComment = draft.written.get(step)?.comments.some(({ path }) => path[0] === 'after');
    if (isImplied && !hasComment && !sameJson([step.after ?? wanted].flat(), wanted)) delete step.after;
    setWaits(draft, list, at + index, wanted);
  });
}

/** Inserts steps that follow `lead`, and has the steps that waited for one of those wait for the new ones instead. */
export function chainIn(draft: Draft, list: Path, at: number, group: Group, lead: string[]): void {
  const [led, ends] = [new Set(lead), endsOf(group)];
  const below = new Set(stepsAt(draft.value, list).slice(at));
  takeOut(
    draft,
    list,
    [],
    (waits, step) => (below.has(step) ? waits.flatMap((id) => (led.has(id) ? ends : id)) : waits),
    () => putIn(draft, list, at, group, lead),
  );
}

/** Puts `group` in the place of the selected steps: it waits for what they did, and is waited for as they were. */
export function replaceSteps(draft: Draft, { list, indexes, steps }: Selection, group: Group): void {
  const all = stepsAt(draft.value, list);
  const gone = new Set(steps.map(idOf));
  const lead = indexes.flatMap((index) => waitsOf(all, index)).filter((id) => !gone.has(id));
  const ends = endsOf(group);
  // The last step gives the workflow's result, so what holds it is last too.
  const at = indexes.at(-1) === all.length - 1 ? all.length - indexes.length : indexes[0]!;
  takeOut(
    draft,
    list,
    indexes,
    (waits) => waits.flatMap((id) => (gone.has(id) ? ends : id)),
    () => putIn(draft, list, at, group, lead),
  );
}

/** Steps can become one step only if no other runs between two of them. */
export function checkUnbroken(document: Json, { list, steps }: Selection): void {
  const ids = new Set(steps.map(idOf));
  const dependencies = dependenciesOf(stepsAt(document, list));
  const seen = new Set<string>();
  for (const last of ids) {
    const between = dependencies.get(last)!.flatMap(({ id }) => (ids.has(id) ? [] : id));
    for (const id of between) {
      if (seen.has(id)) continue;
      seen.add(id);
      for (const { id: before } of dependencies.get(id)!) {
        if (ids.has(before)) throw refusal(`"${id}" runs between "${before}" and "${last}". Select it too.`);
        between.push(before);
      }
    }
  }
}
