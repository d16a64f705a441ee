import { useEffect, useLayoutEffect, useState } from 'react';
import { useStore } from 'zustand';
import type { Path } from '../../src/model/json.ts';
import { useCanvas } from '../store.ts';
import { Draft, type DraftState, type Subject } from './draft.ts';
import { useForm } from './form-context.ts';

/** The draft of a text box that edits the value at `place`. */
export function useDraft(place: Path, subject: Omit<Subject, 'form'>): [Draft, DraftState] {
  const form = useForm();
  const [draft] = useState(() => new Draft({ ...subject, form }));
  const state = useStore(draft.state);
  useLayoutEffect(() => draft.follow({ ...subject, form }));
  useLayoutEffect(() => () => draft.dispose(), [draft]);

  // A value that was refused for want of a name goes through once its row has one.
  const at = JSON.stringify(place);
  useEffect(() => draft.retry(), [draft, at]);
  useEffect(() => {
    if (!state.waiting) return;
    draft.retry();
    return useCanvas.subscribe((now, before) => now.boxes !== before.boxes && draft.retry());
  }, [draft, state.waiting]);
  return [draft, state];
}
