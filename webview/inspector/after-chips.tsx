import type { ReactNode } from 'react';
import { useShallow } from 'zustand/react/shallow';
import { afterOf, stepsNamedBy } from '../../src/model/workflow/graph.ts';
import { useCanvas } from '../store.ts';
import { EditButton, Select } from './edit-controls.tsx';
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

  return (
    <Frame {...props}>
      <ul className="chips">
        {[...new Set([...waits, ...used])].map((id) => (
          <li key={id} data-implied={!after?.includes(id)}>
            {id}
            {!after?.includes(id) && <small>{used.includes(id) ? 'in a template' : 'the step above'}</small>}
            {(after?.includes(id) || !used.includes(id)) && (
              <EditButton
                look="icon"
                icon="close"
                label={`Do not wait for ${id}`}
                intent={() => props.change(waits.filter((other) => other !== id))}
              />
            )}
          </li>
        ))}
        {waits.length + used.length === 0 && <li data-implied>Starts at once</li>}
      </ul>
      {list && (
        <Select aria-label="Wait for a step" value="" change={(from) => ({ kind: 'connect', list, from, to: name })}>
          <option value="">Wait for a step…</option>
          {free.map((id, index) => (
            <option key={index}>{id}</option>
          ))}
        </Select>
      )}
    </Frame>
  );
}
