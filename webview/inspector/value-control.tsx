import type { ReactNode } from 'react';
import { parseBoolean } from '../../src/language/inputs.ts';
import { asText, type Json } from '../../src/model/json.ts';
import { wordsOf } from '../../src/model/steps/fields.ts';
import { useEditing } from '../graph/editing-state.ts';
import { DraftInput, type Labelling } from './draft-input.tsx';
import { textOf, valueOf } from './field-text.ts';
import type { FieldProps } from './form-context.ts';

type ValueProps = Omit<FieldProps, 'label'> & Labelling & { placeholder?: string };

/** The one control that a single value takes. A default is shown, and never written. */
export function ValueControl({
  field,
  path,
  value,
  required,
  write,
  placeholder,
  ...labelling
}: ValueProps): ReactNode {
  const fallback = field.default as Json | undefined;
  const words = wordsOf(field);
  const text = textOf(value);

  if (field.type === 'boolean') {
    const checked = parseBoolean(asText(value ?? fallback ?? false)) ?? false;
    return (
      <input
        {...labelling}
        type="checkbox"
        checked={checked}
        onChange={() => void write(!checked === fallback ? undefined : !checked)}
      />
    );
  }
  if (words) {
    const current = text || textOf(fallback);
    const word = words.find((known) => known.toLowerCase() === current.toLowerCase()) ?? current;
    const options = new Set([...(required || fallback ? [] : ['']), ...words, word]);
    return (
      <select
        {...labelling}
        value={word}
        onChange={({ target }) => void write(target.value === (fallback ?? '') ? undefined : target.value)}
      >
        {[...options].map((option) => (
          <option key={option} value={option}>
            {option || 'Not set'}
          </option>
        ))}
      </select>
    );
  }
  const long = field.editor === 'prose' || field.editor === 'shell' || field.editor === 'javascript';
  const structured = field.editor === 'json' || field.type === 'object' || field.type === 'array';
  return (
    <DraftInput
      {...labelling}
      place={path}
      text={text}
      size={long && required ? 'roomy' : long || structured || text.includes('\n') ? 'lines' : 'line'}
      code={field.editor !== 'prose' && (long || structured || !!field.template)}
      templated={!!field.template}
      placeholder={placeholder ?? textOf(fallback)}
      // Only a new step takes the focus: selecting one on the canvas, or changing its type, must not.
      autoFocus={required && value === undefined && useEditing.getState().opening}
      commit={(typed) => write(valueOf(field, typed, value))}
    />
  );
}
