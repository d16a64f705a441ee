import { useRef, useState, type RefObject } from 'react';
import { flushSync } from 'react-dom';
import { messageOf } from '../../src/model/errors.ts';
import type { JsonObject } from '../../src/model/json.ts';
import { faultsIn, readValues, type FormField, type Texts } from './values.ts';

/** A draft outlives its form, which may be remounted elsewhere. It may hold secrets, so it is only ever in memory. */
const drafts = new Map<string, Texts>();
const NONE: Texts = new Map();

export interface Form {
  fields: FormField[];
  texts: Texts;
  faults: Texts;
  /** An error that belongs to no single field. */
  error?: string;
  busy: boolean;
  change(name: string, text: string): void;
  /** Acts without reading the fields. */
  send(action: () => Promise<unknown>): Promise<void>;
  /** Acts on the fields' values, unless one is wrong. `asFields` reads them by other rules. */
  submit(action: (values: JsonObject) => Promise<unknown>, asFields?: FormField[]): Promise<void>;
}

export function useForm(fields: FormField[], within: RefObject<HTMLElement | null>, draftId?: string): Form {
  const [texts, setTexts] = useState((draftId && drafts.get(draftId)) || NONE);
  const [faults, setFaults] = useState(NONE);
  const [error, setError] = useState<string>();
  const [busy, setBusy] = useState(false);
  const sending = useRef(false);

  function blame(found: Texts): void {
    flushSync(() => setFaults(found));
    within.current?.querySelector<HTMLElement>('[aria-invalid="true"]')?.focus();
  }

  async function send(action: () => Promise<unknown>): Promise<void> {
    if (sending.current) return;
    setBusy((sending.current = true));
    setError(undefined);
    try {
      await action();
      if (draftId) drafts.delete(draftId);
    } catch (refusal) {
      const found = faultsIn(messageOf(refusal), fields);
      blame(found);
      if (found.size === 0) setError(messageOf(refusal));
    }
    setBusy((sending.current = false));
  }

  return {
    ...{ fields, texts, faults, error, busy, send },
    change(name, text) {
      const next = new Map(texts).set(name, text);
      if (draftId) drafts.set(draftId, next);
      setTexts(next);
      setFaults(new Map([...faults].filter(([other]) => other !== name)));
    },
    async submit(action, asFields = fields) {
      const read = readValues(asFields, texts);
      blame(read.faults);
      if (read.faults.size === 0) await send(() => action(read.values));
    },
  };
}
