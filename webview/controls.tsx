import { useState, type KeyboardEvent, type ReactNode } from 'react';
import type { StepRecord } from '../src/model/steps/record.ts';
import { READING_MS } from '../src/views/reading-time.ts';

export function Icon({ name, label }: { name: string; label?: string }): ReactNode {
  const meaning = label ? { role: 'img', 'aria-label': label, title: label } : { 'aria-hidden': true };
  return <i className={`codicon codicon-${name}`} {...meaning} />;
}

export function Tile({ icon = 'question', colour = 'grey' }: Partial<Pick<StepRecord, 'icon' | 'colour'>>): ReactNode {
  return (
    <span className="tile" data-colour={colour}>
      <Icon name={icon} />
    </span>
  );
}

/** A held Enter repeats into whatever its first press brought up. For `onKeyDownCapture`. */
export function ignoreHeldEnter(event: KeyboardEvent): void {
  if (event.key !== 'Enter' || !event.repeat || event.shiftKey) return;
  event.preventDefault();
  event.stopPropagation();
}

interface ButtonProps {
  label: string;
  icon?: string;
  /** An `icon` button shows its label only as a tooltip. */
  look?: 'primary' | 'secondary' | 'icon';
  disabled?: boolean;
  title?: string;
  /** A double click or a held key counts as one, and so does any click until what `onClick` gives has settled. */
  once?: boolean;
  /** It takes no click for the moment, but keeps the focus. */
  resting?: boolean;
  onClick: () => unknown;
}

export function Button(props: ButtonProps): ReactNode {
  const { label, icon, look = 'secondary', title, onClick, disabled, once } = props;
  const [clicked, setClicked] = useState(false);
  const resting = clicked || props.resting;
  function clickOnce(): void {
    setClicked(true);
    const pause = new Promise((resolve) => setTimeout(resolve, READING_MS));
    void Promise.allSettled([onClick(), pause]).then(() => setClicked(false));
  }
  return (
    <button
      type="button"
      className={`button ${look} nodrag nopan`}
      aria-label={label}
      title={title ?? (look === 'icon' ? label : undefined)}
      disabled={disabled}
      aria-disabled={resting ? true : undefined}
      onKeyDownCapture={once ? ignoreHeldEnter : undefined}
      onClick={(event) => {
        event.stopPropagation();
        if (resting) return;
        if (!once) onClick();
        else if (event.detail < 2) clickOnce();
      }}
    >
      {icon && <Icon name={icon} />}
      {look !== 'icon' && <span>{label}</span>}
    </button>
  );
}
