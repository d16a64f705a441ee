import { useState, type KeyboardEvent, type ReactNode } from 'react';
import { isOffered } from '../../src/language/assist/offered-names.ts';
import type { Path } from '../../src/model/json.ts';
import { placeholdersOf } from '../../src/model/templates/template.ts';
import { Button } from '../controls.tsx';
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

interface DraftProps extends Labelling {
  /** Tells this box from the others of the form. */
  place: Path;
  text: string;
  placeholder?: string;
  autoFocus?: boolean;
  code?: boolean;
  templated?: boolean;
  /** In all but a `line`, Enter starts a new line and Ctrl+Enter commits. */
  size?: 'line' | 'lines' | 'roomy';
  commit: (text: string) => Promise<boolean>;
}

/** An invisible copy of the text behind the box, which highlights the placeholders. */
function Marks({ text }: { text: string }): ReactNode {
  const found = placeholdersOf(text);
  return (
    <div className="marks" aria-hidden>
      {found.flatMap(({ start, end }, index) => [
        text.slice(found[index - 1]?.end ?? 0, start),
        <mark key={start}>{text.slice(start, end)}</mark>,
      ])}
      {text.slice(found.at(-1)?.end ?? 0)}
    </div>
  );
}

/** A text box that commits its draft only when it loses the focus, so that one edit is one step of undo. */
export function DraftInput({
  place,
  text,
  code,
  templated,
  size = 'line',
  commit,
  ...attributes
}: DraftProps): ReactNode {
  const box = useBox();
  const { draft, refusal, type, finish } = useDraft(
    JSON.stringify([box.id, place.slice(box.path.length)]),
    text,
    commit,
  );
  const name = String(place[box.path.length]);
  const offered = box.kind !== 'start' && place.length === box.path.length + 1 && isOffered(name);
  const paths = useCompletions();
  const names = useOfferedNames(name, (chosen) => {
    type(chosen);
    void finish(chosen);
  });
  const listFor = (value: string): Completions | undefined =>
    offered && !value.includes('{{') ? names : templated ? paths : undefined;
  const completions = listFor(draft ?? text);
  const [expanded, setExpanded] = useState(false);

  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>): void {
    if (event.nativeEvent.isComposing) return;
    if (completions?.takes(event)) {
      event.preventDefault();
      return event.stopPropagation();
    }
    const command = event.ctrlKey || event.metaKey;
    const key = event.key.toLowerCase();
    const enters = key === 'enter' && (command || (size === 'line' && !event.shiftKey));
    if (enters) event.preventDefault();
    if (enters || (command && key === 's')) void finish();
    if (draft === undefined) return;
    // Escape is easy to press by mistake, so it discards only a single line or a draft that was refused.
    if (key === 'escape') void (size === 'line' || refusal ? type(undefined) : finish());
    // These keys must not propagate, or they would close the inspector or undo the document.
    if (key === 'escape' || (command && (key === 'z' || key === 'y'))) event.stopPropagation();
  }

  return (
    <div className="draft" data-size={expanded ? 'expanded' : size}>
      <div className={code ? 'sheet code' : 'sheet'}>
        {templated && <Marks text={draft ?? text} />}
        <textarea
          {...attributes}
          {...completions?.attributes}
          aria-invalid={!!refusal || attributes['aria-invalid']}
          value={draft ?? text}
          spellCheck={false}
          onKeyDown={onKeyDown}
          onMouseDown={paths.close}
          onFocus={({ target }) => completions === names && names.suggest(target, true)}
          onBlur={() => {
            paths.close();
            names.close();
            void finish();
          }}
          onChange={({ target }) => {
            type(target.value);
            listFor(target.value)?.suggest(target);
          }}
        />
      </div>
      {completions?.list}
      {size !== 'line' && attributes.id && (
        <Button
          look="icon"
          icon={expanded ? 'screen-normal' : 'screen-full'}
          label={expanded ? 'Shrink editor' : 'Expand editor'}
          onClick={() => setExpanded(!expanded)}
        />
      )}
      {refusal && (
        <p className="fault" role="status">
          {refusal} Escape discards it.
        </p>
      )}
    </div>
  );
}
