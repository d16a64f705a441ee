import { Type } from '@sinclair/typebox';
import { useState, type ReactNode } from 'react';
import type { Intent } from '../../src/language/edit/intent.ts';
import { asText, isObject, type Json, type JsonObject } from '../../src/model/json.ts';
import type { Field } from '../../src/model/steps/fields.ts';
import { inputBounds, inputSchema, isNumeric, workflowSchema } from '../../src/model/workflow/workflow.ts';
import { Button } from '../controls.tsx';
import { edit } from '../document.ts';
import { DraftInput } from './draft-input.tsx';
import { FieldRow, memberProps, OtherKeys } from './field-row.tsx';
import { useBox, useFaults, writeAt } from './form-context.ts';
import { Faults, Help } from './notes.tsx';

const inputsOf = ({ inputs }: JsonObject): JsonObject => (isObject(inputs) ? inputs : {});
const secretsOf = ({ secrets }: JsonObject): string[] => [secrets ?? []].flat().map(asText);

/** The default and the allowed values of a text input are text, even where they read as JSON. */
function typed(field: Field, name: string, type: Json | undefined): Field {
  const each = type === 'string' ? Type.String() : Type.Any();
  if (name === 'default') return { ...each, description: field.description };
  return name === 'enum' ? { ...field, items: each } : field;
}

function InputCard({
  name,
  source,
  index,
  isNew,
}: {
  name: string;
  source: Json;
  index: number;
  isNew: boolean;
}): ReactNode {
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

  function remove(): void {
    const removal: Intent = { kind: 'setField', path: Object.keys(inputsOf(fields)).length > 1 ? path : ['inputs'] };
    // Templates may still name the input, and with no `inputs` left they declare it: it must stay a secret then.
    void edit({
      kind: 'batch',
      intents: isSecret && removal.path === path ? [removal, setSecrets(others)] : [removal],
    });
  }

  function row(key: string): ReactNode {
    const props = memberProps(inputSchema, path, input, key);
    // The short form, `name: type`, stays short until it has more to say.
    const widen = (next: Json | undefined): Promise<boolean> =>
      writeAt(path)(key === 'type' ? (next ?? {}) : next === undefined ? source : { ...input, [key]: next });
    return (
      <FieldRow
        key={key}
        {...props}
        field={typed(props.field, key, input.type)}
        write={isObject(source) ? props.write : widen}
      />
    );
  }

  return (
    <div className="group" role="group" aria-label={`Input ${name}`}>
      <div className="row">
        <DraftInput
          aria-label="Input name"
          autoFocus={isNew}
          code
          place={['inputs', index]}
          text={name}
          commit={(to) => edit({ kind: 'renameInput', name, to: to.trim() })}
        />
        <Button look="icon" icon="trash" label={`Remove input ${name}`} onClick={remove} />
      </div>
      <Faults problems={useFaults(path, [...names, ...Object.keys(input)])} />
      <div className="columns brief">{names.map(row)}</div>
      <label className="check">
        <input
          type="checkbox"
          checked={isSecret}
          onChange={() => void edit(setSecrets(isSecret ? others : [...others, name]))}
        />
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
  const [added, setAdded] = useState<string>();
  const secretFaults = useFaults(['secrets']);
  const listsSecrets =
    names.length === 0 || secretFaults.length > 0 || secretsOf(fields).some((name) => !names.includes(name));

  function add(): void {
    let name = 'input';
    for (let count = 2; names.includes(name); count++) name = `input${count}`;
    setAdded(name);
    void writeAt(['inputs', name])('string');
  }

  return (
    <>
      <h3>
        Inputs <Button look="icon" icon="add" label="Add input" onClick={add} />
      </h3>
      <Faults problems={useFaults(['inputs'], names)} />
      {names.length === 0 && <Help text={workflowSchema.properties.inputs.description} />}
      {Object.entries(inputs).map(([name, source], index) => (
        <InputCard key={index} name={name} source={source} index={index} isNew={name === added} />
      ))}
      {listsSecrets && <FieldRow {...memberProps(workflowSchema, [], fields, 'secrets')} />}
    </>
  );
}
