import { isObject, member } from '../../model/json.ts';
import { refusal } from './refusal.ts';
import { allIds } from './step-lists.ts';
import type { Draft } from './text/draft.ts';

export function moveSteps(draft: Draft, positions: Record<string, [number, number]>): void {
  for (const [id, position] of Object.entries(positions)) {
    if (!position.every(Number.isFinite)) throw refusal(`"${id}" has no place on the canvas. Drag it again.`);
    // Adding 0 turns -0 into 0.
    draft.apply({ op: 'set', path: ['layout', id], value: position.map((part) => Math.round(part) + 0) });
  }
}

/** Runs a change, and then drops the positions of the steps that it removed. */
export function droppingPositions(draft: Draft, change: () => void): void {
  const before = allIds(draft.value);
  change();
  const layout = member(draft.value, 'layout');
  if (!isObject(layout)) return;
  const after = allIds(draft.value);
  const placed = Object.keys(layout);
  const gone = placed.filter((id) => before.has(id) && !after.has(id));
  for (const id of gone) draft.apply({ op: 'remove', path: gone.length < placed.length ? ['layout', id] : ['layout'] });
}

/** The step `to` takes the position of the first of the steps `from` that has one, and they keep none. */
export function passPosition(draft: Draft, from: string[], to?: string): void {
  const layout = member(draft.value, 'layout');
  if (!isObject(layout)) return;
  const [first, ...others] = from.filter((id) => Object.hasOwn(layout, id));
  if (first === undefined) return;
  for (const id of [...others, to ?? first]) draft.apply({ op: 'remove', path: ['layout', id] });
  if (to !== undefined && to !== first) draft.apply({ op: 'rename', path: ['layout', first], to });
  if (Object.keys(layout).length === 0) draft.apply({ op: 'remove', path: ['layout'] });
}

/** To be called once the step has its new id. A step of another list that shares the old id keeps its position. */
export function renamePosition(draft: Draft, from: string, to: string): void {
  const value = member(member(draft.value, 'layout'), from);
  if (value === undefined) return;
  draft.apply({ op: 'remove', path: ['layout', to] });
  if (allIds(draft.value).has(from)) draft.apply({ op: 'set', path: ['layout', to], value });
  else draft.apply({ op: 'rename', path: ['layout', from], to });
}
