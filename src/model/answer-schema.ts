import { asText, isObject, mapValues, type JsonObject } from './json.ts';

export function isJsonSchema(schema: JsonObject): boolean {
  return schema.type === 'object' || isObject(schema.properties) || '$schema' in schema || '$ref' in schema;
}

/** A `resumeSchema` as JSON Schema. In the short form, `{name: type}`, every field is required. */
export function answerSchema(schema: JsonObject): JsonObject {
  if (isJsonSchema(schema)) return schema;
  const properties = mapValues(schema, (field) => (isObject(field) ? field : { type: asText(field).toLowerCase() }));
  return { type: 'object', properties, required: Object.keys(schema) };
}
