import { useState, type ReactNode } from 'react';
import type { Intent } from '../../src/language/edit/intent.ts';
import type { Path } from '../../src/model/json.ts';
import { Button } from '../controls.tsx';
import { DraftInput } from './draft-input.tsx';
import { EditButton } from './edit-controls.tsx';
import { useEdit } from './form-context.ts';
import { useRows } from './use-rows.ts';

/** One entry of a list or a map. A new one is shown before the file has it, and then has the index that it will get. */
export interface Card {
  name: string;
  index: number;
}

interface CardsProps {
  names: string[];
  /** What an entry is called, such as `phase`. */
  noun: string;
  placeOf: (card: Card) => Path;
  add: (name: string) => Intent;
  rename: (card: Card, to: string) => Intent;
  remove: (card: Card) => Intent;
  /** What stands beside a card's name. */
  beside: (card: Card) => ReactNode;
  children: (card: Card) => ReactNode;
}

/** Entries that have names of their own, each with a small form. */
export function Cards({ names, noun, placeOf, add, rename, remove, beside, children }: CardsProps): ReactNode {
  const rows = useRows(names);
  const write = useEdit(add);

  /** The card is there at once, so that it gets the very next key. */
  async function addCard(): Promise<void> {
    let name = noun;
    for (let count = 2; rows.rows.some((row) => row.name === name); count++) name = `${noun}${count}`;
    const { key } = rows.add(name);
    if (!(await write(name))) rows.remove(key);
  }

  function renamed(card: Card, typed: string): Intent {
    const to = typed.trim();
    if (to === '') throw new Error('It needs a name.');
    if (to !== card.name && names.includes(to)) throw new Error(`"${to}" is there already.`);
    return rename(card, to);
  }

  return (
    <div className="cards">
      {rows.rows.map(({ key, name = '', index }, position) => {
        const card = { name, index: index ?? position };
        return (
          <div key={key} className="group" role="group" aria-label={`${noun} ${name}`}>
            <div className="row">
              <EditButton look="icon" icon="trash" label={`Remove ${noun} ${name}`} intent={() => remove(card)} />
              <DraftInput
                aria-label={`Name of the ${noun}`}
                autoFocus={index === undefined}
                code
                isName
                place={placeOf(card)}
                text={name}
                change={(typed) => renamed(card, typed)}
              />
              {beside(card)}
            </div>
            {children(card)}
          </div>
        );
      })}
      <Button icon="add" label={`Add a ${noun}`} onClick={() => void addCard()} />
    </div>
  );
}

/** The rarer fields of a card. They start in view only if one of them is `used`. */
export function More({ label, used, children }: { label: string; used: boolean; children: ReactNode }): ReactNode {
  const [startsOpen] = useState(used);
  return (
    <details className="more" open={startsOpen}>
      <summary>{label}</summary>
      <div>{children}</div>
    </details>
  );
}
