import { useId, type KeyboardEvent, type ReactNode } from 'react';
import { asText } from '../../src/model/json.ts';
import { isRequired, type ValueType } from '../../src/model/workflow/workflow.ts';
import type { Form } from './use-form.ts';
import { isCheckbox, textOf, type FormField } from './values.ts';
import './forms.css';

const HINTS: Partial<Record<ValueType, string>> = {
  number: 'A number',
  integer: 'A whole number',
  array: '["a", "b"]',
  object: '{"a": 1}',
};

function Control({ field, form, id }: { field: FormField; form: Form; id: string }): ReactNode {
  const { name, input, secret } = field;
  const text = textOf(field, form.texts);
  const shared = { id, 'aria-invalid': form.faults.has(name), 'aria-describedby': `${id}-notes` };
  if (isCheckbox(field))
    return (
      <input
        {...shared}
        type="checkbox"
        checked={text === 'true'}
        onChange={({ target }) => form.change(name, String(target.checked))}
      />
    );
  const typed = {
    ...shared,
    'aria-required': isRequired(input),
    value: text,
    onChange: ({ target }: { target: { value: string } }) => form.change(name, target.value),
  };
  const options = (input.enum ?? (input.type === 'boolean' ? [true, false] : undefined))?.map(asText);
  if (options)
    return (
      <select {...typed}>
        {input.default === undefined && !options.includes('') && (
          <option value="">{input.optional ? 'Leave out' : 'Choose…'}</option>
        )}
        {options.map((option, index) => (
          <option key={index} value={option}>
            {option}
          </option>
        ))}
      </select>
    );
  if (secret) return <input {...typed} type="password" autoComplete="off" />;
  const code = input.type === 'array' || input.type === 'object' || input.from !== undefined;
  const placeholder = input.type && HINTS[input.type];
  return (
    <textarea {...typed} rows={1} className={code ? 'code' : undefined} spellCheck={false} placeholder={placeholder} />
  );
}

function Entry({ field, form }: { field: FormField; form: Form }): ReactNode {
  const id = useId();
  const { name, input, note } = field;
  const fault = form.faults.get(name);
  return (
    <div className="entry" data-checkbox={isCheckbox(field) || undefined}>
      <div className="entry-name">
        <label htmlFor={id}>{name}</label>
        {input.optional && !isCheckbox(field) && <span className="muted"> (optional)</span>}
      </div>
      <Control field={field} form={form} id={id} />
      <div className="entry-notes" id={`${id}-notes`}>
        {fault && <div className="refusal">{fault}</div>}
        {note && <div>{note}</div>}
        {input.description && <div className="muted">{input.description}</div>}
      </div>
    </div>
  );
}

/** Enter in any field submits, and Shift+Enter starts a new line. */
export function Fields({ form, submit }: { form: Form; submit: () => void }): ReactNode {
  function submitOnEnter(event: KeyboardEvent): void {
    if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    if (!event.repeat) submit();
  }
  return (
    <div className="entries nokey" onKeyDown={submitOnEnter}>
      {form.fields.map((field) => (
        <Entry key={field.name} field={field} form={form} />
      ))}
    </div>
  );
}

export function Refusal({ message }: { message?: string }): ReactNode {
  return (
    message && (
      <div className="refusal" role="alert">
        {message}
      </div>
    )
  );
}
