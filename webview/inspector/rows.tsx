import { useState, type ReactNode } from 'react';
import { isError } from '../../src/model/errors.ts';
import { isObject, type Json } from '../../src/model/json.ts';
import { oneOf, type Field } from '../../src/model/steps/fields.ts';
import { isJsonSchema } from '../../src/model/workflow/answer-schema.ts';
import { valueTypes } from '../../src/model/workflow/workflow.ts';
import { Button } from '../controls.tsx';
import { edit } from '../document.ts';
import { DraftInput } from './draft-input.tsx';
import { useFaults, writeAt, type FieldProps } from './form-context.ts';
import { Frame } from './notes.tsx';
import { ValueControl } from './value-control.tsx';

/** The button that removes a row. The focus goes to the last row, which is always there. */
function Remove({ label, remove }: { label: string; remove: () => Promise<boolean> }): ReactNode {
  function onClick(): void {
    document.activeElement?.closest('.rows')?.querySelector<HTMLElement>('.row:last-child textarea')?.focus();
    void remove();
  }
  return <Button look="icon" icon="close" label={`Remove ${label}`} onClick={onClick} />;
}

/** A row for each item, and a blank one that adds the next. */
export function ListRows(props: FieldProps): ReactNode {
  const { field, path, value, label, write } = props;
  const items = Array.isArray(value) ? value : value === undefined || value === null ? [] : [value];
  const item = { ...(field.items as Field), template: field.template };
  const put = (index: number, next: Json): Promise<boolean> =>
    Array.isArray(value) ? writeAt([...path, index])(next) : write(items.toSpliced(index, 1, next));
  return (
    <Frame {...props}>
      <div className="rows">
        {[...items, undefined].map((each, index) => (
          <div key={index} className="row">
            <ValueControl
              aria-label={each === undefined ? label : `${label} ${index + 1}`}
              placeholder={each === undefined ? 'Add…' : ''}
              field={item}
              path={[...path, index]}
              value={each}
              write={(next) => put(index, next ?? '')}
            />
            {each !== undefined && (
              <Remove
                label={`${label} ${index + 1}`}
                remove={() => (items.length > 1 ? writeAt([...path, index]) : write)(undefined)}
              />
            )}
          </div>
        ))}
      </div>
      {items.length === 0 && field.template && (
        <label className="check">
          <input
            type="checkbox"
            checked={Array.isArray(value)}
            onChange={({ target }) => void write(target.checked ? [] : undefined)}
          />
          An empty list
        </label>
      )}
    </Frame>
  );
}

function MapRow({
  field,
  path,
  label,
  write,
  entries,
  index,
}: FieldProps & { entries: [string, Json][]; index: number }): ReactNode {
  const [written, value] = entries[index] ?? [];
  // The value may be typed before the edit that adds its name has come back.
  const [coming, setComing] = useState<string>();
  const name = coming ?? written;
  const invalid = useFaults([...path, name ?? '']).some(isError);
  const blank = (field.anyOf as Field[] | undefined)?.[0]?.const as Json | undefined;

  async function commitName(typed: string): Promise<boolean> {
    const to = typed.trim();
    if (to === '') throw new Error('It needs a name.');
    if (to !== written && entries.some(([other]) => other === to)) throw new Error(`"${to}" is there already.`);
    setComing(to);
    const made = await (written === undefined
      ? writeAt([...path, to])(blank ?? '')
      : edit({ kind: 'renameKey', path: [...path, written], to }));
    setComing(undefined);
    return made;
  }

  return (
    <div className="row">
      <DraftInput
        aria-label={`${label}: ${written === undefined ? 'new name' : `name ${index + 1}`}`}
        placeholder="Add a name…"
        code
        place={[...path, index, 'name']}
        text={written ?? ''}
        commit={commitName}
      />
      <ValueControl
        aria-label={`${label}: ${written ?? 'new value'}`}
        aria-invalid={invalid}
        placeholder="Value"
        field={field}
        path={[...path, index]}
        value={value ?? blank}
        required={blank !== undefined}
        write={(next) =>
          name === undefined ? Promise.reject(new Error('Give it a name first.')) : writeAt([...path, name])(next ?? '')
        }
      />
      {written !== undefined && (
        <Remove label={written} remove={() => (entries.length > 1 ? writeAt([...path, written]) : write)(undefined)} />
      )}
    </div>
  );
}

function Pairs(props: FieldProps): ReactNode {
  const entries = Object.entries(isObject(props.value) ? props.value : {});
  return (
    <div className="rows">
      {[...entries, undefined].map((_, index) => (
        <MapRow key={index} {...props} entries={entries} index={index} />
      ))}
    </div>
  );
}

/** A row for each name and value, and a blank one that adds the next. */
export function MapRows(props: FieldProps): ReactNode {
  const [each] = Object.values(props.field.patternProperties as Record<string, Field>);
  return (
    <Frame {...props}>
      <Pairs {...props} field={{ ...each!, template: props.field.template }} />
    </Frame>
  );
}

const ANSWER_TYPE = oneOf(valueTypes, { description: 'The type of the value.' });

/** What an approval asks for: rows of name and type, or a JSON Schema. */
export function AnswerRows(props: FieldProps): ReactNode {
  const { field, path, value, label, write } = props;
  const [asJson, setAsJson] = useState(false);
  const fitsRows = !value || (isObject(value) && !isJsonSchema(value) && !Object.values(value).some(isObject));
  return (
    <Frame {...props}>
      {fitsRows && !asJson ? (
        <Pairs {...props} field={ANSWER_TYPE} />
      ) : (
        <ValueControl aria-label={label} placeholder='{ "type": "object" }' {...{ field, path, value, write }} />
      )}
      {fitsRows && (
        <label className="check">
          <input type="checkbox" checked={asJson} onChange={() => setAsJson(!asJson)} />
          Edit as JSON
        </label>
      )}
    </Frame>
  );
}
