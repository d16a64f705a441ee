import { Type } from '@sinclair/typebox';
import { useState, type ReactNode } from 'react';
import type { Intent } from '../../src/language/edit/intent.ts';
import { asText, isObject, member, type Json, type JsonObject } from '../../src/model/json.ts';
import type { Field } from '../../src/model/steps/fields.ts';
import { inputBounds, inputSchema, isNumeric, workflowSchema } from '../../src/model/workflow/workflow.ts';
import { Button } from '../controls.tsx';
import { DraftInput } from './draft-input.tsx';
import { Checkbox, EditButton } from './edit-controls.tsx';
import { FieldRow, memberProps, OtherKeys } from './field-row.tsx';
import { setAt, useBox, useEdit, useFaults, type Change } from './form-context.ts';
import { Faults, Help } from './notes.tsx';
import { useRows } from './use-rows.ts';

const NEW_TYPE = 'string';

const inputsOf = ({ inputs }: JsonObject): JsonObject => (isObject(inputs) ? inputs : {});
const secretsOf = ({ secrets }: JsonObject): string[] => [secrets ?? []].flat().map(asText);

/** The default and the allowed values of a text input are text, even where they read as JSON. */
function typed(field: Field, name: string, type: Json | undefined): Field {
  const each = type === 'string' ? Type.String() : Type.Any();
  if (name === 'default') return { ...each, description: field.description };
  return name === 'enum' ? { ...field, items: each } : field;
}

function InputCard({ name, source, isNew }: { name: string; source: Json; isNew: boolean }): ReactNode {
  const { fields } = useBox();
  const path = ['inputs', name];
  const input = isObject(source) ? source : source === null ? {} : { type: source };
  const names = Object.keys(inputSchema.properties).filter(
    (key) => isNumeric(input.type) || key in input || !inputBounds.some((bound) => bound === key),
  );
  const secrets = secretsOf(fields);
  const others = secrets.filter((secret) => secret !== name);
  const isSecret = secrets.includes(name);
  const setSecrets = (value: string[]): Intent => ({
    kind: 'setField',
    path: ['secrets'],
    value: value.length > 0 ? value : undefined,
  });

  function remove(): Intent {
    const removal: Intent = { kind: 'setField', path: Object.keys(inputsOf(fields)).length > 1 ? path : ['inputs'] };
    // Templates may still name the input, and with no `inputs` left they declare it: it must stay a secret then.
    return isSecret && removal.path === path ? { kind: 'batch', intents: [removal, setSecrets(others)] } : removal;
  }

  function row(key: string): ReactNode {
    const props = memberProps(inputSchema, path, input, key);
    // The short form, `name: type`, stays short until it has more to say.
    const widen: Change = (next) =>
      setAt(path)(key === 'type' ? (next ?? {}) : next === undefined ? source : { ...input, [key]: next });
    return (
      <FieldRow
        key={key}
        {...props}
        field={typed(props.field, key, input.type)}
        change={isObject(source) ? props.change : widen}
      />
    );
  }

  return (
    <div className="group" role="group" aria-label={`Input ${name}`}>
      <div className="row">
        <EditButton look="icon" icon="trash" label={`Remove input ${name}`} intent={remove} />
        <DraftInput
          aria-label="Input name"
          autoFocus={isNew}
          code
          isName
          place={path}
          text={name}
          change={(to) => ({ kind: 'renameInput', name, to: to.trim() })}
        />
      </div>
      <Faults problems={useFaults(path, [...names, ...Object.keys(input)])} />
      <div className="columns brief">{names.map(row)}</div>
      <label className="check">
        <Checkbox value={isSecret} change={(secret) => setSecrets(secret ? [...others, name] : others)} />
        Secret: mask and encrypt it
      </label>
      <OtherKeys field={inputSchema} path={path} value={input} />
    </div>
  );
}

export function InputsForm(): ReactNode {
  const { fields } = useBox();
  const inputs = inputsOf(fields);
  const names = Object.keys(inputs);
  const { rows, add, remove } = useRows(names);
  const declare = useEdit((name: string) => setAt(['inputs', name])(NEW_TYPE));
  const secretFaults = useFaults(['secrets']);
  const needsList =
    names.length === 0 || secretFaults.length > 0 || secretsOf(fields).some((name) => !names.includes(name));
  // The list must not go as it is typed in.
  const [inList, setInList] = useState(false);

  /** The card is there at once, so that it gets the very next key. */
  async function addInput(): Promise<void> {
    let name = 'input';
    for (let count = 2; rows.some((row) => row.name === name); count++) name = `input${count}`;
    const { key } = add(name);
    if (!(await declare(name))) remove(key);
  }

  return (
    <>
      <h3>
        Inputs <Button look="icon" icon="add" label="Add input" onClick={() => void addInput()} />
      </h3>
      <Faults problems={useFaults(['inputs'], names)} />
      {rows.length === 0 && <Help text={workflowSchema.properties.inputs.description} />}
      {rows.map(({ key, name, index }) => (
        <InputCard
          key={key}
          name={name!}
          source={index === undefined ? NEW_TYPE : member(inputs, name!)!}
          isNew={index === undefined}
        />
      ))}
      {(needsList || inList) && (
        <div onFocus={() => setInList(true)}>
          <FieldRow {...memberProps(workflowSchema, [], fields, 'secrets')} />
        </div>
      )}
    </>
  );
}
