import type { ReactNode } from 'react';
import type { StepRecord } from '../src/model/steps/record.ts';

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

interface ButtonProps {
  label: string;
  icon?: string;
  /** An `icon` button shows its label only as a tooltip. */
  look?: 'primary' | 'secondary' | 'icon';
  disabled?: boolean;
  title?: string;
  /** A double click counts as one. */
  once?: boolean;
  onClick: () => void;
}

export function Button({ label, icon, look = 'secondary', title, onClick, disabled, once }: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      className={`button ${look} nodrag nopan`}
      aria-label={label}
      title={title ?? (look === 'icon' ? label : undefined)}
      disabled={disabled}
      onClick={(event) => {
        event.stopPropagation();
        if (!once || event.detail < 2) onClick();
      }}
    >
      {icon && <Icon name={icon} />}
      {look !== 'icon' && <span>{label}</span>}
    </button>
  );
}
