import type { ReactNode } from 'react';
import { oneOf, type Field } from '../../src/model/fields.ts';
import { asText, member } from '../../src/model/json.ts';
import { flowFields } from '../../src/model/step-record.ts';
import { fieldsOf, recordOf, stepTypes } from '../../src/model/steps.ts';
import { workflowSchema } from '../../src/model/workflow.ts';
import { edit } from '../document.ts';
import type { Box } from '../graph/diagram.ts';
import { useCanvas } from '../store.ts';
import { Faults, FieldRow, type FieldProps } from './field-row.tsx';

const UNKNOWN_STEP = { type: oneOf(stepTypes, { description: 'What kind of step this is.' }) };

/** The fields that the form shows. The others are the canvas's own to show. */
function formFields(box: Box): [string, Field][] {
  const record = recordOf(box.fields);
  if (box.kind !== 'start' && !record) return Object.entries(UNKNOWN_STEP);
  const fields: Record<string, Field> = record && box.kind !== 'start' ? fieldsOf(record) : workflowSchema.properties;
  return Object.entries(fields).filter(
    ([name, { editor }]) => !['type', 'layout', '$schema'].includes(name) && editor !== 'step' && editor !== 'steps',
  );
}

/** The form of a step, or of the workflow, made from its schema. */
export function SettingsForm({ box }: { box: Box }): ReactNode {
  const problems = useCanvas((state) => state.problems.get(box.id)) ?? [];
  const editable = useCanvas((state) => state.phase === 'ready');
  const fields = formFields(box);
  const required = recordOf(box.fields)?.schema.required ?? [];
  const { list, name: id, path } = box;
  const rename: FieldProps['write'] = list && ((to) => edit({ kind: 'renameStep', list, id, to: asText(to ?? '') }));
  const isFlow = ([name]: [string, Field]): boolean => box.kind !== 'start' && name in flowFields;
  const row = ([name, field]: [string, Field]): ReactNode => (
    <FieldRow
      key={name}
      field={field}
      path={[...path, name]}
      value={member(box.fields, name)}
      required={required.includes(name)}
      problems={problems.filter((problem) => problem.path[path.length] === name)}
      write={name === 'id' && 'id' in box.fields ? rename : undefined}
    />
  );
  const elsewhere = problems.filter((problem) => !fields.some(([name]) => problem.path[path.length] === name));
  return (
    <fieldset className="form" disabled={!editable}>
      <Faults messages={elsewhere.map(({ message }) => message)} />
      {fields.filter((entry) => !isFlow(entry)).map(row)}
      {fields.some(isFlow) && <h3>When it runs</h3>}
      {fields.filter(isFlow).map(row)}
    </fieldset>
  );
}
