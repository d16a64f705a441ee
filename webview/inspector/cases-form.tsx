import type { ReactNode } from 'react';
import { boxIdOf } from '../../src/diagram/diagram.ts';
import { asText, member, type Json, type Path } from '../../src/model/json.ts';
import type { Field } from '../../src/model/steps/fields.ts';
import { fieldsOf, stepRecords } from '../../src/model/steps/registry.ts';
import { useCanvas } from '../store.ts';
import { Cards, type Card } from './cards.tsx';
import { EditButton } from './edit-controls.tsx';
import { FieldRow, memberProps, OtherKeys } from './field-row.tsx';
import { FormContext, useBox, useFaults, useForm, type FieldProps } from './form-context.ts';
import { Faults, Frame } from './notes.tsx';

const CASE = fieldsOf(stepRecords.branch).cases!.items as Field;

function CaseFields({ path, value }: { path: Path; value: Json | undefined }): ReactNode {
  return (
    <>
      <FieldRow {...memberProps(CASE, path, value, 'when')} />
      <OtherKeys field={CASE} path={path} value={value} />
    </>
  );
}

/** A case's problems are on its arm, and not on the branch whose form this is in. */
function CaseCard({ path, value }: { path: Path; value: Json | undefined }): ReactNode {
  const form = useForm();
  const problems = useCanvas((state) => state.problems.get(boxIdOf(asText(member(value, 'id') ?? ''), form.box.id)));
  return (
    <FormContext value={{ form, problems: problems ?? [] }}>
      <Faults problems={problems?.filter((problem) => problem.path[path.length] === 'id') ?? []} />
      <CaseFields path={path} value={value} />
    </FormContext>
  );
}

/** A card for each case of a branch. Their steps are not in `value`, so no edit here writes the list whole. */
export function CasesForm(props: FieldProps): ReactNode {
  const { path, value } = props;
  const cases: Json[] = Array.isArray(value) ? value : [];
  const pathOf = ({ index }: Card): Path => [...path, index];
  return (
    <Frame {...props}>
      <Cards
        names={cases.map((each) => asText(member(each, 'id') ?? ''))}
        noun="case"
        placeOf={(card) => [...pathOf(card), 'id']}
        add={(id) => ({ kind: 'addCase', path: path.slice(0, -1), id })}
        rename={(card, to) => ({ kind: 'renameCase', path: pathOf(card), to })}
        remove={(card) => ({ kind: 'removeCase', path: pathOf(card) })}
        beside={(card) =>
          card.index > 0 && (
            <EditButton
              look="icon"
              icon="arrow-up"
              label={`Move ${card.name} up`}
              intent={() => ({ kind: 'moveCase', path: pathOf(card), to: card.index - 1 })}
            />
          )
        }
      >
        {(card) => <CaseCard path={pathOf(card)} value={cases[card.index]} />}
      </Cards>
    </Frame>
  );
}

/** The form of one arm. */
export function CaseForm(): ReactNode {
  const { path, fields } = useBox();
  return (
    <>
      <Faults problems={useFaults(path, ['id', 'when', ...Object.keys(fields)])} />
      <FieldRow
        {...memberProps(CASE, path, fields, 'id')}
        isName
        change={(to) => ({ kind: 'renameCase', path, to: asText(to ?? '') })}
      />
      <CaseFields path={path} value={fields} />
    </>
  );
}
