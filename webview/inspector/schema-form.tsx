import { Type } from '@sinclair/typebox';
import type { ReactNode } from 'react';
import type { Intent } from '../../src/language/edit/intent.ts';
import { isObject, type Json, type JsonObject } from '../../src/model/json.ts';
import { oneOf, type Field } from '../../src/model/steps/fields.ts';
import { answerSchema, isJsonSchema } from '../../src/model/workflow/answer-schema.ts';
import { valueTypes } from '../../src/model/workflow/workflow.ts';
import { Cards, More } from './cards.tsx';
import { Checkbox, EditButton } from './edit-controls.tsx';
import type { FieldProps } from './form-context.ts';
import { FormOrText } from './form-or-text.tsx';
import { Frame, Help } from './notes.tsx';
import { ListRows, Pairs } from './rows.tsx';
import {
  addField,
  fitsForm,
  hasControl,
  inside,
  namesIn,
  otherKeywords,
  removeField,
  renameField,
  requiredIn,
  setKeyword,
  setRequired,
  setType,
  typeOf,
  type SchemaAt,
} from './schema-edits.ts';
import { ValueControl } from './value-control.tsx';

const TYPE = oneOf(valueTypes, { description: 'The type of the value.' });

interface PartProps {
  at: SchemaAt;
  /** Makes one edit of these. */
  all: (intents: Intent[]) => Intent;
}

/** What a control needs to edit one keyword. */
function keywordProps({ at, all }: PartProps, keyword: string, field: Field): Omit<FieldProps, 'label'> {
  const change = (value: Json | undefined): Intent => all(setKeyword(at, keyword, value));
  return { field, path: [...at.path, keyword], value: at.schema[keyword], change };
}

function TypeSelect({ label, ...part }: PartProps & { label: string }): ReactNode {
  const { at, all } = part;
  const props = { ...keywordProps(part, 'type', TYPE), value: typeOf(at.schema) };
  return (
    <ValueControl aria-label={label} {...props} titles={{ '': 'any' }} change={(type) => all(setType(at, type))} />
  );
}

function Fields({ at, all, removeAll }: PartProps & { removeAll?: () => Intent }): ReactNode {
  const part = (name: string): PartProps => ({ at: inside(at, 'properties', name), all });
  return (
    <Cards
      names={namesIn(at)}
      noun="field"
      placeOf={({ name }) => part(name).at.path}
      add={(name) => all(addField(at, name))}
      rename={({ name }, to) => all(renameField(at, name, to))}
      remove={({ name }) => removeAll?.() ?? all(removeField(at, name))}
      beside={({ name }) => (
        <>
          <TypeSelect label={`Type of ${name}`} {...part(name)} />
          <label className="check">
            <Checkbox value={requiredIn(at).includes(name)} change={(is) => all(setRequired(at, name, is))} />
            Required
          </label>
        </>
      )}
    >
      {({ name }) => (
        <>
          <ValueControl
            aria-label={`Description of ${name}`}
            placeholder="What it holds"
            {...keywordProps(part(name), 'description', Type.String())}
          />
          <Shape {...part(name)} />
        </>
      )}
    </Cards>
  );
}

/** What a schema says beyond its type: an object's fields, a list's items, or the values that are allowed. */
function Shape(props: PartProps & { removeAll?: () => Intent }): ReactNode {
  const { at, all } = props;
  const { schema } = at;
  const others = otherKeywords(schema).map((keyword) => `\`${keyword}\``);
  const values = Type.Array(schema.type === 'string' ? Type.String() : Type.Number());
  return (
    <>
      {hasControl(schema, 'properties') && <Fields {...props} />}
      {hasControl(schema, 'items') && (
        <>
          <div className="row each-item">
            <span>Each item</span>
            <TypeSelect label="Type of each item" at={inside(at, 'items')} all={all} />
          </div>
          <Shape at={inside(at, 'items')} all={all} />
        </>
      )}
      {hasControl(schema, 'enum') && (
        <More label="Allowed values" used={'enum' in schema}>
          <ListRows label="Allowed values" {...keywordProps(props, 'enum', values)} />
        </More>
      )}
      {others.length > 0 && <Help text={`Its JSON also has ${others.join(', ')}.`} />}
    </>
  );
}

/** `schema` is what the field's value means. Where it is not written so yet, the first edit writes it. */
function Root({ schema, ...props }: FieldProps & { schema: JsonObject }): ReactNode {
  const { path, value, label, change } = props;
  const at = { path, schema };
  const all = (intents: Intent[]): Intent => ({
    kind: 'batch',
    intents: schema === value ? intents : [change(schema), ...intents],
  });
  const isLast = namesIn(at).length === 1 && otherKeywords(schema).length === 0 && !('description' in schema);
  return (
    <Frame {...props}>
      {typeOf(schema) !== 'object' && <TypeSelect label={`Type of ${label}`} at={at} all={all} />}
      <Shape at={at} all={all} removeAll={isLast ? () => change(undefined) : undefined} />
    </Frame>
  );
}

const PLACEHOLDER = '{ "type": "object" }';

/** A JSON Schema, with a card for each field. The keywords that have no control stay as they are. */
export function SchemaForm(props: FieldProps): ReactNode {
  const schema = props.value ?? { type: 'object' };
  return (
    <FormOrText {...props} fits={fitsForm(schema)} placeholder={PLACEHOLDER}>
      <Root {...props} schema={schema as JsonObject} />
    </FormOrText>
  );
}

/** What an approval asks for: rows of name and type, or a JSON Schema. */
export function AnswerForm(props: FieldProps): ReactNode {
  const value = props.value ?? {};
  const schema = isObject(value) ? answerSchema(value) : value;
  const isShort = isObject(value) && !isJsonSchema(value) && !Object.values(value).some(isObject);
  return (
    <FormOrText {...props} fits={fitsForm(schema)} placeholder={PLACEHOLDER}>
      {isShort ? (
        <Frame {...props}>
          <Pairs {...props} field={TYPE} />
          {Object.keys(value).length > 0 && (
            <div>
              <EditButton
                icon="list-tree"
                label="Describe the fields"
                title="Make this a JSON Schema, with descriptions, allowed values and optional fields"
                intent={() => props.change(schema)}
              />
            </div>
          )}
        </Frame>
      ) : (
        <Root {...props} schema={schema as JsonObject} />
      )}
    </FormOrText>
  );
}
