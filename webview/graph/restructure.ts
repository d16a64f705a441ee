import { boxIdOf, type Box, type Point } from '../../src/diagram/diagram.ts';
import type { Restructuring } from '../../src/language/edit/intent.ts';
import { count } from '../../src/model/format.ts';
import { stepRecords, stepTypes, type StepType } from '../../src/model/steps/registry.ts';
import { edit } from '../document.ts';
import { host } from '../host.ts';
import { inspect, notify, useCanvas } from '../store.ts';
import { allSteps, boxAt, isArm, say } from './editing-state.ts';
import { LANE_TITLES } from './flow-elements.ts';
import { focusBox, select } from './focus.ts';
import { blankStep, openingNew, outermost, placeInside } from './gestures.ts';

export const containerTypes = stepTypes.filter((type) => stepRecords[type].body);

/** A list that steps can move to. */
export interface Destination {
  list: Extract<Restructuring, { kind: 'transferSteps' }>['list'];
  title: string;
  /** Its container or lane, if it is drawn. */
  holder?: Box;
  after?: string;
  /** Where a drag let each step go. */
  positions?: [x: number, y: number][];
}

export const pathsOf = (boxes: Box[]): Box['path'][] => boxes.map(({ path }) => path);
export const namesOf = (boxes: Box[]): string => (boxes.length === 1 ? boxes[0]!.name : count(boxes.length, 'step'));

export function isWithin(box: Box | undefined, ids: ReadonlySet<string>): boolean {
  return !!box && (ids.has(box.id) || isWithin(boxAt(box.parent), ids));
}

/** The list of a container or a lane or, with neither, the main list. */
export function destinationIn(holder: Box | undefined): Destination {
  if (!holder) return { list: ['steps'], title: 'Main steps' };
  return {
    list: placeInside(holder).list,
    title: holder.kind === 'lane' ? LANE_TITLES[holder.name]! : holder.name,
    holder,
  };
}

export function destinationsOf(boxes: Box[]): Destination[] {
  const ids = new Set(boxes.map(({ id }) => id));
  const containers = [...useCanvas.getState().boxes.values()].filter(
    (box) => box.innerList && box.kind !== 'lane' && !isWithin(box, ids),
  );
  const lanes = Object.entries(LANE_TITLES).map(([name, title]) => ({ list: [name], title }));
  const own = destinationIn(boxAt(boxes[0]!.parent)).list.join();
  return [...containers.map(destinationIn), destinationIn(undefined), ...lanes].filter(
    ({ list }) => list.join() !== own,
  );
}

/** Makes an edit that brings steps to a new place, and selects them there. `dropped` is where a drag let them go. */
export async function bring(
  intent: Restructuring,
  words: (steps: string) => string,
  kept: Box[] = [],
  dropped?: Point,
): Promise<void> {
  const before = new Set(allSteps().map(({ id }) => id));
  // A step keeps its box's id when it moves between the main list and a lane.
  for (const { id } of kept) before.delete(id);
  if (!(await edit(intent, dropped))) return;
  const added = outermost(allSteps().flatMap(({ id }) => (before.has(id) ? [] : id)));
  if (!added[0]) return;
  // To open the inspector would shift what was just dropped.
  if (!dropped || useCanvas.getState().inspected) inspect(added[0].id);
  select(new Set(added.map(({ id }) => id)));
  focusBox(added[0].id);
  say(words(count(added.length, 'step')));
}

export function transfer(boxes: Box[], { list, title, after, positions }: Destination, dropped?: Point): Promise<void> {
  const intent = { kind: 'transferSteps', paths: pathsOf(boxes), list, after, positions } as const;
  return bring(intent, () => `Moved ${namesOf(boxes)} to ${title}.`, boxes, dropped);
}

/** Moves steps to the list that holds their container or, from a lane, to the main list. */
export function moveOut(boxes: Box[]): Promise<void> {
  const holder = boxAt(boxes[0]!.parent);
  const container = isArm(holder) ? boxAt(holder.parent) : holder;
  return transfer(boxes, destinationIn(boxAt(container?.parent)));
}

export function wrap(boxes: Box[], type: StepType): Promise<void> {
  const step = blankStep(type);
  const { container } = boxes[0]!.parent === undefined ? {} : placeInside(boxAt(boxes[0]!.parent)!);
  return openingNew(boxIdOf(step.id, container), () => edit({ kind: 'wrapSteps', paths: pathsOf(boxes), step }));
}

export function unwrap({ path, name }: Box): Promise<void> {
  return bring({ kind: 'unwrapStep', path }, () => `Unwrapped ${name}.`);
}

export async function extract(boxes: Box[]): Promise<void> {
  const id = await host.nameWorkflow(boxes[0]!.name).catch(notify);
  // The file may have changed while the name was typed.
  const now = outermost(boxes.map((box) => box.id));
  if (!id) return focusBox(boxes[0]!.id);
  if (now.length < boxes.length)
    return notify('The file changed in the meantime, so nothing was extracted. Try it again.');
  await bring(
    { kind: 'extractSteps', paths: pathsOf(now), id },
    () => `Extracted ${namesOf(now)} to the workflow ${id}.`,
  );
}
