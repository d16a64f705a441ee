export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [name: string]: Json };

/** The way to a value inside a document: map keys and list positions. */
export type Path = (string | number)[];

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A value as it stands inside text: strings as they are, all else as JSON. */
export function asText(value: Json): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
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
export function mapLeaves(value: Json, change: (leaf: string | number | boolean | null) => Json): Json {
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, change));
  return isObject(value) ? mapValues(value, (item) => mapLeaves(item, change)) : change(value);
}

/** Undefined where the text is not JSON. */
export function parseJson(text: string): Json | undefined {
  try {
    return JSON.parse(text) as Json;
  } catch {
    return undefined;
  }
}

export function isDeeperThan(depth: number, value: Json | undefined): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth === 0 || Object.values(value).some((item) => isDeeperThan(depth - 1, item));
}
