import type { Box } from '../../src/diagram/diagram.ts';
import { count } from '../../src/model/format.ts';
import { copyText, edit } from '../document.ts';
import { inspect, notify } from '../store.ts';
import { allSteps, say } from './editing-state.ts';
import { focusBox, select } from './focus.ts';
import { outermost, placeAfter, remove } from './gestures.ts';

const textOf = (boxes: Box[]): Promise<string | undefined> => copyText(boxes.map(({ path }) => path));

/** A cut removes the steps only once the clipboard has them. */
export async function copy(boxes: Box[], cut = false): Promise<void> {
  const text = await textOf(boxes);
  if (text === undefined) return;
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    return notify('The clipboard cannot be written. Allow VS Code to use it, and try again.');
  }
  say(`Copied ${count(boxes.length, 'step')}.`);
  if (cut)
    remove(
      boxes.map(({ id }) => id),
      [],
      true,
    );
}

/** Adds the steps of a text after a box, and selects them. */
export async function paste(text: string, box: Box | undefined): Promise<void> {
  const before = new Set(allSteps().map(({ id }) => id));
  const { list, after } = placeAfter(box);
  if (!(await edit({ kind: 'pasteSteps', list, after, text }))) return;
  const added = outermost(allSteps().flatMap(({ id }) => (before.has(id) ? [] : id)));
  if (!added[0]) return;
  inspect(added[0].id);
  select(new Set(added.map(({ id }) => id)));
  focusBox(added[0].id);
  say(`Added ${count(added.length, 'step')}.`);
}

export function pasteFromMenu(box: Box | undefined): void {
  navigator.clipboard.readText().then(
    (text) => paste(text, box),
    () => notify('The clipboard cannot be read from this menu. Paste with the keyboard.'),
  );
}

export async function duplicate(boxes: Box[]): Promise<void> {
  const text = await textOf(boxes);
  if (text !== undefined) await paste(text, boxes.at(-1));
}
