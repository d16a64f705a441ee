import { useEffect, useRef, useState } from 'react';
import { messageOf } from '../../src/model/errors.ts';
import { useCanvas } from '../store.ts';

/** Text that was typed and not committed, by place. It survives when its text box is unmounted. */
const kept = new Map<string, string>();

// A selection that does not move the focus would unmount the text box with no blur event.
useCanvas.subscribe((now, before) => {
  if (now.inspected?.visit !== before.inspected?.visit) document.querySelector<HTMLElement>('.draft :focus')?.blur();
});

interface Draft {
  draft: string | undefined;
  /** Why the draft is not in the document, once that was tried. */
  refusal: string | undefined;
  type: (text: string | undefined) => void;
  /** Commits the draft, or `typed` in its place. */
  finish: (typed?: string) => Promise<void>;
}

const NOT_WRITTEN = 'This is not in the file yet.';

/** `commit` says whether the text was accepted, or throws the reason why not. A refused draft stays, to be corrected. */
export function useDraft(place: string, text: string, commit: (text: string) => Promise<boolean>): Draft {
  const [draft, setDraft] = useState(kept.get(place));
  const [refusal, setRefusal] = useState(kept.has(place) ? NOT_WRITTEN : undefined);
  const keptAt = useRef(place);
  const sending = useRef<string>(undefined);

  // The place changes when the step is renamed.
  useEffect(() => {
    kept.delete(keptAt.current);
    keptAt.current = place;
    if (draft !== undefined) kept.set(place, draft);
  }, [place, draft]);

  async function finish(typed = draft): Promise<void> {
    if (typed === undefined || typed === sending.current) return;
    const unchanged = typed === text && sending.current === undefined;
    sending.current = typed;
    try {
      if (!unchanged && !(await commit(typed))) return setRefusal(NOT_WRITTEN);
      if (kept.get(keptAt.current) === typed) kept.delete(keptAt.current);
      setDraft((now) => (now === typed ? undefined : now));
      setRefusal(undefined);
    } catch (error) {
      setRefusal(messageOf(error));
    } finally {
      if (sending.current === typed) sending.current = undefined;
    }
  }

  function type(typed: string | undefined): void {
    setDraft(typed);
    setRefusal(undefined);
  }

  return { draft, refusal, type, finish };
}
