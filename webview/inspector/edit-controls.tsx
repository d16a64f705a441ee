import { useRef, useState, type ComponentProps, type ReactNode } from 'react';
import type { Intent } from '../../src/language/edit/intent.ts';
import { Button } from '../controls.tsx';
import type { Labelling } from './draft-input.tsx';
import { useEdit } from './form-context.ts';

interface Choosing<Value> extends Labelling {
  value: Value;
  change: (value: Value) => Intent;
}

/** The latest choice shows until the file has it, or has refused it. */
function useChoice<Value>(value: Value, change: (value: Value) => Intent): [Value, (value: Value) => void] {
  const [pending, setPending] = useState<Value>();
  const choices = useRef(0);
  const make = useEdit(change);
  function choose(next: Value): void {
    const choice = ++choices.current;
    setPending(next);
    void make(next).then(() => choice === choices.current && setPending(undefined));
  }
  return [pending ?? value, choose];
}

export function Checkbox({ value, change, ...labelling }: Choosing<boolean>): ReactNode {
  const [checked, choose] = useChoice(value, change);
  return <input {...labelling} type="checkbox" checked={checked} onChange={({ target }) => choose(target.checked)} />;
}

export function Select({ value, change, ...rest }: Choosing<string> & { children: ReactNode }): ReactNode {
  const [chosen, choose] = useChoice(value, change);
  return <select {...rest} value={chosen} onChange={({ target }) => choose(target.value)} />;
}

type EditButtonProps = Omit<ComponentProps<typeof Button>, 'onClick'> & { intent: () => Intent; onClick?: () => void };

export function EditButton({ intent, onClick, ...button }: EditButtonProps): ReactNode {
  const make = useEdit(intent);
  return (
    <Button
      {...button}
      onClick={() => {
        onClick?.();
        void make();
      }}
    />
  );
}
