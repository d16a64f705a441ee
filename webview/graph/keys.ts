import { inspect, useCanvas } from '../store.ts';
import { actionsFor, showMenu, subjectOf, type Subject } from './actions.ts';
import { caseMover } from './cases.ts';
import { copy, paste } from './clipboard.ts';
import type { Point } from '../../src/diagram/diagram.ts';
import { isArm, useEditing } from './editing-state.ts';
import { focusBox, goTo, select } from './focus.ts';
import { move, placeAfter } from './gestures.ts';
import { neighbourOf } from './walk.ts';

const NUDGE = 20;
const WAYS: Record<string, Point> = {
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
};
const SAME_KEYS: Record<string, string> = { Backspace: 'Delete', '=': '+' };
/** These come back as clipboard events, from the browser or from VS Code, as does the Edit menu. */
const CLIPBOARD_KEYS = ['Ctrl+C', 'Ctrl+X', 'Ctrl+V'];

const isEditable = (): boolean => useCanvas.getState().phase === 'ready';

function isOnCanvas(element: EventTarget | null): element is Element {
  if (!(element instanceof Element) || element.closest('input, textarea, select')) return false;
  return element.matches('body, .page') || !!element.closest('.react-flow, .blank');
}

function onArrow({ altKey, shiftKey }: KeyboardEvent, way: Point, { box, steps }: Subject): void {
  const { nodes } = useCanvas.getState();
  const ids = new Set(steps.map(({ id }) => id));
  if (altKey) {
    if (isArm(box) && isEditable()) return caseMover(box, way.x + way.y)?.();
    const free = nodes.filter(({ id, parentId }) => ids.has(id) && !parentId);
    if (isEditable() && free.length > 0) move(free, { x: way.x * NUDGE, y: way.y * NUDGE });
    return;
  }
  const next = neighbourOf(box, way);
  if (!next) return;
  if (!shiftKey) return goTo(next.id);
  inspect(next.id);
  select(new Set([...nodes.filter(({ selected }) => selected).map(({ id }) => id), ...ids, next.id]));
  focusBox(next.id);
}

function handlerOf(event: KeyboardEvent, target: Element): (() => void) | undefined | false {
  const command = event.ctrlKey || event.metaKey;
  const way = WAYS[event.key];
  if (way) return !command && (() => onArrow(event, way, subjectOf(target)));
  if (event.altKey || (event.shiftKey && (command || event.key.length > 1))) return undefined;
  if (event.key === 'Escape') return () => inspect(undefined);
  const key = SAME_KEYS[event.key] ?? (event.key.length === 1 ? event.key.toUpperCase() : event.key);
  const keys = command ? `Ctrl+${key}` : key;
  if (CLIPBOARD_KEYS.includes(keys) || (keys === 'Enter' && target.closest('button, a'))) return undefined;
  return actionsFor(subjectOf(target)).find((action) => action.keys === keys)?.run;
}

/** A key that the canvas handles must not propagate, since VS Code would act on it too. */
function onKeyDown(event: KeyboardEvent): void {
  if (!isOnCanvas(event.target) || event.isComposing || useEditing.getState().opening) return;
  const handle = handlerOf(event, event.target);
  if (!handle) return;
  event.preventDefault();
  event.stopPropagation();
  handle();
}

function onClipboard(event: ClipboardEvent): void {
  if (!isOnCanvas(document.activeElement) || !isEditable()) return;
  const { box, steps } = subjectOf(document.activeElement);
  const hasText = document.activeElement.matches('body, .page') && getSelection()?.isCollapsed === false;
  if (event.type === 'paste') void paste(event.clipboardData?.getData('text/plain') ?? '', placeAfter(box));
  else if (steps.length > 0 && !hasText) void copy(steps, event.type === 'cut');
  else return;
  event.preventDefault();
}

function onContextMenu(event: MouseEvent): void {
  const { target, clientX: x, clientY: y } = event;
  if (!isOnCanvas(target)) return;
  event.preventDefault();
  showMenu(target.matches('.react-flow__pane') ? { steps: [], edges: [] } : subjectOf(target), { x, y });
}

/** Returns a function that removes the listeners. */
export function listenForKeys(): () => void {
  const stop = new AbortController();
  const options = { capture: true, signal: stop.signal };
  document.addEventListener('keydown', onKeyDown, options);
  document.addEventListener('contextmenu', onContextMenu, options);
  for (const type of ['copy', 'cut', 'paste'] as const) document.addEventListener(type, onClipboard, options);
  return () => stop.abort();
}
