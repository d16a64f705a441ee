import type { KeyboardEvent } from 'react';
import { changeInEditor, isOwnText, undo } from './document.ts';
import { host } from './host.ts';

const ACTIONS: Record<string, () => void> = {
  s: () => changeInEditor(() => host.save()),
  z: () => undo('undo'),
  y: () => undo('redo'),
  'Shift+z': () => undo('redo'),
};

/** Save, undo and redo take their turn after the pending edits. VS Code would act at once. */
export function onDocumentKey(event: KeyboardEvent): void {
  const action = ACTIONS[`${event.shiftKey ? 'Shift+' : ''}${event.key.toLowerCase()}`];
  if (!action || !(event.ctrlKey || event.metaKey) || event.altKey || !isOwnText()) return;
  event.stopPropagation();
  // A box that is no part of the document, such as an answer's, has the browser's own undo.
  if (action !== ACTIONS.s && (event.target as Element).matches(':is(input, textarea):not(.form *)')) return;
  event.preventDefault();
  action();
}
