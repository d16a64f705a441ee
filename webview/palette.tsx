import { useEffect, useState, type KeyboardEvent, type ReactNode } from 'react';
import { stepRecords, stepTypes } from '../src/model/steps.ts';
import { Tile } from './controls.tsx';
import { addStep } from './graph/gestures.ts';
import { useCanvas, type Place } from './store.ts';

const close = (): void => useCanvas.setState({ adding: undefined });

function promptFor({ on, after, container }: Place): string {
  if (on) return `Add a step between ${on.from} and ${on.to}`;
  if (after) return `Add a step after ${after.join(', ')}`;
  return container ? `Add a step inside ${container}` : 'Add a step at the end';
}

/** The searchable list of step types. */
export function Palette({ place }: { place: Place }): ReactNode {
  const [query, setQuery] = useState('');
  const [active, setActive] = useState(0);
  const [opener] = useState(document.activeElement);
  const matches = (text: string): boolean => text.toLowerCase().includes(query.trim().toLowerCase());
  const named = stepTypes.filter((type) => matches(`${type} ${stepRecords[type].label}`));
  const types = [...new Set([...named, ...stepTypes.filter((type) => matches(stepRecords[type].description))])];
  const current = types[active];
  useEffect(() => void document.getElementById(`type-${current}`)?.scrollIntoView({ block: 'nearest' }), [current]);

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: types.length - 1 }[event.key];
    if (step !== undefined && current) setActive((active + step) % types.length);
    else if (event.key === 'Enter' && current) void addStep(current, place);
    else if (event.key === 'Escape') {
      if (opener instanceof HTMLElement) opener.focus();
      close();
    } else return;
    event.preventDefault();
  }

  return (
    <div className="palette" role="dialog" aria-label={promptFor(place)}>
      <input
        autoFocus
        type="text"
        role="combobox"
        aria-label="Search step types"
        aria-expanded
        aria-controls="step-types"
        aria-activedescendant={current && `type-${current}`}
        placeholder={promptFor(place)}
        value={query}
        onChange={(event) => {
          setQuery(event.target.value);
          setActive(0);
        }}
        onKeyDown={onKeyDown}
        onBlur={close}
      />
      <ul id="step-types" role="listbox" aria-label="Step types" onMouseDown={(event) => event.preventDefault()}>
        {types.map((type) => {
          const { label, description, icon, colour } = stepRecords[type];
          return (
            <li
              key={type}
              id={`type-${type}`}
              role="option"
              aria-label={label}
              aria-selected={type === current}
              onClick={() => void addStep(type, place)}
            >
              <Tile icon={icon} colour={colour} />
              <strong>{label}</strong>
              <span className="card-line">{description}</span>
            </li>
          );
        })}
      </ul>
      {!current && <p className="muted">No type of step matches.</p>}
    </div>
  );
}
