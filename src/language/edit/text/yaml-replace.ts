import { isScalar, type Json } from '../../../model/json.ts';
import { asLines, removeLines } from './block-entries.ts';
import type { Source } from './source.ts';
import {
  compact,
  printEntries,
  printFlow,
  printLiteral,
  printValue,
  type Merge,
  type Place,
  type Printed,
} from './yaml-print.ts';
import { reword } from './yaml-reword.ts';
import { quoteOf, type Style } from './yaml-style.ts';
import type { Collection, Entry, YamlNode } from './yaml-tree.ts';

/** Where a node stands: under an entry, or at the top of the document. */
export type Site = { entry?: Entry; flow: boolean };

/** Writes another value in a node's place. Its anchor and the comments beside it stay. */
export function replaceNode(source: Source, style: Style, node: YamlNode, value: Json | Merge, site: Site): void {
  const { entry, flow } = site;
  // An empty string must be quoted, so its quotes say nothing about the file's style.
  const quote = node.kind === 'leaf' && node.value === '' ? undefined : quoteOf(source, node);
  if (node.tag) source.remove(node.tag.start, node.tag.end + (node.tag.end < node.start && !isBlock(node) ? 1 : 0));
  if (flow) return source.replace(node.start, node.end, pad(node, printFlow(value, style, quote)));
  if (node.kind === 'leaf' && typeof value === 'string' && reword(source, node, value)) return;

  const printed = entry
    ? printUnder(source, style, node, value, { column: source.column(entry.start), key: entry.key, quote })
    : printRoot(value, style);
  const besideDash = entry?.name === undefined && !node.anchor && !(entry && source.startsLine(node.start));
  const { head, body } = besideDash ? compact(printed) : printed;
  if (isBlock(node)) return replaceBlock(source, style, node, { head, body }, entry);

  const isBlockScalar = node.kind === 'leaf' && node.block;
  const end = isBlockScalar ? node.start + source.match(/\S+/y, node.start).length : node.end;
  const below = source.nextLine(end);
  const gap = source.text.slice(node.lead, node.start);
  if (head) source.replace(node.start, end, pad(node, head));
  else source.remove(gap.includes('#') ? node.start : node.lead, end);
  source.replace(below, source.nextLine(node.end), asLines(body));
}

export function printRoot(value: Json | Merge, style: Style): Printed {
  const body = isScalar(value) ? [] : printEntries(value, style, 0);
  return { head: body.length > 0 ? '' : printFlow(value, style), body };
}

/** Keeps the style that the old value was written in, where it suits the new one. */
function printUnder(source: Source, style: Style, node: YamlNode, value: Json | Merge, place: Place): Printed {
  if (node.kind === 'leaf' && node.block && typeof value === 'string' && !style.conservative) {
    const written = /\n( +)\S/.exec(source.text.slice(node.start, node.end))?.[1]?.length;
    const literal = printLiteral(value, place.column, written ?? place.column + style.indent);
    if (literal) return literal;
  }
  const isFlowList = node.kind === 'list' && node.flow && Array.isArray(value);
  const staysFlow = isFlowList && value.every(isScalar);
  const staysEscaped =
    place.quote && node.kind === 'leaf' && typeof value === 'string' && /\n/.test(node.value as string);
  if (staysFlow || staysEscaped) return { head: printFlow(value, style, place.quote), body: [] };
  return printValue(value, style, place);
}

function replaceBlock(source: Source, style: Style, node: Collection, { head, body }: Printed, entry?: Entry): void {
  const [first, ...rest] = node.entries as [Entry, ...Entry[]];
  if (entry && source.startsLine(first.start)) {
    source.insert(node.lead, head && ` ${head}`);
    source.insert(source.nextLine(node.lead), asLines(body));
    removeLines(source, style, first);
  } else source.replace(first.start, source.nextLine(first.end), asLines([head, ...body]));
  for (const other of rest) removeLines(source, style, other);
}

function isBlock(node: YamlNode): node is Collection & { flow: false } {
  return 'flow' in node && !node.flow;
}

/** An empty value has no space before it yet. */
function pad(node: YamlNode, text: string): string {
  return node.start === node.end ? ` ${text}` : text;
}
