import { useEffect, useId, useState, type KeyboardEvent, type ReactNode } from 'react';
import { templateCompletions } from '../../src/language/assist/template-completions.ts';
import { valueAt, type JsonObject } from '../../src/model/json.ts';
import { useCanvas } from '../store.ts';
import { useBox } from './form-context.ts';

type Offer = NonNullable<ReturnType<typeof templateCompletions>> & { input: HTMLTextAreaElement; active: number };

/** The workflow, put together from its boxes, each of which comes after the box that holds it. */
function drawnWorkflow(): JsonObject {
  const workflow: JsonObject = {};
  for (const { kind, path, list, fields } of useCanvas.getState().boxes.values()) {
    if (kind === 'start') Object.assign(workflow, fields);
    if (kind === 'start' || kind === 'lane') continue;
    const at = list ?? path;
    const parent = valueAt(workflow, at.slice(0, -1)) as JsonObject;
    if (list) ((parent[at.at(-1)!] ??= []) as JsonObject[]).push({ ...fields });
    else parent[at.at(-1)!] = { ...fields };
  }
  return workflow;
}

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
  items: { label: string; detail: string }[];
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
      {items.map(({ label, detail }, index) => (
        <li
          key={index}
          id={`${id}-${index}`}
          role="option"
          aria-selected={index === active}
          title={detail}
          onClick={() => accept(index)}
        >
          <span>{label}</span> <small>{detail}</small>
        </li>
      ))}
    </ul>
  );
}

/** The list that opens after `{{`. The focus stays in the text box throughout. */
export function useCompletions(): Completions {
  const id = useId();
  const { path } = useBox();
  const [offer, setOffer] = useState<Offer>();
  const close = (): void => setOffer(undefined);

  function suggest(input: HTMLTextAreaElement): void {
    const before = input.value.slice(0, input.selectionStart);
    const found = before.includes('{{') ? templateCompletions(drawnWorkflow(), path, before) : undefined;
    const typed = before
      .slice(before.length - (found?.replace ?? 0))
      .replace(/^\./, '')
      .toLowerCase();
    const rank = (label: string): number => (label.toLowerCase() === typed ? -1 : label.toLowerCase().indexOf(typed));
    const items = found?.items
      .filter(({ label }) => label.toLowerCase().includes(typed))
      .sort((a, b) => rank(a.label) - rank(b.label));
    setOffer(found && items?.length ? { ...found, items, input, active: 0 } : undefined);
  }

  /** A name that has members opens their completions. Any other closes the placeholder. */
  function accept({ input, replace, items }: Offer, index: number): void {
    const { insert } = items[index]!;
    const start = input.selectionStart - replace;
    const leadsOn = templateCompletions(drawnWorkflow(), path, `${input.value.slice(0, start)}${insert}.`)?.items
      .length;
    const closed = /^[^{\n]*\}\}/.test(input.value.slice(input.selectionEnd));
    const ending = leadsOn ? '.' : closed || !isValue(input.value.slice(0, start)) ? '' : '}}';
    input.setSelectionRange(start, input.selectionEnd);
    // No other way of changing the text keeps the box's own undo.
    document.execCommand('insertText', false, insert + ending);
    if (!leadsOn) close();
  }

  function takes(event: KeyboardEvent<HTMLTextAreaElement>): boolean {
    const { key, ctrlKey, metaKey, shiftKey } = event;
    if (ctrlKey && key === ' ') suggest(event.currentTarget);
    else if (!offer) return false;
    else if (key === 'Escape') close();
    else if ((key === 'Enter' || key === 'Tab') && !ctrlKey && !metaKey && !shiftKey) accept(offer, offer.active);
    else if (key === 'ArrowDown' || key === 'ArrowUp') {
      const active = (offer.active + (key === 'ArrowUp' ? offer.items.length - 1 : 1)) % offer.items.length;
      setOffer({ ...offer, active });
    } else {
      if (/^(Arrow|Home|End|Page|Enter)/.test(key)) close();
      return false;
    }
    return true;
  }

  const list = offer && (
    <CompletionList id={id} items={offer.items} active={offer.active} accept={(index) => accept(offer, index)} />
  );
  const open = offer && { 'aria-controls': id, 'aria-activedescendant': `${id}-${offer.active}` };
  return { attributes: { 'aria-autocomplete': 'list', ...open }, list, suggest, close, takes };
}
