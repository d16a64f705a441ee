import type { ReactNode } from 'react';
import { parseBoolean } from '../../src/language/inputs.ts';
import { asText, member, type Json } from '../../src/model/json.ts';
import { wordsOf } from '../../src/model/steps/fields.ts';
import { useEditing } from '../graph/editing-state.ts';
import { DraftInput, type Labelling } from './draft-input.tsx';
import { Checkbox, Select } from './edit-controls.tsx';
import { textIn, textOf, valueOf } from './field-text.ts';
import type { FieldProps } from './form-context.ts';

type ValueProps = Omit<FieldProps, 'label'> & Labelling & { placeholder?: string };

/** The one control that a single value takes. A default is shown, and never written. */
export function ValueControl({
  field,
  path,
  value,
  required,
  change,
  titles,
  isName,
  placeholder,
  ...labelling
}: ValueProps): ReactNode {
  const fallback = field.default as Json | undefined;
  const words = wordsOf(field);
  const text = textIn(field, value);

  if (field.type === 'boolean') {
    const checked = parseBoolean(asText(value ?? fallback ?? false)) ?? false;
    return <Checkbox {...labelling} value={checked} change={(next) => change(next === fallback ? undefined : next)} />;
  }
  if (words) {
    const current = text || textOf(fallback);
    const word = words.find((known) => known.toLowerCase() === current.toLowerCase()) ?? current;
    const options = new Set([...(required || fallback ? [] : ['']), ...words, word]);
    return (
      <Select {...labelling} value={word} change={(next) => change(next === (fallback ?? '') ? undefined : next)}>
        {[...options].map((option) => (
          <option key={option} value={option}>
            {asText(member(titles, option) ?? option) || 'Not set'}
          </option>
        ))}
      </Select>
    );
  }
  const long = field.editor === 'prose' || field.editor === 'shell' || field.editor === 'javascript';
  const structured = field.editor === 'json' || field.type === 'object' || field.type === 'array';
  return (
    <DraftInput
      {...labelling}
      place={path}
      text={text}
      size={long && required ? 'roomy' : long || structured ? 'lines' : 'line'}
      code={field.editor !== 'prose' && (long || structured || !!field.template)}
      field={field}
      placeholder={placeholder ?? textOf(fallback)}
      // Only a new step takes the focus: selecting one on the canvas, or changing its type, must not.
      autoFocus={required && value === undefined && useEditing.getState().opening}
      isName={isName}
      change={(typed) => change(valueOf(field, typed, value))}
    />
  );
}
