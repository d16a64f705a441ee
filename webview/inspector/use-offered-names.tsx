import { useEffect, useId, useState, type KeyboardEvent } from 'react';
import { offeredFor } from '../../src/language/assist/offered-names.ts';
import type { AgentOffer } from '../../src/model/steps/agent-catalog.ts';
import { host } from '../host.ts';
import { useBox } from './form-context.ts';
import { CompletionList, type Completions } from './use-completions.tsx';

/**
 * The list of what OpenCode has for a field, such as its models. Any other text is as good, so nothing in the list is
 * chosen until an arrow key or a click says so.
 */
export function useOfferedNames(name: string, take: (name: string) => void): Completions {
  const id = useId();
  const { fields } = useBox();
  const [offer, setOffer] = useState<AgentOffer>();
  const [open, setOpen] = useState<{ typed: string; active: number }>();
  const close = (): void => setOpen(undefined);
  const isOpen = open !== undefined;
  useEffect(() => {
    if (isOpen) host.agentOffer().then(setOffer, () => undefined);
  }, [isOpen]);

  const items = open
    ? offeredFor(offer, name, fields).filter(({ label }) => label.toLowerCase().includes(open.typed))
    : [];

  function suggest(input: HTMLTextAreaElement, all = false): void {
    setOpen({ typed: all ? '' : input.value.trim().toLowerCase(), active: -1 });
  }

  function accept(index: number): void {
    take(items[index]!.label);
    close();
  }

  function takes({ key, ctrlKey, currentTarget }: KeyboardEvent<HTMLTextAreaElement>): boolean {
    if (!open && (key === 'ArrowDown' || (ctrlKey && key === ' '))) suggest(currentTarget, true);
    else if (!open || items.length === 0) return false;
    else if (key === 'Escape') close();
    else if (key === 'Enter' && items[open.active]) accept(open.active);
    else if (key === 'ArrowDown' || key === 'ArrowUp') {
      const active = (key === 'ArrowUp' ? Math.max(open.active, 0) + items.length - 1 : open.active + 1) % items.length;
      setOpen({ ...open, active });
    } else {
      if (key === 'Enter') close();
      return false;
    }
    return true;
  }

  const shown = items.length > 0 && open;
  const list = shown && <CompletionList id={id} items={items} active={shown.active} accept={accept} />;
  const state = shown && {
    'aria-controls': id,
    'aria-activedescendant': shown.active < 0 ? undefined : `${id}-${shown.active}`,
  };
  return { attributes: { 'aria-autocomplete': 'list', ...state }, list, suggest, close, takes };
}
