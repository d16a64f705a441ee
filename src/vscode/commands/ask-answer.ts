import { isObject, member, type Json, type JsonObject } from '../../model/json.ts';
import { valueTypes } from '../../model/workflow.ts';
import { askValues, type Field } from './ask-values.ts';

function fieldOf(name: string, schema: Json | undefined, optional: boolean): Field {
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

/** Asks for the data of an approval by its JSON Schema. The choice to approve has already answered `approved`. */
export async function askAnswer(heading: string, schema: JsonObject): Promise<Json | undefined> {
  if (schema.type !== undefined && schema.type !== 'object')
    return (await askValues(heading, [fieldOf('answer', schema, false)])).answer;
  const properties = isObject(schema.properties) ? schema.properties : {};
  const required = Array.isArray(schema.required) ? schema.required.filter((name) => typeof name === 'string') : [];
  const given: JsonObject = member(properties.approved, 'type') === 'boolean' ? { approved: true } : {};
  const fields = [...new Set([...Object.keys(properties), ...required])]
    .filter((name) => !Object.hasOwn(given, name))
    .map((name) => fieldOf(name, member(properties, name), !required.includes(name)));
  return { ...given, ...(await askValues(heading, fields)) };
}
