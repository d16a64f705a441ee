import { Type } from '@sinclair/typebox';
import { useState, type ReactNode } from 'react';
import { isObject, member, type Json } from '../../src/model/json.ts';
import type { Field } from '../../src/model/steps/fields.ts';
import { useEdit, type FieldProps } from './form-context.ts';
import { Frame } from './notes.tsx';
import { ValueControl } from './value-control.tsx';

const SIGNS = {
  url: { title: 'A URL answers', label: 'URL', placeholder: 'http://localhost:3000' },
  port: { title: 'A port opens', label: 'Port', placeholder: '3000' },
  log: { title: 'It prints a line', label: 'Pattern', placeholder: 'Listening on' },
};

type Sign = keyof typeof SIGNS;

const signOf = (value: Json): Sign => (!isObject(value) ? 'url' : 'log' in value ? 'log' : 'port');

/** How a service tells that it is ready: a choice of the sign, and one box for it. */
export function ReadyForm(props: FieldProps): ReactNode {
  const { field, path, value, label, change } = props;
  const [chosen, choose] = useState(signOf(value ?? ''));
  const clear = useEdit(() => change(undefined));
  const sign = value === undefined ? chosen : signOf(value);
  const members = (field.anyOf as Field[])[1]!.properties as Record<string, Field>;
  return (
    <Frame {...props}>
      <div className="columns">
        <select
          aria-label={`${label} when`}
          value={sign}
          onChange={({ target }) => {
            choose(target.value as Sign);
            if (value !== undefined) void clear();
          }}
        >
          {Object.entries(SIGNS).map(([name, { title }]) => (
            <option key={name} value={name}>
              {title}
            </option>
          ))}
        </select>
        <ValueControl
          key={sign}
          aria-label={`${label}: ${SIGNS[sign].label}`}
          placeholder={SIGNS[sign].placeholder}
          field={members[sign] ?? Type.String({ template: field.template })}
          path={sign === 'url' ? path : [...path, sign]}
          value={sign === 'url' ? value : member(value, sign)}
          change={(next) => {
            choose(sign);
            return change(sign === 'url' || next === undefined ? next : { [sign]: next });
          }}
        />
      </div>
    </Frame>
  );
}
