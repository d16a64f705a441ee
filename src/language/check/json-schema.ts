import type { ErrorObject, ValidateFunction } from 'ajv';
import { LRUCache } from 'lru-cache';
import { messageOf } from '../../model/errors.ts';
import { toPlain, type Json, type JsonObject } from '../../model/json.ts';

const compiled = new LRUCache<string, ValidateFunction>({ max: 200 });

/** Most runs have no schema of a user's, so ajv loads on first need. */
async function compile(schema: JsonObject): Promise<ValidateFunction> {
  const text = JSON.stringify(schema);
  let validate = compiled.get(text);
  if (validate) return validate;
  const { $schema, ...rest } = schema;
  const modern = typeof $schema === 'string' ? /20\d\d-\d\d/.test($schema) : text.includes('"prefixItems"');
  validate = (await import('./ajv.ts')).createAjv(modern).compile(toPlain(rest));
  compiled.set(text, validate);
  return validate;
}

/** What is wrong with a JSON Schema itself. */
export function schemaFault(schema: JsonObject): Promise<string | undefined> {
  return compile(schema).then(() => undefined, messageOf);
}

function describe({ instancePath, message, params }: ErrorObject): string {
  const place = instancePath.slice(1).replaceAll('/', '.');
  const named = (name: unknown): string => `"${place ? `${place}.` : ''}${String(name)}"`;
  if ('missingProperty' in params) return `${named(params.missingProperty)} is missing`;
  if ('additionalProperty' in params) return `${named(params.additionalProperty)} is not allowed`;
  const allowed = 'allowedValues' in params ? `: ${JSON.stringify(params.allowedValues)}` : '';
  return `${place ? `"${place}"` : 'the value'} ${message}${allowed}`;
}

/** Each way in which data misses a JSON Schema. */
export async function mismatches(schema: JsonObject, data: Json): Promise<string[]> {
  const validate = await compile(schema);
  return validate(toPlain(data)) ? [] : validate.errors!.slice(0, 20).map(describe);
}
