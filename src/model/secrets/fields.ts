import { isObject, member, parseJson, type Json, type JsonObject } from '../json.ts';
import {
  credentialsByForm,
  credentialsInInput,
  credentialsInProse,
  isCredentialName,
  isStandIn,
  SHORTEST,
} from './variables.ts';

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
/** The group is the credential without its scheme, or a cookie's value without its attributes, unless that is a word. */
const IN_HEADER = {
  authorization: /^(?:bearer|basic|token|bot|apikey) ((?=\S*[\d_=-]|\S{16})\S{6,})$/gi,
  'set-cookie': /(?:^|[,\n]\s*)[\w.-]+="?((?=[^\s;,]*\d|[^\s;,]{16})[^\s;,"]{8,})/g,
};
/** In data that a run is given, these are credentials with any word before them. */
const GIVEN_FIELD = /(token|secret|password|passwd|passphrase)$/i;

function inField(name: string, value: string): string[] {
  const field = FIELD.exec(name);
  // A template or a program's text may stand where the value will.
  if (!field || /\{\{|\$\{/.test(value)) return [];
  // A label, as in a file of translations, is prose or one word with a capital.
  const isLabel = /\s|^\p{Lu}\p{Ll}+:?$/u.test(value) && !/^(\w+ \S{16,}$|[\w.-]+=\S{8})/.test(value);
  const isWhole = field[1] && value.length >= SHORTEST.unused && !isLabel && !isStandIn(value);
  const form = Object.entries(IN_HEADER).find(([header]) => header === name.toLowerCase())?.[1];
  const parts = form ? [...value.matchAll(form)].map((match) => match[1]!) : [];
  return [...(isWhole ? [value] : []), ...parts, ...credentialsByForm(value)];
}

/** The values of well-known fields, such as `access_token`, at any depth, also in a text that is JSON or a form. */
export function wellKnownSecrets(value: Json | undefined, found: string[] = []): string[] {
  if (Array.isArray(value)) for (const item of value) wellKnownSecrets(item, found);
  else if (isObject(value))
    for (const name in value) {
      const item = value[name];
      if (typeof item === 'string' && FIELD.test(name)) found.push(...inField(name, item));
      else if (name === 'set-cookie' && Array.isArray(item))
        for (const cookie of item) wellKnownSecrets({ [name]: cookie }, found);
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

function inGivenData(name: string, value: Json): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => inGivenData(name, item));
  if (isObject(value)) return Object.entries(value).flatMap((entry) => inGivenData(...entry));
  if (typeof value !== 'string') return [];
  return GIVEN_FIELD.test(name) && isCredentialName(name) ? inField('password', value) : credentialsInProse(value);
}

/** The credentials among a workflow's inputs, and in the data within them, such as a webhook's payload. */
export function credentialsInInputs(inputs: JsonObject): string[] {
  const named = Object.entries(inputs).flatMap(([name, value]) =>
    typeof value === 'string' ? credentialsInInput(name, value) : inGivenData(name, value),
  );
  return wellKnownSecrets(inputs, named);
}

/** How much of the end of a JSON text is the start of a well-known field's value. */
export function unfinishedSecretLength(text: string): number {
  return (text.includes('"') && UNFINISHED.exec(text)?.[2]!.length) || 0;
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
