import { useEffect, useId, useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import { scopePathOf } from '../../src/language/assist/scope.ts';
import {
  templateCompletions,
  type Member,
  type TemplateCompletions,
} from '../../src/language/assist/template-completions.ts';
import type { Path } from '../../src/model/json.ts';
import type { Sample, SampleQuery } from '../../src/views/samples.ts';
import { drawnWorkflow } from '../drawn-workflow.ts';
import { host } from '../host.ts';
import { sampleSourceOf } from '../samples/use-samples.ts';
import { useBox } from './form-context.ts';

type Offer = TemplateCompletions & { input: HTMLTextAreaElement; active: number };

const LEAVING = /^(Arrow|Home|End|Page|Enter)/;

/** Whether a name after this text completes a path that stands alone in its placeholder. */
function isValue(before: string): boolean {
  return /\{\{\s*[a-z]+[.[][^\s({]*$/.test(before);
}

export interface Completions {
  attributes: { 'aria-autocomplete': 'list'; 'aria-controls'?: string; 'aria-activedescendant'?: string };
  list: ReactNode;
  /** With `all`, what is in the box does not narrow the list. */
  suggest: (input: HTMLTextAreaElement, all?: boolean) => void;
  close: () => void;
  /** Says whether the list handled the key. */
  takes: (event: KeyboardEvent<HTMLTextAreaElement>) => boolean;
}

interface ListProps {
  id: string;
  items: Member[];
  active: number;
  accept: (index: number) => void;
}

export function CompletionList({ id, items, active, accept }: ListProps): ReactNode {
  useEffect(() => void document.getElementById(`${id}-${active}`)?.scrollIntoView({ block: 'nearest' }), [id, active]);
  return (
    <ul
      id={id}
      role="listbox"
      aria-label="Completions"
      className="completions"
      onMouseDown={(event) => event.preventDefault()}
    >
      {items.map(({ label, detail, sample }, index) => (
        <li
          key={index}
          id={`${id}-${index}`}
          role="option"
          aria-selected={index === active}
          title={detail}
          onClick={() => accept(index)}
        >
          <span>{label}</span> <small data-sample={!!sample}>{sample?.text ?? detail}</small>
        </li>
      ))}
    </ul>
  );
}

/** The list that opens after `{{`. The focus stays in the text box throughout. */
export function useCompletions(place: Path): Completions {
  const id = useId();
  const { id: boxId, path: stepPath } = useBox();
  const scopePath = (): Path => scopePathOf(drawnWorkflow(), stepPath, place.slice(stepPath.length));
  const [offer, setOffer] = useState<Offer>();
  /** The samples of the path that is being completed. They are read again for the next path. */
  const sampled = useRef<{ names: string; samples?: Sample[] }>(undefined);
  function close(): void {
    sampled.current = undefined;
    setOffer(undefined);
  }

  /** What the file declares shows at once, and the samples join it when they have come. */
  async function readSamples(input: HTMLTextAreaElement, query: SampleQuery): Promise<void> {
    const mine: typeof sampled.current = (sampled.current = { names: query.names.join('.') });
    const source = sampleSourceOf(boxId);
    mine.samples = source && (await host.samples(source, query).catch(() => undefined));
    if (sampled.current === mine) suggest(input, true);
  }

  function suggest(input: HTMLTextAreaElement, keepsChoice = false): void {
    const before = input.value.slice(0, input.selectionStart);
    const declared = before.includes('{{') ? templateCompletions(drawnWorkflow(), scopePath(), before) : undefined;
    if (!declared?.query) sampled.current = undefined;
    else if (declared.query.names.join('.') !== sampled.current?.names) void readSamples(input, declared.query);
    const samples = sampled.current?.samples;
    const found = samples ? templateCompletions(drawnWorkflow(), scopePath(), before, samples) : declared;
    const typed = before
      .slice(before.length - (found?.replace ?? 0))
      .replace(/^\./, '')
      .toLowerCase();
    const rank = (label: string): number => (label.toLowerCase() === typed ? -1 : label.toLowerCase().indexOf(typed));
    const items = (found?.items ?? [])
      .filter(({ label }) => label.toLowerCase().includes(typed))
      .sort((a, b) => rank(a.label) - rank(b.label));
    setOffer((old) => {
      const chosen = keepsChoice ? old?.items[old.active]?.label : undefined;
      const active = Math.max(
        0,
        items.findIndex(({ label }) => label === chosen),
      );
      return found && items.length > 0 ? { ...found, items, input, active } : undefined;
    });
  }

  /** A name that has members opens their completions. Any other closes the placeholder. */
  function accept({ input, replace, items }: Offer, index: number): void {
    const { insert, sample } = items[index]!;
    const start = input.selectionStart - replace;
    const isCall = insert.endsWith('(');
    const leadsOn =
      isCall ||
      sample?.opens ||
      templateCompletions(drawnWorkflow(), scopePath(), `${input.value.slice(0, start)}${insert}.`)?.items.length;
    const closed = /^[^{\n]*\}\}/.test(input.value.slice(input.selectionEnd));
    const ending = isCall ? '' : leadsOn ? '.' : closed || !isValue(input.value.slice(0, start)) ? '' : '}}';
    input.setSelectionRange(start, input.selectionEnd);
    // No other way of changing the text keeps the box's own undo.
    document.execCommand('insertText', false, insert + ending);
    if (!leadsOn) close();
  }

  function takes(event: KeyboardEvent<HTMLTextAreaElement>): boolean {
    const { key, ctrlKey, metaKey, shiftKey } = event;
    if (ctrlKey && key === ' ') suggest(event.currentTarget);
    else if (!offer) {
      // The samples may be on their way, and must not open a list that is no longer wanted.
      if (key === 'Escape' || LEAVING.test(key)) close();
      return false;
    } else if (key === 'Escape') close();
    else if ((key === 'Enter' || key === 'Tab') && !ctrlKey && !metaKey && !shiftKey) accept(offer, offer.active);
    else if (key === 'ArrowDown' || key === 'ArrowUp') {
      const active = (offer.active + (key === 'ArrowUp' ? offer.items.length - 1 : 1)) % offer.items.length;
      setOffer({ ...offer, active });
    } else {
      if (LEAVING.test(key)) close();
      // A brace ends the path at a name that has members, in place of the dot that came with that name.
      const { selectionStart: at, selectionEnd, value } = offer.input;
      if (key === '}' && value[at - 1] === '.') offer.input.setSelectionRange(at - 1, selectionEnd);
      return false;
    }
    return true;
  }

  const list = offer && (
    <CompletionList id={id} items={offer.items} active={offer.active} accept={(index) => accept(offer, index)} />
  );
  const open = offer && { 'aria-controls': id, 'aria-activedescendant': `${id}-${offer.active}` };
  return {
    attributes: { 'aria-autocomplete': 'list', ...open },
    list,
    suggest: (input) => suggest(input),
    close,
    takes,
  };
}
