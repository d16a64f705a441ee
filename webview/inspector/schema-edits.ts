import type { Intent } from '../../src/language/edit/intent.ts';
import { isObject, member, type Json, type JsonObject, type Path } from '../../src/model/json.ts';

/** A JSON Schema, or one inside another, and where it is in the document. */
export interface SchemaAt {
  path: Path;
  schema: JsonObject;
}

/** The keywords that the form has controls for, by the type that they belong to. */
const KEYWORDS: Record<string, string[]> = {
  object: ['properties', 'required'],
  array: ['items'],
  string: ['enum'],
  number: ['enum'],
  integer: ['enum'],
};

const keywordsOf = (type: Json | undefined): string[] =>
  typeof type === 'string' && Object.hasOwn(KEYWORDS, type) ? KEYWORDS[type]! : [];

/** Where `properties` stand with no `type`, it is an object that is meant. */
export const typeOf = (schema: JsonObject): Json | undefined =>
  schema.type ?? (schema.properties ? 'object' : undefined);

export const hasControl = (schema: JsonObject, keyword: string): boolean =>
  keywordsOf(typeOf(schema)).includes(keyword);

/** The keywords that the form leaves as they are. */
export function otherKeywords(schema: JsonObject): string[] {
  return Object.keys(schema).filter((name) => name !== 'type' && name !== 'description' && !hasControl(schema, name));
}

/** Whether each part that the form has a control for has the shape that the control expects. */
export function fitsForm(schema: Json): boolean {
  if (!isObject(schema)) return false;
  const { properties = {}, items = {}, required = [], enum: values = [] } = schema;
  if (!isObject(properties) || !Array.isArray(required) || !Array.isArray(values)) return false;
  return [...Object.values(properties), ...(schema.items === undefined ? [] : [items])].every(fitsForm);
}

export function inside({ path, schema }: SchemaAt, ...names: string[]): SchemaAt {
  return { path: [...path, ...names], schema: (names.reduce<Json | undefined>(member, schema) ?? {}) as JsonObject };
}

export const namesIn = (at: SchemaAt): string[] => Object.keys(inside(at, 'properties').schema);
export const requiredIn = ({ schema }: SchemaAt): Json[] => (schema.required as Json[] | undefined) ?? [];

export function setKeyword({ path }: SchemaAt, keyword: string, value: Json | undefined): Intent[] {
  return [{ kind: 'setField', path: [...path, keyword], value }];
}

export function setRequired(at: SchemaAt, name: string, required: boolean): Intent[] {
  const names = [...requiredIn(at).filter((other) => other !== name), ...(required ? [name] : [])];
  return setKeyword(at, 'required', names.length > 0 ? names : undefined);
}

/** What belonged only to the old type goes with it. */
export function setType(at: SchemaAt, type: Json | undefined): Intent[] {
  const kept = type === 'string' || at.schema.type === 'string' ? [] : keywordsOf(type);
  const stale = keywordsOf(typeOf(at.schema)).filter((keyword) => !kept.includes(keyword));
  return [...setKeyword(at, 'type', type), ...stale.flatMap((keyword) => setKeyword(at, keyword, undefined))];
}

/** A new field is a required text. */
export function addField(at: SchemaAt, name: string): Intent[] {
  return [...setKeyword(inside(at, 'properties'), name, { type: 'string' }), ...setRequired(at, name, true)];
}

export function renameField(at: SchemaAt, name: string, to: string): Intent[] {
  const index = requiredIn(at).indexOf(name);
  const listed: Intent[] = index < 0 ? [] : [{ kind: 'setField', path: [...at.path, 'required', index], value: to }];
  return [{ kind: 'renameKey', path: [...at.path, 'properties', name], to }, ...listed];
}

export function removeField(at: SchemaAt, name: string): Intent[] {
  const removal =
    namesIn(at).length > 1
      ? setKeyword(inside(at, 'properties'), name, undefined)
      : setKeyword(at, 'properties', undefined);
  return [...removal, ...setRequired(at, name, false)];
}
