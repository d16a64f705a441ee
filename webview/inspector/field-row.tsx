import { useId, useState, type ReactNode } from 'react';
import { messageOf, type Problem } from '../../src/model/errors.ts';
import { wordsOf, type Field } from '../../src/model/fields.ts';
import { asText, isObject, member, type Json, type Path } from '../../src/model/json.ts';
import { edit } from '../document.ts';
import { DraftInput } from './draft-input.tsx';
import { isLines, textOf, titleOf, valueOf } from './field-text.ts';

export interface FieldProps {
  field: Field;
  path: Path;
  value: Json | undefined;
  required?: boolean;
  problems: Problem[];
  /** Stands in for writing the value at `path`. */
  write?: (value: Json | undefined) => Promise<boolean>;
}

/** Descriptions mark code with backticks. */
function Help({ id, text = '' }: { id?: string; text?: string }): ReactNode {
  return (
    <p id={id} className="help">
      {text.split('`').map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}
    </p>
  );
}

export function Faults({ messages }: { messages: string[] }): ReactNode {
  return messages.map((message, index) => (
    <p key={index} className="fault">
      {message}
    </p>
  ));
}

function Group({ field, path, value, problems }: FieldProps): ReactNode {
  const lastOne = (name: string): boolean => !isObject(value) || Object.keys(value).every((key) => key === name);
  return (
    <fieldset className="group">
      <legend>{titleOf(String(path.at(-1)))}</legend>
      <Faults messages={problems.map(({ message }) => message)} />
      {Object.entries(field.properties as Record<string, Field>).map(([name, inner]) => (
        <FieldRow
          key={name}
          field={inner}
          path={[...path, name]}
          value={member(value, name)}
          problems={[]}
          write={(next) =>
            edit({ kind: 'setField', path: next === undefined && lastOne(name) ? path : [...path, name], value: next })
          }
        />
      ))}
    </fieldset>
  );
}

/** The control for one field, chosen by its schema. */
export function FieldRow(props: FieldProps): ReactNode {
  const { field, path, value, required, problems } = props;
  const id = useId();
  const [refusal, setRefusal] = useState<string>();
  if (field.properties) return <Group {...props} />;

  const write = props.write ?? ((next) => edit({ kind: 'setField', path, value: next }));
  const faults = refusal ? [refusal] : problems.map(({ message }) => message);
  const shared = { id, 'aria-describedby': `${id}-help`, 'aria-invalid': faults.length > 0 };
  const fallback = field.default as Json | undefined;
  const words = wordsOf(field);
  const text = textOf(field, value);

  async function commit(typed: string): Promise<boolean> {
    try {
      const next = valueOf(field, typed, value);
      setRefusal(undefined);
      return await write(next);
    } catch (error) {
      setRefusal(messageOf(error));
      return false;
    }
  }

  function control(): ReactNode {
    if (field.type === 'boolean') {
      const checked = asText(value ?? fallback ?? false).toLowerCase() === 'true';
      return (
        <input
          {...shared}
          type="checkbox"
          checked={checked}
          onChange={() => void write(!checked === fallback ? undefined : !checked)}
        />
      );
    }
    if (words) {
      const current = text || asText(fallback ?? '');
      const word = words.find((known) => known.toLowerCase() === current.toLowerCase());
      return (
        <select {...shared} value={word ?? current} onChange={(event) => void write(event.target.value)}>
          {(word ? words : [current, ...words]).map((option) => (
            <option key={option}>{option}</option>
          ))}
        </select>
      );
    }
    const roomy = field.editor === 'prose' || field.editor === 'shell' || field.editor === 'javascript';
    const structured = field.editor === 'json' || field.type === 'object' || isLines(field);
    const hint = isLines(field) ? 'One on each line' : field.type === 'object' ? '{ "name": "value" }' : '';
    return (
      <DraftInput
        {...shared}
        className={[
          roomy && required && 'roomy',
          field.editor !== 'prose' && (roomy || structured || field.template) && 'code',
        ]
          .filter(Boolean)
          .join(' ')}
        placeholder={fallback === undefined ? hint : asText(fallback)}
        autoFocus={required && value === undefined}
        multiline={roomy || structured || text.includes('\n')}
        text={text}
        commit={commit}
      />
    );
  }

  return (
    <div className={field.type === 'boolean' ? 'field switch' : 'field'}>
      <label htmlFor={id}>{titleOf(String(path.at(-1)))}</label>
      {control()}
      <Faults messages={faults} />
      <Help id={`${id}-help`} text={field.description} />
    </div>
  );
}
