import { useCanvas } from '../store.ts';
import { boxAt, isArm, isStep, useEditing } from './editing-state.ts';

/** The box that was clicked, until the next key or click. */
let clicked: string | undefined;

export const wasClicked = (id: string | undefined): boolean => id !== undefined && id === clicked;

const boxIdAt = ({ target }: Event): string | undefined =>
  (target as Element).closest<HTMLElement>('.react-flow__node')?.dataset.id;

function onMouse(event: MouseEvent): void {
  if (event.detail < 2) {
    if (event.type === 'mousedown')
      clicked = (event.target as Element).closest('.round-picker, .address') ? undefined : boxIdAt(event);
    return;
  }
  if (clicked === undefined) return;
  if (boxIdAt(event) !== clicked) {
    event.preventDefault();
    event.stopPropagation();
  }
  if (
    event.type === 'dblclick' &&
    (isStep(boxAt(clicked)) || isArm(boxAt(clicked))) &&
    useCanvas.getState().phase === 'ready'
  )
    useEditing.setState({ renaming: clicked });
}

/**
 * A double click renames the step of its first click, even if that click has opened the inspector over the place.
 * Returns a function that removes the listeners.
 */
export function listenForDoubleClicks(): () => void {
  const stop = new AbortController();
  const options = { capture: true, signal: stop.signal };
  for (const type of ['mousedown', 'click', 'dblclick'] as const) addEventListener(type, onMouse, options);
  addEventListener('keydown', () => (clicked = undefined), options);
  return () => stop.abort();
}
