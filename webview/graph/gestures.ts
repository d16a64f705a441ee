import { boxIdOf, START, type Box, type Point } from '../../src/diagram/diagram.ts';
import type { Edge, Intent } from '../../src/language/edit/intent.ts';
import { freeId } from '../../src/language/edit/step-lists.ts';
import type { Json, JsonObject } from '../../src/model/json.ts';
import { wordsOf, type Field } from '../../src/model/steps/fields.ts';
import { fieldsOf, stepRecords, type StepType } from '../../src/model/steps/registry.ts';
import { edit } from '../document.ts';
import { inspect, notify, useCanvas, type BoxNode, type Place } from '../store.ts';
import { allSteps, boxAt, isArm, isStep, say, useEditing } from './editing-state.ts';
import { focusBox, focusFirstField, goTo } from './focus.ts';

export type Ends = { source: string; target: string };

const namesOf = ({ source, target }: Ends): Edge => ({ from: boxAt(source)!.name, to: boxAt(target)!.name });

/** The list of an iterator with a lone `runStep` is made when a step is added to it. A branch has only a place after it. */
export function placeInside(box: Box): Place {
  if (!box.innerList) return placeAfter(box);
  return { list: [...box.innerList], container: box.kind === 'lane' ? undefined : box.id };
}

function beside(box: Box): Place {
  const parent = boxAt(box.parent);
  return parent ? placeInside(parent) : { list: ['steps'] };
}

/** The place of a step that waits for nothing. The first step of a file needs no `after` for that. */
export function placeAtStart(): Place {
  return { list: ['steps'], after: [] };
}

/** The place that follows a step or, without one, the last step. For an arm it is the arm's end. */
export function placeAfter(box: Box | undefined): Place {
  if (isArm(box)) return placeInside(box);
  return isStep(box) ? { ...beside(box), after: [box.name] } : { list: ['steps'] };
}

export function placeBetween(ends: Ends): Place {
  return { ...beside(boxAt(ends.target)!), on: namesOf(ends) };
}

/** Only steps of the main list have positions of their own. `point` is on the page. */
export function placedAt(place: Place, point: Point): Place {
  const at = place.list.join() === 'steps' && allSteps().length > 0 && useEditing.getState().flow;
  return at ? { ...place, at: at.screenToFlowPosition(point) } : place;
}

export const openPalette = (adding: Place): void => useCanvas.setState({ adding });
export const addAfter = (id: string | undefined): void => openPalette(placeAfter(boxAt(id)));
export const addInside = (box: Box): void => openPalette(placeInside(box));
export const addBetween = (ends: Ends): void => openPalette(placeBetween(ends));

/**
 * Only an enum and a duration get a starting value. Any other would look like a real value, or pass its quoting on to
 * one.
 */
function blankOf(field: Field): Json | undefined {
  return wordsOf(field)?.[0] ?? (field.anyOf ? 1000 : undefined);
}

/** What a new step of these types starts with, so that its shape is drawn at once. */
const STARTS: Partial<Record<StepType, JsonObject>> = {
  repeat: { max: 5 },
  branch: { cases: [{ id: 'matched' }, { id: 'other' }] },
};

/** A step with a free id, and its required fields blank. */
export function blankStep(type: StepType): JsonObject & { id: string } {
  const record = stepRecords[type];
  const required: readonly string[] = record.schema.required;
  const step: JsonObject & { id: string } = { id: freeId(type, new Set(allSteps().map((box) => box.name))), type };
  for (const [name, field] of Object.entries(fieldsOf(record))) {
    const blank = required.includes(name) ? blankOf(field) : undefined;
    if (blank !== undefined) step[name] ??= blank;
  }
  return { ...step, ...STARTS[type] };
}

/** Makes an edit that adds the box `id`, and opens that for its fields to be filled in. */
export async function openingNew(id: string, add: () => Promise<boolean>): Promise<void> {
  useEditing.setState({ opening: true });
  useCanvas.setState({ adding: undefined });
  if (await add()) {
    inspect(id);
    await focusFirstField();
  }
  useEditing.setState({ opening: false });
}

export function addStep(type: StepType, { container, at, ...place }: Place): Promise<void> {
  const step = blankStep(type);
  return openingNew(boxIdOf(step.id, container), () => edit({ kind: 'addStep', step, ...place }, at));
}

/** Connects two steps, in the place of the connection `old` if there is one. */
export async function connect(ends: Ends, old?: Ends): Promise<void> {
  const [from, to] = [boxAt(ends.source)!, boxAt(ends.target)!];
  if (old?.source === START) return notify('A step hangs from Start while it waits for no other. Connect one to it.');
  if (!to.list || !from.list || from.parent !== to.parent) {
    return notify('Only steps of the same list can be connected.');
  }
  const edge = { list: to.list, ...namesOf(ends) };
  const made = await edit(old ? { kind: 'reconnect', old: namesOf(old), ...edge } : { kind: 'connect', ...edge });
  if (made) say(`${to.name} runs after ${from.name}.`);
}

/** The steps among `ids`, in the order of the file, less those inside one of the others. */
export function outermost(ids: string[]): Box[] {
  const wanted = new Set(ids.filter((id) => isStep(boxAt(id))));
  const within = (id: string | undefined): boolean => id !== undefined && (wanted.has(id) || within(boxAt(id)?.parent));
  return allSteps().filter(({ id, parent }) => wanted.has(id) && !within(parent));
}

/** Removes steps and edges as one edit. Edges of a removed step, and the steps inside it, go with it. */
export function remove(ids: string[], edges: Ends[] = [], cut = false): void {
  const boxes = outermost(ids);
  const gone = new Set(boxes.map(({ id }) => id));
  const stays = (id: string | undefined): boolean => id === undefined || (!gone.has(id) && stays(boxAt(id)?.parent));
  const intents: Extract<Intent, { kind: 'batch' }>['intents'] = edges
    .filter(({ source, target }) => source !== START && stays(source) && stays(target))
    .map((ends) => ({ kind: 'disconnect', list: boxAt(ends.target)!.list!, ...namesOf(ends) }));
  const lists = new Map<string | undefined, Extract<Intent, { kind: 'removeSteps' }>>();
  // The deepest go first, while the paths of their lists are still valid.
  for (const { list, parent, name, path } of boxes.toSorted((a, b) => b.path.length - a.path.length)) {
    if (!list) intents.push({ kind: 'setField', path });
    else if (lists.has(parent)) lists.get(parent)!.ids.push(name);
    else lists.set(parent, { kind: 'removeSteps', list, ids: [name] });
  }
  intents.push(...lists.values());
  if (intents.length === 0) return;
  const above = useCanvas.getState().edges.find(({ source, target }) => gone.has(target) && stays(source));
  const next = boxes[0] ? (above?.source ?? boxes[0].parent) : edges[0]?.target;
  void edit({ kind: 'batch', intents, cut: cut ? boxes.map(({ path }) => path) : undefined }).then((made) => {
    if (!made) return;
    say(boxes[0] ? `Deleted ${boxes.map(({ name }) => name).join(', ')}.` : 'Disconnected.');
    if (!boxAt(useCanvas.getState().inspected?.id)) inspect(undefined);
    focusBox(isStep(boxAt(next)) || isArm(boxAt(next)) ? next! : START);
  });
}

function renaming({ kind, list, path, name }: Box, to: string): Intent {
  if (kind === 'arm') return { kind: 'renameCase', path, to };
  return list ? { kind: 'renameStep', list, id: name, to } : { kind: 'setField', path: [...path, 'id'], value: to };
}

export async function rename(box: Box, to: string): Promise<boolean> {
  const made = await edit(renaming(box, to));
  if (made) goTo(boxIdOf(to, boxAt(box.parent)?.kind === 'lane' ? undefined : box.parent));
  return made;
}

export function move(nodes: BoxNode[], by: Point = { x: 0, y: 0 }): void {
  const entries = nodes.map(({ data, position: { x, y } }): [string, [number, number]] => [
    data.box.name,
    [x + by.x, y + by.y - (data.box.pushed ?? 0)],
  ]);
  if (entries.length > 0) void edit({ kind: 'moveSteps', positions: Object.fromEntries(entries) });
}
