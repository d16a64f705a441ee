import { asText, member, valueAt, type Json, type JsonObject, type Path } from '../../model/json.ts';
import { holdersOf, idOf, innerLists, mayCleanUp } from '../../model/steps/registry.ts';
import { dependenciesOf } from '../../model/workflow/graph.ts';
import { checkContainer, dropEmptyLane, nearestBeyond, takeOut, waitsOf } from './dependencies.ts';
import { follow, type Note } from './follow.ts';
import {
  chainIn,
  checkUnbroken,
  endsOf,
  orderedGroup,
  putIn,
  replaceSteps,
  selectionOf,
  type Selection,
} from './groups.ts';
import type { Restructuring } from './intent.ts';
import { orderIn, orderScripts, runsAfter, type Order } from './keep-order.ts';
import { moveSteps, passPosition } from './layout.ts';
import { readingOf, type Reading } from './reads.ts';
import { refusal } from './refusal.ts';
import { renameSteps } from './rename-step.ts';
import { ancestry, scopesOf, type Scoped, type Scopes } from './scopes.ts';
import { takeSecretsAlong } from './secret-paths.ts';
import { allIds, checkNewId, idMaker, indexOfStep, stepsAt } from './step-lists.ts';
import { checkSupplied } from './supplied-inputs.ts';
import type { Draft } from './text/draft.ts';
import { sameJson } from './text/same-json.ts';

type Of<Kind> = Extract<Restructuring, { kind: Kind }>;

/** Has all that names a step follow it to its new place, or refuses the edit. */
export function settle(draft: Draft, before: Reading, now: Scopes): { order: Order; note: Note } {
  checkSupplied(draft.value, before, now);
  const note = follow(before, now);
  const order = orderIn(draft);
  orderScripts(before, now, order);
  return { order, note };
}

function checkFit(list: Path, steps: Json[]): void {
  const unfit = list.length === 1 && list[0] !== 'steps' ? steps.find((step) => !mayCleanUp(step)) : undefined;
  if (unfit) throw refusal(`${list[0]} cannot hold ${asText(member(unfit, 'type')!)} steps such as "${idOf(unfit)}".`);
}

/** Steps of different lists may share an id, but not once they meet. */
function freeIds(draft: Draft, steps: JsonObject[]): void {
  const scopes = scopesOf(draft.value);
  const moving = new Set(steps);
  const others = new Set([...scopes.values()].flatMap(({ step, id }) => (moving.has(step) ? [] : id)));
  const make = idMaker(allIds(draft.value));
  const clashing = steps.filter((step) => others.has(idOf(step)));
  renameSteps(draft.value, scopes, new Map(clashing.map((step) => [step, make(idOf(step))])));
}

/** The connections between the selected steps and the others of their list, each as the first step and the next. */
export function crossings(document: Json, { list, steps }: Selection): [Json, Json][] {
  const all = stepsAt(document, list);
  const [byId, selected] = [new Map(all.map((step) => [idOf(step), step])), new Set<Json>(steps)];
  return [...dependenciesOf(all)]
    .flatMap(([id, needs]) => needs.map((need): [Json, Json] => [byId.get(need.id)!, byId.get(id)!]))
    .filter(([first, then]) => selected.has(first) !== selected.has(then));
}

/** Whether the steps belong before what they join: the container that they leave, or the body that they enter. */
function goFirst(document: Json, { reads, scopes }: Reading, from: Selection, holder: Scoped | undefined): boolean {
  const moved = new Set<Json>(from.steps);
  const isMoved = (one: Scoped): boolean => ancestry(one).some(({ step }) => moved.has(step));
  const isHeld = (one: Scoped): boolean => !isMoved(one) && !!holder && ancestry(one).includes(holder);
  if (reads.some(({ reader, target }) => isHeld(reader) && isMoved(target))) return true;
  if (!holder || reads.some(({ reader, target }) => isMoved(reader) && isHeld(target))) return false;
  const links = crossings(document, from);
  if (ancestry(scopes.get(from.steps[0]!)!).includes(holder))
    return links.length > 0 && links.every(([first]) => moved.has(first));
  const beside = ancestry(holder).find(({ path }) => sameJson(path.slice(0, -1), from.list));
  const dependencies = dependenciesOf(stepsAt(document, from.list));
  return !!beside && links.some(([first]) => moved.has(first) && runsAfter(dependencies, beside.id, idOf(first)));
}

export function transferSteps(draft: Draft, { paths, list, after, positions }: Of<'transferSteps'>): Note {
  const from = selectionOf(draft.value, paths);
  if (sameJson(from.list, list)) return undefined;
  checkContainer(draft.value, list);
  checkFit(list, from.steps);
  const around = from.steps.find((_, at) =>
    sameJson([...from.list, from.indexes[at]], list.slice(0, from.list.length + 1)),
  );
  if (around) throw refusal(`"${idOf(around)}" cannot go inside itself.`);
  if (sameJson(from.list, ['steps'])) passPosition(draft, from.steps.map(idOf));
  takeSecretsAlong(draft.value, from.steps);
  freeIds(draft, from.steps);

  const before = readingOf(scopesOf(draft.value));
  const holder = holdersOf(list).at(-1);
  const container = holder && before.scopes.get(valueAt(draft.value, holder)!);
  const left = ancestry(before.scopes.get(from.steps[0]!)!).find(({ path }) => sameJson(path.slice(0, -1), list));
  const first = after === undefined && goFirst(draft.value, before, from, left ?? container);
  const [group, links] = [orderedGroup(draft.value, from), crossings(draft.value, from)];
  const gone = new Set(from.steps.map(idOf));
  const heirsOf = nearestBeyond(stepsAt(draft.value, from.list), (id) => gone.has(id));
  takeOut(draft, from.list, from.indexes, (waits) => waits.flatMap(heirsOf));
  dropEmptyLane(draft, from.list);

  const to = container ? [...scopesOf(draft.value).get(container.step)!.path, ...list.slice(holder.length)] : list;
  const steps = stepsAt(draft.value, to);
  const anchor = after ?? left?.id;
  if (first) {
    const at = left ? steps.indexOf(left.step) : 0;
    const lead = left ? waitsOf(steps, at) : [];
    const next = steps[at];
    takeOut(
      draft,
      to,
      [],
      (waits, step) => (step === next ? endsOf(group) : waits),
      () => putIn(draft, to, at, group, lead),
    );
  } else if (anchor === undefined) putIn(draft, to, steps.length, group, steps.slice(-1).map(idOf));
  else chainIn(draft, to, indexOfStep(steps, anchor) + 1, group, [anchor]);

  const now = scopesOf(draft.value);
  const { order, note } = settle(draft, before, now);
  for (const [one, next] of links) order(now.get(one)!, now.get(next)!, 'if-possible');
  if (positions && sameJson(list, ['steps']))
    moveSteps(draft, Object.fromEntries(from.steps.map((step, at) => [idOf(step), positions[at]!])));
  return note;
}

export function wrapSteps(draft: Draft, { paths, step }: Of<'wrapSteps'>): Note {
  const selection = selectionOf(draft.value, paths);
  const [body] = innerLists(step);
  if (!body) throw refusal(`A ${asText(step.type ?? '')} step cannot hold other steps.`);
  checkNewId(draft.value, step.id);
  checkFit(selection.list, [step]);
  checkUnbroken(draft.value, selection);
  takeSecretsAlong(draft.value, selection.steps);
  const before = readingOf(scopesOf(draft.value));
  const [group, links] = [orderedGroup(draft.value, selection), crossings(draft.value, selection)];
  const container = structuredClone(step);
  replaceSteps(draft, selection, { steps: [container], waits: [[]] });
  const at = stepsAt(draft.value, selection.list).indexOf(container);
  putIn(draft, [...selection.list, at, ...body.path], 0, group, []);
  if (selection.list.length === 1) passPosition(draft, selection.steps.map(idOf), idOf(step));
  const now = scopesOf(draft.value);
  const { order, note } = settle(draft, before, now);
  for (const [one, next] of links) order(now.get(one)!, now.get(next)!, 'always');
  return note;
}

export function unwrapStep(draft: Draft, { path }: Of<'unwrapStep'>): Note {
  const selection = selectionOf(draft.value, [path]);
  const container = selection.steps[0]!;
  if (container.cases !== undefined)
    throw refusal(`Only one case of "${idOf(container)}" runs, so it cannot be unwrapped. Move its steps out instead.`);
  const body = [...path, 'runSteps'];
  const paths = stepsAt(draft.value, body).map((_, index) => [...body, index]);
  if (paths.length === 0) throw refusal(`"${idOf(container)}" holds no steps. Delete it instead.`);
  const inner = selectionOf(draft.value, paths);
  for (const steps of [selection.steps, inner.steps]) takeSecretsAlong(draft.value, steps);
  freeIds(draft, inner.steps);
  // The steps ran only under the container's condition, and go on doing so.
  for (const step of container.condition === undefined ? [] : inner.steps) {
    if (step.condition !== undefined)
      throw refusal(`"${idOf(container)}" and "${idOf(step)}" each have a condition. Take one of them out first.`);
  }
  const before = readingOf(scopesOf(draft.value));
  const [group, links] = [orderedGroup(draft.value, inner), crossings(draft.value, selection)];
  replaceSteps(draft, selection, group);
  if (selection.list.length === 1) passPosition(draft, [idOf(container)], idOf(inner.steps[0]));
  const now = scopesOf(draft.value);
  const { order, note } = settle(draft, before, now);
  if (container.condition !== undefined) for (const step of inner.steps) step.condition = container.condition;

  const starts = inner.steps.filter((_, index) => group.waits[index]!.length === 0).map((step) => now.get(step)!);
  const ends = endsOf(group).map((id) => starts[0]!.visible[0]!.get(id)!);
  for (const [one, next] of links) {
    if (next === container) for (const start of starts) order(now.get(one)!, start, 'always');
    else for (const end of ends) order(end, now.get(next)!, 'always');
  }
  return note;
}
