import { keepFocusInForm } from '../inspector/keep-focus.ts';
import { inspect, useCanvas } from '../store.ts';
import { START } from '../../src/diagram/diagram.ts';
import { boxAt, useEditing } from './editing-state.ts';

const PATIENCE_FRAMES = 60;
let requests = 0;

/** Focuses an element once it is drawn. A later request takes over. */
function focusSoon(find: () => HTMLElement | null | undefined): Promise<void> {
  const request = ++requests;
  return new Promise((resolve) => {
    const attempt = (frames: number): void => {
      if (request !== requests || frames === 0) return resolve();
      const element = find();
      element?.focus({ preventScroll: !!element.closest('.react-flow') });
      if (element && document.activeElement === element) resolve();
      else requestAnimationFrame(() => attempt(frames - 1));
    };
    requestAnimationFrame(() => attempt(PATIENCE_FRAMES));
  });
}

const elementOf = (id: string): HTMLElement | null =>
  document.querySelector(`.react-flow__node[data-id="${CSS.escape(id)}"]`);

/** The hand may have gone on to a form while an edit was on its way, and then the focus stays there. */
const focusedInForm = (): HTMLElement | null => document.querySelector('.form :focus');

export function focusBox(id: string): void {
  (focusedInForm() ?? elementOf(id))?.focus({ preventScroll: true });
  void focusSoon(() => focusedInForm() ?? elementOf(id) ?? document.querySelector<HTMLElement>('.blank button'));
}

/** Selects a box, which brings it into view, and focuses it. */
export function goTo(id: string): void {
  inspect(id);
  focusBox(id);
}

export function select(ids: Set<string>): void {
  useCanvas.setState(({ nodes }) => ({
    nodes: nodes.map((node) => (!!node.selected === ids.has(node.id) ? node : { ...node, selected: !node.selected })),
  }));
}

/** Goes to the field that the inspector chose, or else to the first that says what the step does. */
export function focusFirstField(): Promise<void> {
  return focusSoon(() => {
    const fields = [...document.querySelectorAll<HTMLInputElement>('.inspector :is(input, textarea, select)')];
    return (
      fields.find((field) => field === document.activeElement) ??
      fields.find((field) => !['ID', 'Type'].includes(field.labels?.[0]?.textContent ?? '')) ??
      document.querySelector<HTMLElement>('.inspector [role=tab]')
    );
  });
}

/** When the focused element is removed, the focus stays in its form or goes back to the graph. Returns a function that stops this. */
export function keepFocus(): () => void {
  let last = START;
  let held: Element | undefined;
  let holders: EventTarget[] = [];
  const remember = (event: FocusEvent): void => {
    held = event.target as Element;
    holders = event.composedPath();
    last = held.closest<HTMLElement>('.react-flow__node')?.dataset.id ?? useCanvas.getState().inspected?.id ?? last;
  };
  const restore = (): void => {
    if (held?.isConnected !== false || useEditing.getState().opening) return;
    if (!document.hasFocus() || document.activeElement !== document.body || keepFocusInForm(holders)) return;
    const near = [useCanvas.getState().inspected?.id, last, START].map((id) => boxAt(id) && elementOf(id!));
    const fallback = document.querySelector<HTMLElement>('.react-flow__node[tabindex], .blank button');
    (near.find(Boolean) ?? fallback)?.focus({ preventScroll: true });
  };
  const observer = new MutationObserver(restore);
  observer.observe(document.body, { childList: true, subtree: true });
  document.addEventListener('focusin', remember);
  return () => {
    observer.disconnect();
    document.removeEventListener('focusin', remember);
  };
}
