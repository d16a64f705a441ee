import type { ReactNode } from 'react';
import type { Intent } from '../../src/language/edit/intent.ts';
import { isError } from '../../src/model/errors.ts';
import { asText, isObject, member, type Json, type JsonObject } from '../../src/model/json.ts';
import type { Field } from '../../src/model/steps/fields.ts';
import { DraftInput } from './draft-input.tsx';
import { Checkbox, EditButton } from './edit-controls.tsx';
import type { Row } from './follow-rows.ts';
import { setAt, useFaults, type FieldProps } from './form-context.ts';
import { Frame } from './notes.tsx';
import { useRows, type Rows } from './use-rows.ts';
import { ValueControl } from './value-control.tsx';

/** A row that is emptied stays. */
const orEmpty = (value: Json | undefined): Json => (value === undefined ? '' : value);

/**
 * The button that removes a row, and gives the focus to the blank last one. It comes first in its row, so that Tab
 * leads from the last text straight to that blank row.
 */
function Remove({ label, intent }: { label: string; intent: () => Intent }): ReactNode {
  const leave = (): void =>
    document.activeElement?.closest('.rows')?.querySelector<HTMLElement>('.row:last-child textarea')?.focus();
  return <EditButton look="icon" icon="close" label={`Remove ${label}`} intent={intent} onClick={leave} />;
}

/** A row for each item, and a blank one that adds the next. */
export function ListRows(props: FieldProps): ReactNode {
  const { field, path, value, label, change } = props;
  const items = Array.isArray(value) ? value : value === undefined || value === null ? [] : [value];
  const item = { ...(field.items as Field), template: field.template };
  const { rows, claim, handlers } = useRows(items.map(asText), true);

  function put({ key, index = items.length }: Row, next: Json): Intent {
    claim(key, asText(next));
    return Array.isArray(value) ? setAt([...path, index])(next) : change(items.toSpliced(index, 1, next));
  }

  return (
    <Frame {...props}>
      <div className="rows">
        {rows.map((row, position) => (
          <div key={row.key} className="row" {...handlers(row.key)}>
            {row.index !== undefined && (
              <Remove
                label={`${label} ${position + 1}`}
                intent={() => (items.length > 1 ? setAt([...path, row.index!]) : change)(undefined)}
              />
            )}
            <ValueControl
              aria-label={row === rows.at(-1) ? label : `${label} ${position + 1}`}
              placeholder={row.index === undefined ? 'Add…' : ''}
              field={item}
              path={[...path, row.index ?? items.length]}
              value={items[row.index ?? items.length]}
              change={(next) => put(row, orEmpty(next))}
            />
          </div>
        ))}
      </div>
      {items.length === 0 && field.template && (
        <label className="check">
          <Checkbox value={Array.isArray(value)} change={(empty) => change(empty ? [] : undefined)} />
          An empty list
        </label>
      )}
    </Frame>
  );
}

interface MapRowProps extends FieldProps, Pick<Rows, 'claim' | 'handlers'> {
  map: JsonObject;
  row: Row;
  /** Counted from 1. The blank last row has none. */
  number?: number;
}

function MapRow({ field, path, label, change, map, row, number, claim, handlers }: MapRowProps): ReactNode {
  const name = row.index === undefined ? undefined : row.name;
  const place = [...path, name ?? ''];
  const value = name === undefined ? undefined : member(map, name);
  const invalid = useFaults(place).some(isError);
  const blank = (field.anyOf as Field[] | undefined)?.[0]?.const as Json | undefined;

  function rename(typed: string): Intent {
    const to = typed.trim();
    if (to === '') throw new Error('It needs a name.');
    if (to !== name && Object.hasOwn(map, to)) throw new Error(`"${to}" is there already.`);
    claim(row.key, to);
    return name === undefined ? setAt([...path, to])(blank ?? '') : { kind: 'renameKey', path: place, to };
  }

  function set(next: Json | undefined): Intent {
    if (name === undefined) throw new Error('Give it a name first.');
    return setAt(place)(orEmpty(next));
  }

  return (
    <div className="row" {...handlers(row.key)}>
      {name !== undefined && (
        <Remove label={name} intent={() => (Object.keys(map).length > 1 ? setAt(place) : change)(undefined)} />
      )}
      <DraftInput
        aria-label={`${label}: ${number ? `name ${number}` : 'new name'}`}
        placeholder="Add a name…"
        code
        isName
        place={place}
        text={name ?? ''}
        change={rename}
      />
      <ValueControl
        aria-label={`${label}: ${name ?? (number ? `value ${number}` : 'new value')}`}
        aria-invalid={invalid}
        placeholder="Value"
        field={field}
        path={place}
        value={blank === undefined ? value : (value ?? blank)}
        required={blank !== undefined}
        change={set}
      />
    </div>
  );
}

export function Pairs(props: FieldProps): ReactNode {
  const map = isObject(props.value) ? props.value : {};
  const names = Object.keys(map);
  const { rows, claim, handlers } = useRows(names, true);
  // JavaScript lists names that are whole numbers first, so with any of those the rows stay in the order of their coming.
  const shown = names.some((name) => /^\d+$/.test(name))
    ? [...rows.slice(0, names.length).sort((one, other) => one.key - other.key), ...rows.slice(names.length)]
    : rows;
  return (
    <div className="rows">
      {shown.map((row, position) => (
        <MapRow
          key={row.key}
          {...props}
          {...{ map, row, claim, handlers }}
          number={row === rows.at(-1) ? undefined : position + 1}
        />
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
