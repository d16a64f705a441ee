import { Type } from '@sinclair/typebox';
import type { ComponentType, ReactNode } from 'react';
import { asText, mapValues } from '../../src/model/json.ts';
import { oneOf, type Field } from '../../src/model/steps/fields.ts';
import { flowFields } from '../../src/model/steps/record.ts';
import { recordOf, stepRecords, stepTypes } from '../../src/model/steps/registry.ts';
import { workflowSchema } from '../../src/model/workflow/workflow.ts';
import { useCanvas } from '../store.ts';
import { CaseForm, CasesForm } from './cases-form.tsx';
import { FieldRow, memberProps, OtherKeys } from './field-row.tsx';
import { FormContext, GONE, useBox, useFaults, type Change, type FieldProps } from './form-context.ts';
import { InputsForm } from './inputs-form.tsx';
import { Faults } from './notes.tsx';
import { useForms, type Form } from './open-forms.ts';
import { ReadyForm } from './ready-form.tsx';
import { TriggersForm } from './triggers-form.tsx';
import { WorktreeForm } from './worktree-form.tsx';

const TYPE = oneOf(stepTypes, { description: 'What kind of step this is.' });
const TYPE_TITLES = mapValues<{ label: string }, string>(stepRecords, ({ label }) => label);
const OWN_FORMS: Record<string, ComponentType<FieldProps>> = { cases: CasesForm, ready: ReadyForm };
const UNKNOWN_STEP = Type.Object({ id: Type.Optional(Type.String()), type: TYPE });

/** The fields that a form shows. The canvas shows the others. */
function namesOf(schema: Field): string[] {
  return Object.entries(schema.properties as Record<string, Field>)
    .filter(
      ([name, { editor }]) =>
        !['direction', 'layout', '$schema'].includes(name) && editor !== 'step' && editor !== 'steps',
    )
    .map(([name]) => name);
}

function StepForm(): ReactNode {
  const { fields, list, name: id, path } = useBox();
  const schema: Field = recordOf(fields)?.schema ?? UNKNOWN_STEP;
  const names = namesOf(schema);
  const props = (name: string): ReturnType<typeof memberProps> => memberProps(schema, path, fields, name);
  // `ready` is an error on a step that is no service.
  const setBackground: Change = (value) => {
    const set = props('background').change(value);
    return value || !('ready' in fields) ? set : { kind: 'batch', intents: [set, props('ready').change(undefined)] };
  };
  function row(name: string): ReactNode {
    const Row = OWN_FORMS[name] ?? FieldRow;
    return <Row key={name} {...props(name)} {...(name === 'background' && { change: setBackground })} />;
  }
  const rank = (name: string): number => (props(name).required ? 0 : name === 'description' ? 2 : 1);
  // A field gives way to the one that stands in its place, unless both are written.
  const givesWay = (name: string): boolean => !!props(name).field.orElse && !props(name).required && !(name in fields);
  const isMoot = (name: string): boolean => name === 'ready' && !fields.background && !(name in fields);
  const own = names.filter(
    (name) => name !== 'id' && name !== 'type' && !(name in flowFields) && !givesWay(name) && !isMoot(name),
  );
  const flow = names.filter((name) => name in flowFields);
  return (
    <>
      <Faults problems={useFaults(path, [...names, ...Object.keys(fields)])} />
      <div className="columns brief">
        <FieldRow
          {...props('id')}
          isName
          change={
            list && 'id' in fields
              ? (to) => ({ kind: 'renameStep', list, id, to: asText(to ?? '') })
              : props('id').change
          }
        />
        <FieldRow {...props('type')} field={TYPE} titles={TYPE_TITLES} />
      </div>
      {own.sort((a, b) => rank(a) - rank(b)).map(row)}
      <OtherKeys field={schema} path={path} value={fields} />
      {flow.length > 0 && <h3>When it runs</h3>}
      {flow.map(row)}
    </>
  );
}

function WorkflowForm(): ReactNode {
  const { fields } = useBox();
  const names = namesOf(workflowSchema);
  const row = (name: string): ReactNode => <FieldRow key={name} {...memberProps(workflowSchema, [], fields, name)} />;
  const first = ['name', 'description'];
  const bounds = ['maxCost', 'maxTokens'];
  const placed = [...first, ...bounds, 'defaults', 'worktree', 'inputs', 'secrets', 'trigger', 'triggers'];
  return (
    <>
      <Faults problems={useFaults([], [...names, ...Object.keys(fields)])} />
      {first.map(row)}
      <InputsForm />
      <TriggersForm />
      <WorktreeForm />
      <h3>What agents may use</h3>
      <div className="columns">{bounds.map(row)}</div>
      <h3>Details</h3>
      {names.filter((name) => !placed.includes(name)).map(row)}
      <h3>For every step</h3>
      {row('defaults')}
      <OtherKeys field={workflowSchema} path={[]} value={fields} />
    </>
  );
}

/** The form of a step, or of the workflow, made from its schema. */
export function SettingsForm({ form }: { form: Form }): ReactNode {
  const { box, key, gone } = form;
  const problems = useCanvas((state) => state.problems.get(box.id)) ?? [];
  // While the text is broken the form stays enabled, or it would lose the focus and the keys that are being typed.
  const viewing = useCanvas((state) => state.phase === 'viewing');
  return (
    <FormContext value={{ form, problems }}>
      <fieldset
        className="form"
        disabled={viewing}
        onFocus={() => useForms.setState({ focused: key })}
        onBlur={() => useForms.setState({ focused: undefined })}
      >
        {gone && (
          <p className="fault" data-severity="warning" role="status">
            {GONE}
          </p>
        )}
        {box.kind === 'start' ? <WorkflowForm /> : box.kind === 'arm' ? <CaseForm /> : <StepForm />}
      </fieldset>
    </FormContext>
  );
}
