import type { ReactNode } from 'react';
import { isObject, member, type Json, type JsonObject, type Path } from '../../src/model/json.ts';
import { Cards, type Card } from './cards.tsx';
import { Checkbox } from './edit-controls.tsx';
import { setAt, type FieldProps } from './form-context.ts';
import { ListOrTemplate } from './list-forms.tsx';
import { Frame } from './notes.tsx';

/** A card for each list of a matrix. */
function Lists({ matrix, ...props }: FieldProps & { matrix: JsonObject }): ReactNode {
  const { field, path, change } = props;
  const names = Object.keys(matrix);
  const placeOf = ({ name }: Card): Path => [...path, name];
  return (
    <Frame {...props} except={names}>
      <Cards
        names={names}
        noun="list"
        placeOf={placeOf}
        add={(name) => setAt([...path, name])([])}
        rename={(card, to) => ({ kind: 'renameKey', path: placeOf(card), to })}
        remove={(card) => (names.length > 1 ? setAt(placeOf(card)) : change)(undefined)}
        beside={() => null}
      >
        {(card) => (
          <ListOrTemplate
            field={{ ...field, description: undefined }}
            path={placeOf(card)}
            value={member(matrix, card.name) ?? []}
            label={`Values of ${card.name}`}
            change={(next) => setAt(placeOf(card))(next ?? [])}
          />
        )}
      </Cards>
    </Frame>
  );
}

/** An iterator's items: one list, or named lists whose every combination is an item. The first list outlasts the switch. */
export function ItemsForm(props: FieldProps): ReactNode {
  const { value, change } = props;
  const matrix = isObject(value) ? value : undefined;
  const switched = (): Json | undefined => (matrix ? Object.values(matrix)[0] : { list: value ?? [] });
  return (
    <div className="items-form">
      {matrix ? <Lists {...props} matrix={matrix} /> : <ListOrTemplate {...props} />}
      <label className="check">
        <Checkbox value={!!matrix} change={(wanted) => change(wanted === !!matrix ? value : switched())} />
        Every combination of several lists
      </label>
    </div>
  );
}
