import type { Box } from '../../src/diagram/diagram.ts';
import { count } from '../../src/model/format.ts';
import { copyText } from '../document.ts';
import { notify, type Place } from '../store.ts';
import { say } from './editing-state.ts';
import { remove } from './gestures.ts';
import { bring, pathsOf } from './restructure.ts';

/** A cut removes the steps only once the clipboard has them. */
export async function copy(boxes: Box[], cut = false): Promise<void> {
  const text = await copyText(pathsOf(boxes));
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

const added = (steps: string): string => `Added ${steps}.`;

/** Adds the steps of a text, and selects them. */
export function paste(text: string, { list, after }: Place): Promise<void> {
  return bring({ kind: 'pasteSteps', list, after, text }, added);
}

export function pasteFromMenu(place: Place): void {
  navigator.clipboard.readText().then(
    (text) => paste(text, place),
    () => notify('The clipboard cannot be read from this menu. Paste with the keyboard.'),
  );
}

export function duplicate(boxes: Box[]): Promise<void> {
  return bring({ kind: 'duplicateSteps', paths: pathsOf(boxes) }, added);
}
