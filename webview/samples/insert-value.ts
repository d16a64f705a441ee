import { create } from 'zustand';
import type { Box, Point } from '../../src/diagram/diagram.ts';
import type { Field } from '../../src/model/steps/fields.ts';
import { insertionOf, pathOf, scriptPathOf, type Insertion } from './insertion.ts';

const FIELDS = '.inspector textarea[data-takes]:enabled';

/** Whether a field is JavaScript that sees `inputs` and `steps`. A script step's source sees only its `args`. */
export const readsValues = (box: Box, field: Field | undefined): boolean =>
  field?.editor === 'javascript' && box.fields.type === 'eval';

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

/** Undefined where no field that takes values is at that point of the page. */
export function caretAt({ x, y }: Point): Caret | undefined {
  const field = document.elementFromPoint(x, y);
  if (!(field instanceof HTMLTextAreaElement) || !field.matches(FIELDS)) return undefined;
  const position = document.caretPositionFromPoint(x, y);
  const at = position?.offsetNode === field ? position.offset : field.value.length;
  return { field, start: at, end: at };
}

function insertionAt({ field, start, end }: Caret, names: string[]): Insertion {
  return field.dataset.takes === 'paths'
    ? { start, end, text: scriptPathOf(names) }
    : insertionOf(pathOf(names), field.value, start, end);
}

/** Selects the place where the value at `names` would go. */
export function moveTo(caret: Caret, names: string[]): void {
  const { start, end } = insertionAt(caret, names);
  caret.field.focus({ preventScroll: true });
  caret.field.setSelectionRange(start, end);
}

export function insertAt(caret: Caret, names: string[]): void {
  moveTo(caret, names);
  // This goes the way of typing, and so into the box's own undo.
  document.execCommand('insertText', false, insertionAt(caret, names).text);
}

/** Opens the tree of values and focuses it, to pick one for this field. */
export function pickFor(field: HTMLTextAreaElement): void {
  last = field;
  useValues.setState(({ visits }) => ({ open: true, visits: visits + 1 }));
}
