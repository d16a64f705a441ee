import { asText, isObject, mapValues, member, type Json, type JsonObject } from '../json.ts';
import type { Question } from '../run/events.ts';
import { valueTypes, type Input } from './workflow.ts';

export function isJsonSchema(schema: JsonObject): boolean {
  return schema.type === 'object' || isObject(schema.properties) || '$schema' in schema || '$ref' in schema;
}

/** A `resumeSchema` as JSON Schema. In the short form, `{name: type}`, every field is required. */
export function answerSchema(schema: JsonObject): JsonObject {
  if (isJsonSchema(schema)) return schema;
  const properties = mapValues(schema, (field) => (isObject(field) ? field : { type: asText(field).toLowerCase() }));
  return { type: 'object', properties, required: Object.keys(schema) };
}

/** Whether an answer has a text named `feedback`, which is how a person says why they reject. */
export function takesFeedback(schema: JsonObject | undefined): boolean {
  return member(member(schema?.properties, 'feedback'), 'type') === 'string';
}

/** Whether the run goes on after a rejection, and reads the `feedback` that comes with it. */
export function wantsFeedback(question: Question): boolean {
  return question.kind === 'approval' && question.goesOn === true && takesFeedback(question.schema);
}

/** Whoever approves need not say what to change. */
export function withOptionalFeedback(schema: JsonObject): JsonObject {
  const { required } = schema;
  if (!takesFeedback(schema) || !Array.isArray(required)) return schema;
  return { ...schema, required: required.filter((name) => name !== 'feedback') };
}

/** What a rejection may carry, where the run goes on after it: the same fields, and none is required. */
export function rejectionSchema({ properties = {}, ...rest }: JsonObject): JsonObject {
  const fields = isObject(properties) ? Object.entries(properties).filter(([name]) => name !== 'approved') : [];
  const definitions = Object.entries(rest).filter(([name]) => ['$schema', '$defs', 'definitions'].includes(name));
  return { ...Object.fromEntries(definitions), type: 'object', properties: Object.fromEntries(fields) };
}

export interface AnswerField {
  name: string;
  input: Input;
  secret: boolean;
}

function answerField(name: string, schema: Json | undefined, optional: boolean): AnswerField {
  const [description, values] = [member(schema, 'description') ?? member(schema, 'title'), member(schema, 'enum')];
  const input = {
    type: valueTypes.find((type) => type === member(schema, 'type')),
    description: typeof description === 'string' ? description : undefined,
    default: member(schema, 'default'),
    enum: Array.isArray(values) ? values : undefined,
    optional,
  };
  return { name, input, secret: member(schema, 'format') === 'password' };
}

/** What to ask a person who approves. The choice to approve has already answered `approved`, which is `given`. */
export function answerForm(schema: JsonObject): { fields: AnswerField[]; given: JsonObject } {
  const properties = isObject(schema.properties) ? schema.properties : {};
  const required = Array.isArray(schema.required) ? schema.required.filter((name) => typeof name === 'string') : [];
  const given: JsonObject = member(properties.approved, 'type') === 'boolean' ? { approved: true } : {};
  const fields = [...new Set([...Object.keys(properties), ...required])]
    .filter((name) => !Object.hasOwn(given, name))
    .map((name) => answerField(name, member(properties, name), !required.includes(name)));
  return { fields, given };
}

/** What a person may fill in as they reject. There is nothing where the run ends with that. */
export function rejectionFields(question: Question): AnswerField[] {
  return question.kind === 'approval' && question.goesOn && question.schema
    ? answerForm(rejectionSchema(question.schema)).fields
    : [];
}
