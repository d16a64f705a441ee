import type { ReactNode } from 'react';
import { Icon } from '../controls.tsx';
import { useValues } from './insert-value.ts';
import { ValueTree } from './value-tree.tsx';

/** Stands below a step's form, which scrolls without it, so that any value can be dragged to any field. */
export function ValuesPanel({ boxId }: { boxId: string }): ReactNode {
  const open = useValues((state) => state.open);
  return (
    <section className="values" data-open={open}>
      <h3>
        <button
          type="button"
          title="Ctrl+I in a field picks a value by keyboard"
          aria-expanded={open}
          onClick={() => useValues.setState({ open: !open })}
        >
          <Icon name={open ? 'chevron-down' : 'chevron-right'} />
          Values
        </button>
        {open && <small>Click or drag one into a field</small>}
      </h3>
      {open && <ValueTree boxId={boxId} />}
    </section>
  );
}
