import { isObject, isScalar, member, parseJson, type Json, type JsonObject } from '../json.ts';
import { originalOf, withoutOriginals } from '../originals.ts';
import { isOversize } from '../steps/effect.ts';
import { credentialsByForm, isStandIn, SHORTEST } from './variables.ts';

const OAUTH = '(?:access|refresh|id)_token|client_secret';
const NAMES =
  '(?:access|refresh|id|auth|session|bearer|api)[_-]?token|(?:client|api)[_-]?secret|(?:x-)?api[_-]?key|' +
  '(?:secret|private)[_-]?(?:access[_-]?)?key|password|authorization|set-cookie';
/** These also name what is no secret, such as the next page, so the value's form decides. */
const LOOSE_NAMES = 'token|secret';

const FIELD = new RegExp(`^(?:(${NAMES})|${LOOSE_NAMES})$`, 'i');
const JSON_START = `"(${NAMES}|${LOOSE_NAMES})"\\s{0,20}:\\s{0,20}"`;
const JSON_TEXT = '(?:[^"\\\\\\n]|\\\\.){0,8000}';
const IN_JSON = new RegExp(`${JSON_START}(${JSON_TEXT})"`, 'gi');
const UNFINISHED = new RegExp(`${JSON_START}(${JSON_TEXT}\\\\?)$`, 'i');
const IN_FORM = new RegExp(`(?:^|[?&#])(${OAUTH})=([\\w.~%+/=-]+)(?=&|$)`, 'g');
const LONGEST_FORM = 8000;

function inField(name: string, value: string): string[] {
  const field = FIELD.exec(name);
  // A template or a program's text may stand where the value will.
  if (!field || /\{\{|\$\{/.test(value)) return [];
  // A label, as in a file of translations, is prose or one word with a capital.
  const isLabel = /\s|^\p{Lu}\p{Ll}+:?$/u.test(value) && !/^(\w+ \S{16,}$|[\w.-]+=\S{8})/.test(value);
  const isWhole = field[1] && value.length >= SHORTEST.unused && !isLabel && !isStandIn(value);
  return [...(isWhole ? [value] : []), ...credentialsByForm(value)];
}

/** The values of well-known fields, such as `access_token`, at any depth, also in a text that is JSON or a form. */
export function wellKnownSecrets(value: Json | undefined, found: string[] = []): string[] {
  if (Array.isArray(value)) for (const item of value) wellKnownSecrets(item, found);
  else if (isObject(value))
    for (const name in value) {
      const item = value[name];
      if (typeof item === 'string' && FIELD.test(name)) found.push(...inField(name, item));
      wellKnownSecrets(item, found);
    }
  else if (typeof value === 'string') {
    if (value.includes('"'))
      for (const [, name, text] of value.matchAll(IN_JSON))
        found.push(...inField(name!, (parseJson(`"${text}"`) as string | undefined) ?? text!));
    if (value.length <= LONGEST_FORM && value.includes('='))
      for (const [, name, text] of value.matchAll(IN_FORM)) found.push(...inField(name!, text!));
  }
  return found;
}

/** How much of the end of a JSON text is the start of a well-known field's value. */
export function unfinishedSecretLength(text: string): number {
  return (text.includes('"') && UNFINISHED.exec(text)?.[2]!.length) || 0;
}

/** The names and positions in `body.items[0]["a.b"]`. */
export function namesInPath(path: string): string[] {
  return [...path.matchAll(/\[(['"])(.*?)\1\]|[^.[\]]+/g)].map(([whole, , quoted]) => quoted ?? whole);
}

/** A value as a secret. Data is full of booleans, so one is known by its name there, and by its word in text. */
export function asSecret(name: string, value: Json): Json[] {
  return typeof value === 'boolean' ? [String(value), { [name]: value }] : [value];
}

/** Where the path leads into a text that is not JSON, or into a file, the secret may be anywhere in that. */
function secretsUnder(value: Json | undefined, [name, ...rest]: string[], last: string): Json[] {
  if (value === undefined) return [];
  if (isOversize(value)) return [value.file];
  if (name === undefined) return asSecret(last, value);
  if (typeof value === 'string') {
    const parsed = parseJson(value);
    return isObject(parsed) || Array.isArray(parsed) ? secretsUnder(parsed, [name, ...rest], last) : [value];
  }
  if (Array.isArray(value) && !/^(\d+|\*)$/.test(name))
    return value.flatMap((item) => secretsUnder(item, [name, ...rest], last));
  if (isScalar(value)) return [];
  // The names of headers are in lower case.
  const names = name === '*' ? Object.keys(withoutOriginals(value)) : new Set([name, name.toLowerCase()]);
  return [...names].flatMap((each) => {
    const bytes = originalOf(value, each)?.base64;
    return [...(bytes ? [bytes] : []), ...secretsUnder(member(value, each), rest, each)];
  });
}

/** The values that a step's `secretOutputs` name. */
export function secretsAtPaths(output: JsonObject, paths: readonly string[]): Json[] {
  return paths.flatMap((path) => secretsUnder(output, namesInPath(path), ''));
}

/** The parts of an answer that its JSON Schema gives `format: password`. */
export function passwordsIn(schema: Json | undefined, data: Json | undefined, root = schema, depth = 0): Json[] {
  if (!isObject(schema) || data === undefined || depth > 20) return [];
  if (schema.format === 'password') return [data];
  const within = (part: Json | undefined, item: Json): Json[] => passwordsIn(part, item, root, depth + 1);
  const target = typeof schema.$ref === 'string' ? schema.$ref.split('/').slice(1) : undefined;
  const alike = [schema.allOf, schema.anyOf, schema.oneOf, schema.then, schema.else, target?.reduce(member, root)];
  const members = isObject(data) ? Object.entries(data) : [];
  return [
    ...alike.flat().flatMap((part) => within(part, data)),
    ...(Array.isArray(data) ? data.flatMap((item) => within(schema.items, item)) : []),
    ...members.flatMap(([name, item]) => within(member(schema.properties, name) ?? schema.additionalProperties, item)),
  ];
}
