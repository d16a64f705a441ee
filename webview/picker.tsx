import { useEffect, useState, type KeyboardEvent, type PointerEvent, type ReactNode } from 'react';
import type { Asking, Choice } from './graph/editing-state.ts';

const LISTED = 100;
const MENU = { width: 240, row: 26, line: 9, rest: 56 };

interface PickerProps extends Asking {
  /** The search box's accessible name, if it differs from the prompt. */
  searchLabel?: string;
  hint?: string;
  /** Hidden, but still holding the focus. */
  aside?: boolean;
  onGrab?: (choice: Choice, event: PointerEvent) => void;
  close: () => void;
}

/** An exact name comes first, then names that hold the query, then details that do. */
function matching(choices: Choice[], query: string): Choice[] {
  const wanted = query.trim().toLowerCase();
  const tests: ((choice: Choice) => boolean | undefined)[] = [
    ({ label }) => label.toLowerCase() === wanted,
    ({ id, label }) => `${id} ${label}`.toLowerCase().includes(wanted),
    ({ detail }) => detail?.toLowerCase().includes(wanted),
  ];
  return [...new Set(tests.flatMap((test) => choices.filter(test)))].slice(0, LISTED);
}

/** A searchable list. It gives the focus back to where it came from. */
export function Picker({ prompt, choices, at, searchLabel, hint, aside, onGrab, close }: PickerProps): ReactNode {
  const [query, setQuery] = useState('');
  const [active, setActive] = useState(0);
  const [opener] = useState(document.activeElement as HTMLElement | null);
  const shown = matching(choices, query);
  const current = shown[active];
  useEffect(() => void document.getElementById(`choice-${active}`)?.scrollIntoView({ block: 'nearest' }), [active]);

  function finish(choice?: Choice): void {
    opener?.focus({ preventScroll: true });
    close();
    choice?.take();
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.nativeEvent.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: shown.length - 1 }[event.key];
    if (step !== undefined && current) setActive((active + step) % shown.length);
    else if (event.key === 'Enter' && current) finish(current);
    else if (event.key === 'Escape') finish();
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  const height = choices.reduce((sum, { heads }) => sum + MENU.row + (heads ? MENU.line : 0), MENU.rest);
  const style = at && {
    width: MENU.width,
    left: Math.max(0, Math.min(at.x, innerWidth - MENU.width)),
    top: Math.max(0, Math.min(at.y, innerHeight - height)),
  };
  return (
    <div
      className={at ? 'palette at-pointer' : 'palette'}
      style={style}
      data-aside={aside}
      role="dialog"
      aria-label={prompt}
    >
      <input
        autoFocus
        type="text"
        role="combobox"
        aria-label={searchLabel ?? prompt}
        aria-expanded
        aria-controls="choices"
        aria-activedescendant={current && `choice-${active}`}
        placeholder={prompt}
        value={query}
        onChange={(event) => {
          setQuery(event.target.value);
          setActive(0);
        }}
        onKeyDown={onKeyDown}
        onBlur={close}
      />
      <ul id="choices" role="listbox" aria-label={prompt} onMouseDown={(event) => event.preventDefault()}>
        {shown.map((choice, index) => (
          <li
            key={choice.id}
            id={`choice-${index}`}
            role="option"
            aria-description={choice.detail}
            aria-selected={choice === current}
            data-heads={choice.heads && index > 0 && !query}
            onPointerDown={(event) => onGrab?.(choice, event)}
            onClick={() => finish(choice)}
          >
            {choice.icon}
            {choice.icon ? <strong>{choice.label}</strong> : choice.label}
            <span className="card-line" aria-hidden>
              {choice.detail}
            </span>
            {choice.keys && <kbd>{choice.keys}</kbd>}
          </li>
        ))}
      </ul>
      {(!current || hint) && <p className="muted">{current ? hint : 'Nothing matches.'}</p>}
    </div>
  );
}
