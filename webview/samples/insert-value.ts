import { create } from 'zustand';
import type { Point } from '../../src/diagram/diagram.ts';
import { placeholdersOf } from '../../src/model/templates/template.ts';

const FIELDS = '.inspector textarea[data-templated]:enabled';

/** `visits` counts the times that a field sent the focus to the tree of values. */
export const useValues = create<{ open: boolean; visits: number }>(() => ({ open: false, visits: 0 }));

let last: HTMLTextAreaElement | undefined;

document.addEventListener('focusin', ({ target }) => {
  if (target instanceof HTMLTextAreaElement && target.closest('.inspector')) last = target;
});

export interface Caret {
  field: HTMLTextAreaElement;
  start: number;
  end: number;
}

/** In the field that last had the focus or, before any has had it, at the end of the step's main one. */
export function lastCaret(): Caret | undefined {
  if (last?.isConnected)
    return last.matches(FIELDS) ? { field: last, start: last.selectionStart, end: last.selectionEnd } : undefined;
  const field = document.querySelector<HTMLTextAreaElement>(`${FIELDS}[aria-required='true']`);
  return field ? { field, start: field.value.length, end: field.value.length } : undefined;
}

/** Undefined where no field that takes templates is at that point of the page. */
export function caretAt({ x, y }: Point): Caret | undefined {
  const field = document.elementFromPoint(x, y);
  if (!(field instanceof HTMLTextAreaElement) || !field.matches(FIELDS)) return undefined;
  const position = document.caretPositionFromPoint(x, y);
  const at = position?.offsetNode === field ? position.offset : field.value.length;
  return { field, start: at, end: at };
}

/** A caret inside a placeholder goes after it, where another can stand. */
export function moveTo({ field, start, end }: Caret): void {
  const outside = (at: number): number =>
    placeholdersOf(field.value).find((each) => each.start < at && at < each.end)?.end ?? at;
  field.focus({ preventScroll: true });
  field.setSelectionRange(outside(start), outside(end));
}

export function insertAt(caret: Caret, template: string): void {
  moveTo(caret);
  // This goes the way of typing, and so into the box's own undo.
  document.execCommand('insertText', false, template);
}

/** Opens the tree of values and focuses it, to pick one for this field. */
export function pickFor(field: HTMLTextAreaElement): void {
  last = field;
  useValues.setState(({ visits }) => ({ open: true, visits: visits + 1 }));
}
