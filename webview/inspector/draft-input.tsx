import { useLayoutEffect, useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import { isOffered } from '../../src/language/assist/offered-names.ts';
import type { Path } from '../../src/model/json.ts';
import type { Field } from '../../src/model/steps/fields.ts';
import { Button } from '../controls.tsx';
import { pickFor, readsValues } from '../samples/insert-value.ts';
import { DraftNotes } from './draft-notes.tsx';
import type { Subject } from './draft.ts';
import { Marks, OpenInEditor, TextPreview } from './field-help.tsx';
import { useBox } from './form-context.ts';
import { useCompletions, type Completions } from './use-completions.tsx';
import { useDraft } from './use-draft.ts';
import { useOfferedNames } from './use-offered-names.tsx';

export interface Labelling {
  id?: string;
  'aria-label'?: string;
  'aria-describedby'?: string;
  'aria-invalid'?: boolean;
  'aria-required'?: boolean;
}

interface DraftProps extends Labelling, Omit<Subject, 'form'> {
  /** Where its value is in the document. */
  place: Path;
  placeholder?: string;
  /** Takes the focus when it appears, with its text selected. */
  autoFocus?: boolean;
  code?: boolean;
  /** Left out for a name. */
  field?: Field;
  /** In all but a `line`, Enter starts a new line and Ctrl+Enter finishes. */
  size?: 'line' | 'lines' | 'roomy';
}

/** Where the cursor belongs once `before` has become `after`: at the end of what changed. */
function endOfChange(before: string, after: string): number {
  let same = 0;
  while (same < Math.min(before.length, after.length) && before.at(-1 - same) === after.at(-1 - same)) same++;
  return after.length - same;
}

/** A text box whose text reaches the document as it is typed. */
export function DraftInput({
  place,
  text,
  code,
  field,
  size: usualSize = 'line',
  change,
  isName,
  ...attributes
}: DraftProps): ReactNode {
  const box = useBox();
  const [draft, state] = useDraft(place, { text, change, isName });
  const shown = state.typed ?? text;
  const size = usualSize === 'line' && shown.includes('\n') ? 'lines' : usualSize;
  const [name = '', ...within] = place.slice(place[0] === 'defaults' ? 1 : box.path.length).map(String);
  const offered = isOffered(name) && within.length <= (name === 'tools' || name === 'skills' ? 1 : 0);
  const templated = !!field?.template;
  const takes = readsValues(box, field) ? 'paths' : templated ? 'templates' : undefined;
  const paths = useCompletions(place);
  const names = useOfferedNames(name, (chosen) => {
    draft.type(chosen);
    draft.finish();
  });
  const listFor = (value: string): Completions | undefined =>
    offered && !value.includes('{{') ? names : templated ? paths : undefined;
  const completions = listFor(shown);
  const [expanded, setExpanded] = useState(false);
  const input = useRef<HTMLTextAreaElement>(null);
  const shownBefore = useRef<string>(undefined);

  // A browser puts the cursor last when the text is replaced, as it is by undo.
  useLayoutEffect(() => {
    const before = shownBefore.current;
    shownBefore.current = shown;
    if (input.current !== document.activeElement || state.typed !== undefined || before === shown) return;
    const end = endOfChange(before ?? '', shown);
    input.current!.setSelectionRange(before === undefined ? 0 : end, end);
  });

  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>): void {
    if (event.nativeEvent.isComposing) return;
    if (completions?.takes(event)) {
      event.preventDefault();
      return event.stopPropagation();
    }
    const command = event.ctrlKey || event.metaKey;
    const key = event.key.toLowerCase();
    if (takes && command && key === 'i' && !event.shiftKey && !event.altKey) {
      event.preventDefault();
      event.stopPropagation();
      return pickFor(event.currentTarget);
    }
    const enters = key === 'enter' && (command || (size === 'line' && !event.shiftKey));
    if (enters) event.preventDefault();
    if (enters || (command && key === 's')) draft.finish();
    // Any command may be about to read the document, or to close it.
    else if (command) draft.send();
    else if (key === ' ' || key === 'enter') draft.endWord();
    if (state.typed === undefined) return;
    const unwritten = state.refusal || state.waiting || state.conflict;
    if (key === 'escape' && (isName || state.refusal) && !state.conflict) draft.discard();
    // Text that the document does not have is undone in the box alone.
    if (key === 'escape' ? isName || unwritten : unwritten && command && (key === 'z' || key === 'y'))
      event.stopPropagation();
  }

  function resolve(keep: 'typed' | 'file'): void {
    input.current!.focus();
    draft.resolve(keep);
  }

  return (
    <div className="draft" data-size={expanded ? 'expanded' : size}>
      <div className={code ? 'sheet code' : 'sheet'}>
        {field && <Marks text={shown} field={field} />}
        <textarea
          ref={input}
          {...attributes}
          {...completions?.attributes}
          aria-invalid={!!state.refusal || attributes['aria-invalid']}
          data-takes={takes}
          value={shown}
          spellCheck={false}
          onKeyDown={onKeyDown}
          onMouseDown={paths.close}
          onFocus={({ target }) => completions === names && names.suggest(target, true)}
          onBlur={() => {
            paths.close();
            names.close();
            draft.finish();
          }}
          onChange={({ target }) => {
            draft.type(target.value);
            listFor(target.value)?.suggest(target);
          }}
        />
      </div>
      {completions?.list}
      {size !== 'line' && attributes.id && (
        <div className="draft-tools">
          {field && <OpenInEditor field={field} place={place} />}
          <Button
            look="icon"
            icon={expanded ? 'screen-normal' : 'screen-full'}
            label={expanded ? 'Shrink editor' : 'Expand editor'}
            onClick={() => setExpanded(!expanded)}
          />
        </div>
      )}
      <DraftNotes {...state} text={text} resolve={resolve} />
      {field && <TextPreview text={shown} field={field} place={place} />}
    </div>
  );
}
