import type { ComponentType, ReactNode } from 'react';
import type { Intent } from '../../src/language/edit/intent.ts';
import { asText, isObject, member, type Json } from '../../src/model/json.ts';
import type { Field } from '../../src/model/steps/fields.ts';
import { Cards, type Card } from './cards.tsx';
import { EditButton } from './edit-controls.tsx';
import { setAt, type FieldProps } from './form-context.ts';
import { FormOrText } from './form-or-text.tsx';
import { Frame } from './notes.tsx';
import { ListRows } from './rows.tsx';

/** A longer list starts as text, since so many boxes would slow each key. */
const MOST_ROWS = 50;

/** A list, or a template that gives one. With no value yet it is text, since a template in a row would be one item. */
export function ListOrTemplate(props: FieldProps): ReactNode {
  const { value } = props;
  return (
    <FormOrText
      {...props}
      fits={value === undefined || Array.isArray(value)}
      startsAsText={!Array.isArray(value) || value.length > MOST_ROWS}
      asText="Edit as a template or JSON"
      placeholder="{{steps.…}}"
    >
      <ListRows {...props} />
    </FormOrText>
  );
}

export interface EntryProps extends Pick<FieldProps, 'field' | 'path' | 'value'> {
  nameKey: string;
}

/** A list of maps, such as phases: a card for each, made from their schema and named by its first required field. */
export function EntryCards({ Fields, ...props }: FieldProps & { Fields: ComponentType<EntryProps> }): ReactNode {
  const { field, path, value, label, change } = props;
  const entries: Json[] = Array.isArray(value) ? value : [];
  const entry: Field = { ...(field.items as Field), template: field.template };
  const nameKey = (entry.required as string[])[0]!;
  const placeOf = ({ index }: Card): FieldProps['path'] => [...path, index, nameKey];
  const moveUp = ({ index }: Card): Intent =>
    change(entries.toSpliced(index - 1, 2, entries[index]!, entries[index - 1]!));
  return (
    <FormOrText
      {...props}
      fits={value === undefined || (Array.isArray(value) && value.every(isObject))}
      placeholder={`[{ "${nameKey}": "…" }]`}
    >
      <Frame {...props} except={entries.map((_, index) => String(index))}>
        <Cards
          names={entries.map((each) => asText(member(each, nameKey) ?? ''))}
          noun={label.toLowerCase().replace(/s$/, '')}
          placeOf={placeOf}
          add={(name) => setAt([...path, entries.length])({ [nameKey]: name })}
          rename={(card, to) => setAt(placeOf(card))(to)}
          remove={({ index }) => (entries.length > 1 ? setAt([...path, index]) : change)(undefined)}
          beside={(card) =>
            card.index > 0 && (
              <EditButton look="icon" icon="arrow-up" label={`Move ${card.name} up`} intent={() => moveUp(card)} />
            )
          }
        >
          {({ index }) => <Fields field={entry} path={[...path, index]} value={entries[index]} nameKey={nameKey} />}
        </Cards>
      </Frame>
    </FormOrText>
  );
}
