import { create } from 'zustand';
import type { Box } from '../../src/diagram/diagram.ts';
import { idAfter } from '../graph/renamed.ts';
import { useCanvas } from '../store.ts';

/**
 * The form of one box. It stays mounted while it has drafts, even when another box is inspected, so that each draft
 * follows the file until it is written, and one that was refused is there on return.
 */
export interface Form {
  key: number;
  /** What it is rendered into. This is in the page only while the form is shown. */
  element: HTMLElement;
  drafts: Set<{ finish(): void }>;
  /** As it was last in the file. */
  box: Box;
  /** Its step has left the file, as it may for a moment while another program writes. */
  gone: boolean;
}

interface Forms {
  forms: Form[];
  /** The key of the inspected box's form. */
  shown?: number;
  /** The key of the form that has the focus. */
  focused?: number;
}

export const useForms = create<Forms>(() => ({ forms: [] }));

let keys = 0;

function formFor(box: Box): Form {
  return { key: ++keys, element: document.createElement('div'), drafts: new Set(), box, gone: false };
}

export function closeIdleForms(): void {
  const { forms, shown } = useForms.getState();
  const open = forms.filter(({ key, drafts }) => key === shown || drafts.size > 0);
  if (open.length < forms.length) useForms.setState({ forms: open });
}

useCanvas.subscribe(({ boxes, inspected }, before) => {
  if (boxes === before.boxes && inspected === before.inspected) return;
  const { forms: old, shown: left, focused } = useForms.getState();
  const forms = old.map((form) => {
    const box = boxes.get(idAfter(form.box.id, before.boxes, boxes));
    return box === form.box && !form.gone ? form : { ...form, box: box ?? form.box, gone: !box };
  });
  const box = inspected && boxes.get(inspected.id);
  if (box && !forms.some((form) => form.box.id === box.id)) forms.push(formFor(box));
  const form = forms.find((each) => each.box.id === inspected?.id);
  const shown = form && (!form.gone || form.key === focused || form.drafts.size > 0) ? form.key : undefined;
  useForms.setState({ forms, shown, focused: focused === shown ? focused : undefined });
  // A box that is taken out of the page gets no blur event.
  if (left !== shown) old.find(({ key }) => key === left)?.drafts.forEach((draft) => draft.finish());
  closeIdleForms();
});
