import { isExactNumber, isLongInteger, jsonSpellingOf, numberSpelt, type ExactNumber } from './exact-number.ts';
import { originalOf, ORIGINALS } from './originals.ts';

export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [name: string]: Json };

/** The way to a value inside a document: map keys and list positions. */
export type Path = (string | number)[];

export type Scalar = null | boolean | number | string | ExactNumber;

export function isScalar(value: unknown): value is Scalar {
  return typeof value !== 'object' || value === null || isExactNumber(value);
}

/** A map. An `ExactNumber` is none. */
export function isObject(value: unknown): value is JsonObject {
  return !isScalar(value) && !Array.isArray(value);
}

/** A value as it stands inside text: strings and numbers as they are written, all else as JSON. */
export function asText(value: Json): string {
  if (typeof value === 'string') return value;
  return isExactNumber(value) ? value.$batonNumber : stringifyJson(value);
}

/** Only own members are read, so `constructor` and `__proto__` are names like any other. */
export function member(value: unknown, name: string | number): Json | undefined {
  if (value === null || value === undefined || !Object.hasOwn(value, name)) return undefined;
  return (value as JsonObject)[name];
}

export function valueAt(value: unknown, path: Path): Json | undefined {
  return path.reduce<Json | undefined>(member, value as Json);
}

export function mapValues<From, To>(
  object: Record<string, From>,
  change: (value: From, name: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(object).map(([name, value]) => [name, change(value, name)]));
}

/** Copies a value with each string, number, boolean and null in it replaced. */
export function mapLeaves(value: Json, change: (leaf: Scalar) => Json): Json {
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, change));
  return isObject(value) ? mapValues(value, (item) => mapLeaves(item, change)) : change(value);
}

export function isDeeperThan(depth: number, value: Json | undefined): boolean {
  if (value === undefined || isScalar(value)) return false;
  return depth === 0 || Object.values(value).some((item) => isDeeperThan(depth - 1, item));
}

// Users' data goes in and out of JSON text here, and keeps its numbers. Baton's own records use plain `JSON`.

/** Most texts have no such number, and need only the native parser. It may also match inside a string. */
export const MAY_BE_RESPELT = /(?:^|[\s:,[])(?:-0(?![.\d])|-?(?:[\d.]{16}|\d+\.\d*0(?!\d)|[\d.]+[eE]|0\.0{6}))/;
export const JSON_TOKEN = /\\.|"|-?\d[\d.eE+-]*/g;
const MARKED_NUMBER = /\{\s*"\$batonNumber": ?"([^"]*)"\s*\}/g;

/** Throws as `JSON.parse` does. */
export function parseJsonOrThrow(text: string): Json {
  const value = JSON.parse(text) as Json;
  if (!MAY_BE_RESPELT.test(text)) return value;
  let inString = false;
  const marked = text.replace(JSON_TOKEN, (token) => {
    if (token === '"') inString = !inString;
    return inString || token === '"' ? token : JSON.stringify(numberSpelt(token));
  });
  return JSON.parse(marked) as Json;
}

/** Undefined where the text is not JSON. */
export function parseJson(text: string): Json | undefined {
  try {
    return parseJsonOrThrow(text);
  } catch {
    return undefined;
  }
}

/** Bytes that are no text are written as bytes, so that nothing takes their stand-in for them. */
function hideOriginals(this: object, name: string, item: unknown): unknown {
  const base64 = originalOf(this, name)?.base64;
  return name === ORIGINALS ? undefined : base64 === undefined ? item : { $batonBytes: base64 };
}

export function stringifyJson(value: unknown, indent?: number): string {
  const text = JSON.stringify(value, null, indent);
  if (!text?.includes('"$baton')) return text;
  const visible = JSON.stringify(value, hideOriginals, indent);
  return visible.replace(MARKED_NUMBER, (whole, $batonNumber: string) =>
    isExactNumber({ $batonNumber }) ? jsonSpellingOf({ $batonNumber }) : whole,
  );
}

function isPlain(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return !isExactNumber(value) && !(ORIGINALS in value) && Object.values(value).every(isPlain);
}

/** A value for JavaScript that is not ours. `long` says what stands for a whole number that is too long for it. */
export function toPlain<Value>(value: Value, long: (digits: string) => unknown = Number): Value {
  if (isPlain(value)) return value;
  return JSON.parse(JSON.stringify(value, hideOriginals), (_, item: unknown) => {
    if (!isExactNumber(item)) return item;
    return isLongInteger(item.$batonNumber) ? long(item.$batonNumber) : (JSON.parse(jsonSpellingOf(item)) as unknown);
  }) as Value;
}

/** A value from JavaScript that is not ours, where a long whole number is a `bigint`. */
export function fromPlain<Value>(value: Value): Value {
  const text = JSON.stringify(value, (_, item: unknown) =>
    typeof item === 'bigint' ? numberSpelt(String(item)) : item,
  );
  return text === undefined ? value : (JSON.parse(text) as Value);
}
