import type { ReactNode } from 'react';
import { useShallow } from 'zustand/react/shallow';
import { afterOf, stepsNamedBy } from '../../src/model/workflow/graph.ts';
import { Button } from '../controls.tsx';
import { edit } from '../document.ts';
import { useCanvas } from '../store.ts';
import { useBox, type FieldProps } from './form-context.ts';
import { Frame } from './notes.tsx';

/** The steps that this one waits for, with those that the order of the list or a template implies. */
export function AfterChips(props: FieldProps): ReactNode {
  const { fields, name, parent, list } = useBox();
  const siblings = useCanvas(
    useShallow(({ boxes }) =>
      [...boxes.values()].flatMap((box) => (box.list && box.parent === parent ? box.name : [])),
    ),
  );
  const after = afterOf(fields);
  const above = list && siblings[siblings.indexOf(name) - 1];
  const waits = after ?? (above ? [above] : []);
  const used = stepsNamedBy(fields).filter((id) => siblings.includes(id));
  const free = siblings.filter((id) => id !== name && !waits.includes(id) && !used.includes(id));

  function remove(id: string): void {
    document.activeElement?.closest('fieldset')?.querySelector('select')?.focus();
    void props.write(waits.filter((other) => other !== id));
  }

  return (
    <Frame {...props}>
      <ul className="chips">
        {[...new Set([...waits, ...used])].map((id) => (
          <li key={id} data-implied={!after?.includes(id)}>
            {id}
            {!after?.includes(id) && <small>{used.includes(id) ? 'in a template' : 'the step above'}</small>}
            {(after?.includes(id) || !used.includes(id)) && (
              <Button look="icon" icon="close" label={`Do not wait for ${id}`} onClick={() => remove(id)} />
            )}
          </li>
        ))}
        {waits.length + used.length === 0 && <li data-implied>Starts at once</li>}
      </ul>
      {list && (
        <select
          aria-label="Wait for a step"
          value=""
          onChange={({ target }) => void edit({ kind: 'connect', list, from: target.value, to: name })}
        >
          <option value="">Wait for a step…</option>
          {free.map((id, index) => (
            <option key={index}>{id}</option>
          ))}
        </select>
      )}
    </Frame>
  );
}
