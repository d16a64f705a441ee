import { useId, type ReactNode } from 'react';
import { isError } from '../../src/model/errors.ts';
import { asText, isObject, member, type Json, type Path } from '../../src/model/json.ts';
import { requiredIn, type Field } from '../../src/model/steps/fields.ts';
import { AfterChips } from './after-chips.tsx';
import { More } from './cards.tsx';
import { EditButton } from './edit-controls.tsx';
import { titleOf } from './field-text.ts';
import { setAt, useFaults, type FieldProps } from './form-context.ts';
import { ItemsForm } from './items-form.tsx';
import { EntryCards, type EntryProps } from './list-forms.tsx';
import { Faults, Frame, Help } from './notes.tsx';
import { PromptFile } from './prompt-file.tsx';
import { ListRows, MapRows } from './rows.tsx';
import { AnswerForm, SchemaForm } from './schema-form.tsx';
import { ValueControl } from './value-control.tsx';

/** What `FieldRow` needs for one member of a map. */
export function memberProps(schema: Field, path: Path, value: Json | undefined, name: string): FieldProps {
  return {
    field: (schema.properties as Record<string, Field>)[name]!,
    path: [...path, name],
    value: member(value, name),
    label: titleOf(name),
    required: value !== undefined && requiredIn(schema, value).includes(name),
    change: setAt([...path, name]),
  };
}

/** The keys that the schema does not know. They stay in the file until they are removed here. */
export function OtherKeys({ field, path, value }: Pick<FieldProps, 'field' | 'path' | 'value'>): ReactNode {
  const others = Object.entries(isObject(value) ? value : {}).filter(([name]) => !member(field.properties, name));
  return others.map(([name, held]) => <OtherKey key={name} path={[...path, name]} value={held} />);
}

function OtherKey({ path, value }: { path: Path; value: Json }): ReactNode {
  return (
    <div className="field">
      <div className="row">
        <pre className="summary">{`${path.at(-1)}: ${asText(value)}`}</pre>
        <EditButton look="icon" icon="trash" label={`Remove ${path.at(-1)}`} intent={() => setAt(path)(undefined)} />
      </div>
      <Faults problems={useFaults(path)} />
    </div>
  );
}

function Group(props: FieldProps): ReactNode {
  const { field, path, value, change } = props;
  const names = Object.keys(field.properties as object);
  const held = Object.keys(isObject(value) ? value : {});
  return (
    <Frame {...props} except={[...names, ...held]}>
      <div className="group columns">
        {names.map((name) => {
          const inner = memberProps(field, path, value, name);
          const isLast = held.every((key) => key === name);
          return (
            <FieldRow
              key={name}
              {...inner}
              required={false}
              change={(next) => (next === undefined && isLast ? change : inner.change)(next)}
            />
          );
        })}
        <OtherKeys {...props} />
      </div>
    </Frame>
  );
}

/** How many of an entry's fields are always in view, besides its name. */
const LEADING_FIELDS = 2;

function EntryFields({ field, path, value, nameKey }: EntryProps): ReactNode {
  const names = Object.keys(field.properties as object).filter((name) => name !== nameKey);
  const rare = names.slice(LEADING_FIELDS);
  function row(name: string): ReactNode {
    const props = memberProps(field, path, value, name);
    // The list's templates are filled in in every text inside it.
    const template = props.field.type === 'string' ? field.template : undefined;
    return <FieldRow key={name} {...props} field={{ ...props.field, template }} />;
  }
  const others = Object.keys(isObject(value) ? value : {}).filter((name) => name !== nameKey);
  return (
    <>
      <Faults problems={useFaults(path, [...names, ...others])} />
      {names.slice(0, LEADING_FIELDS).map(row)}
      {rare.length > 0 && (
        <More label="More" used={rare.some((name) => others.includes(name))}>
          {rare.map(row)}
        </More>
      )}
      <OtherKeys field={field} path={path} value={value} />
    </>
  );
}

function Single({ label, ...props }: FieldProps): ReactNode {
  const { field, path, required } = props;
  const id = useId();
  // The message for a missing field repeats its help, which stands right below.
  const faults = useFaults(path).map((fault) =>
    fault.code === 'missing-key' && props.value === undefined ? { ...fault, message: 'This is required.' } : fault,
  );
  return (
    <div className={field.type === 'boolean' ? 'field switch' : 'field'} data-field={path.at(-1)}>
      <label htmlFor={id}>{label}</label>
      <ValueControl
        {...props}
        id={id}
        aria-describedby={`${id}-notes`}
        aria-invalid={faults.some(isError)}
        aria-required={required}
      />
      <div id={`${id}-notes`} className="notes">
        <Faults problems={faults} />
        <Help text={field.description} />
      </div>
      {field.editor === 'prompt-file' && typeof props.value === 'string' && <PromptFile name={props.value} />}
    </div>
  );
}

/** The controls for one field, chosen by its schema alone. */
export function FieldRow(props: FieldProps): ReactNode {
  const { field, value } = props;
  if (field.editor === 'step-ids') return <AfterChips {...props} />;
  if (field.editor === 'answer') return <AnswerForm {...props} />;
  if (field.form === 'schema') return <SchemaForm {...props} />;
  if (field.form === 'list') return <ItemsForm {...props} />;
  if ((field.items as Field | undefined)?.properties) return <EntryCards {...props} Fields={EntryFields} />;
  if (field.type === 'array') return <ListRows {...props} />;
  // A value that is not a map gets a single control, since rows would hide it.
  if (value !== undefined && value !== null && !isObject(value)) return <Single {...props} />;
  if (field.properties) return <Group {...props} />;
  return field.patternProperties ? <MapRows {...props} /> : <Single {...props} />;
}
