import { asText, isObject, valueAt, type Json, type Path } from '../model/json.ts';
import { withoutOriginals } from '../model/originals.ts';

const PEEKED_ENTRIES = 100;
const LINE = 200;
const PAGE = 50_000;

/** The top level of a value, which is small however large the value is. `size` counts characters or entries. */
export type Peek =
  | { kind: 'plain'; text: string }
  | { kind: 'text'; text: string; size: number }
  | { kind: 'list' | 'map'; size: number; entries: [string | number, Peek][] };

function preview(value: Json, most = LINE): Peek {
  if (typeof value === 'string') return { kind: 'text', text: value.slice(0, most), size: value.length };
  if (Array.isArray(value)) return { kind: 'list', size: value.length, entries: [] };
  if (isObject(value)) return { kind: 'map', size: Object.keys(value).length, entries: [] };
  return { kind: 'plain', text: asText(value) };
}

/** The start of a text, or a page of entries from `from` on, with a preview of each. */
function peek(whole: Json, from: number): Peek {
  const value = isObject(whole) ? withoutOriginals(whole) : whole;
  const top = preview(value, PAGE);
  if (!('entries' in top)) return top;
  const page = <Item>(items: Item[]): Item[] => items.slice(from, from + PEEKED_ENTRIES);
  if (Array.isArray(value)) top.entries = page(value).map((item, index) => [from + index, preview(item)]);
  else if (isObject(value)) top.entries = page(Object.keys(value)).map((name) => [name, preview(value[name]!)]);
  return top;
}

export function peekAt(whole: Json | undefined, path: Path, from: number): Peek | undefined {
  const value = valueAt(whole, path);
  return value === undefined ? undefined : peek(value, from);
}

/** The template that reads a part of the inputs, or of a step's output by a path that starts with its id. */
export function templateOf(root: 'steps' | 'inputs', path: Path): string {
  const part = (name: string | number): string =>
    typeof name === 'string' && /^[A-Za-z_]\w*$/.test(name) ? `.${name}` : `[${JSON.stringify(name)}]`;
  return `{{${root}${path.map(part).join('')}}}`;
}
