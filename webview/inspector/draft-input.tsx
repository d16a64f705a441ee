import { useState, type ChangeEvent, type KeyboardEvent, type ReactNode } from 'react';

interface DraftProps {
  id?: string;
  'aria-label'?: string;
  'aria-describedby'?: string;
  'aria-invalid'?: boolean;
  className?: string;
  placeholder?: string;
  autoFocus?: boolean;
  text: string;
  multiline?: boolean;
  /** Says whether the text was taken. A draft that was not stays, to be mended. */
  commit: (text: string) => Promise<boolean>;
}

/** A text box whose draft is its own until it loses the focus, so that one edit is one step of undo. */
export function DraftInput({ text, multiline, commit, ...attributes }: DraftProps): ReactNode {
  const [draft, setDraft] = useState<string>();

  async function finish(): Promise<void> {
    if (draft === undefined) return;
    if (draft === text || (await commit(draft))) setDraft((now) => (now === draft ? undefined : now));
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (draft === undefined || event.nativeEvent.isComposing) return;
    const command = event.ctrlKey || event.metaKey;
    const key = event.key.toLowerCase();
    if ((key === 'enter' && (command || !multiline)) || (command && key === 's')) void finish();
    if (key === 'escape') setDraft(undefined);
    // These are the draft's own keys. Let through, they would close the inspector or undo the document.
    if (key === 'escape' || (command && (key === 'z' || key === 'y'))) event.stopPropagation();
  }

  const shared = {
    ...attributes,
    value: draft ?? text,
    spellCheck: false,
    onKeyDown,
    onBlur: () => void finish(),
    onChange: (event: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) => setDraft(event.target.value),
  };
  return multiline ? <textarea {...shared} /> : <input type="text" {...shared} />;
}
