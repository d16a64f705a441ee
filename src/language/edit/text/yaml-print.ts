import { stringify } from 'yaml';
import { isExactNumber, isNumber } from '../../../model/exact-number.ts';
import { asText, isScalar, type Json, type Scalar } from '../../../model/json.ts';
import type { Item } from './entry-diff.ts';
import type { Quote, Style } from './yaml-style.ts';

/** A value as the part that stands beside its key or dash, and the whole lines below. */
export type Printed = { head: string; body: string[] };

/** The key or the dash that a value belongs to, at `column`. */
export type Place = { column: number; key?: string | undefined; quote?: Quote | undefined };

/** A map that takes the keys of an anchor, and overrides some. */
export class Merge {
  constructor(
    readonly anchor: string,
    readonly overrides: Item[],
  ) {}
}

/** Characters that only an escape can carry safely. */
const UNPRINTABLE = /(?![\n\t])[\p{Cc}\p{Cs}\u2028\u2029\uFEFF\uFFFE\uFFFF]/gu;

export function printFlow(value: Json | Merge, style: Style, quote?: Quote): string {
  if (isScalar(value)) return printScalar(value, style, true, quote);
  const parts = itemsOf(value).map((item) => printFlowItem(item, style, quote));
  if (Array.isArray(value)) return `[${parts.join(', ')}]`;
  if (value instanceof Merge) parts.unshift(`<<: *${value.anchor}`);
  return parts.length === 0 ? '{}' : `{ ${parts.join(', ')} }`;
}

export function printFlowItem({ key, value }: Item, style: Style, quote?: Quote): string {
  return (key === undefined ? '' : `${printKey(key, style)}: `) + printFlow(value, style, quote);
}

/** A block collection comes back with an empty head. */
export function printValue(value: Json | Merge, style: Style, { column, key, quote }: Place): Printed {
  if (typeof value === 'string' && value.includes('\n')) {
    const block = style.conservative ? undefined : printLiteral(value, column, column + style.indent);
    if (block) return block;
  }
  if (isScalar(value)) return { head: printScalar(value, style, false, quote), body: [] };
  const list = Array.isArray(value);
  const isShort = list && (key === 'after' || value.every(isNumber));
  if (isShort || itemsOf(value).length === 0) return { head: printFlow(value, style), body: [] };
  const inner = column + (key === undefined ? 2 : list ? style.listIndent : style.indent);
  return { head: '', body: printEntries(value, style, inner) };
}

export function printEntries(value: Json | Merge, style: Style, column: number): string[] {
  const lines = itemsOf(value).flatMap((item) => printEntry(item, style, column));
  return value instanceof Merge ? [`${' '.repeat(column)}<<: *${value.anchor}`, ...lines] : lines;
}

/** The whole lines of one entry of a block map or list. */
export function printEntry({ key, value }: Item, style: Style, column: number, quote?: Quote): string[] {
  const own = key === undefined ? style.linesOf?.(value) : undefined;
  if (own) return own.map((line) => line && ' '.repeat(column) + line);
  const printed = printValue(value, style, { column, key, quote });
  const { head, body } = key === undefined ? compact(printed) : printed;
  const label = key === undefined ? '-' : `${printKey(key, style)}:`;
  return [' '.repeat(column) + label + (head && ` ${head}`), ...body];
}

/** Starts a block collection on the line of its dash. */
export function compact(printed: Printed): Printed {
  const [first = '', ...body] = printed.body;
  return printed.head ? printed : { head: first.trimStart(), body };
}

/** A `|` block with its lines at `indent`, if one can hold the text. */
export function printLiteral(text: string, column: number, indent: number): Printed | undefined {
  if (text.search(UNPRINTABLE) >= 0 || /(^|\n)[ \t]*\n?$/.test(text.replace(/\n$/, ''))) return undefined;
  const indicator = /^\n*[ \t]/.test(text) ? indent - column : '';
  const lines = text.replace(/\n$/, '').split('\n');
  return {
    head: `|${indicator}${text.endsWith('\n') ? '' : '-'}`,
    body: lines.map((line) => line && ' '.repeat(indent) + line),
  };
}

export function printKey(key: string, style: Style, quote?: Quote): string {
  return !quote && /^[A-Za-z]$|^on$/.test(key) ? key : printScalar(key, style, true, quote);
}

/** Words such as `no` are quoted too, since tools that read YAML 1.1 would take them for something else. */
function printScalar(value: Scalar, style: Style, flow: boolean, quote?: Quote): string {
  if (isExactNumber(value)) return asText(value);
  const plain = stringify(value, { lineWidth: 0, compat: 'yaml-1.1' }).slice(0, -1);
  if (typeof value !== 'string') return plain;
  const needsEscapes = value.includes('\n') || value.search(UNPRINTABLE) >= 0;
  if (!quote && !needsEscapes && plain === value && value !== '<<' && !(flow && /[,[\]{}]/.test(value))) return value;
  const usual = value.includes("'") ? '"' : /["\\]/.test(value) ? "'" : style.quote;
  if (!needsEscapes && (quote ?? usual) === "'") return `'${value.replaceAll("'", "''")}'`;
  return JSON.stringify(value).replace(UNPRINTABLE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

function itemsOf(value: Json | Merge): Item[] {
  if (value instanceof Merge) return value.overrides;
  if (Array.isArray(value)) return value.map((item) => ({ value: item }));
  return Object.entries(value ?? {}).map(([key, item]: [string, Json]) => ({ key, value: item }));
}
