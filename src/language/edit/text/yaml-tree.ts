import { isAlias, isMap, isNode, isScalar, isSeq, parseDocument, type CST, type Document, type Pair } from 'yaml';
import { asText, type Json } from '../../../model/json.ts';
import { scalarValue } from '../../parse/read-yaml.ts';
import type { Span } from '../../parse/source-document.ts';

/** A span leaves out the anchor and tag before the node, and the comment and line break after it. */
type Base = Span & { anchor?: string; tag?: Span | undefined; /** Where its anchor and tag end. */ lead: number };

/** A scalar, or anything else that can only be replaced as a whole. */
export type Leaf = Base & { kind: 'leaf'; value: Json; block: boolean };
export type Collection = Base & { kind: 'map' | 'list'; flow: boolean; entries: Entry[] };
export type YamlNode = Leaf | Collection | (Base & { kind: 'alias'; name: string });

/** A key with its value, or a list item with its dash. A merge key has no `key`. */
export type Entry = Span & {
  key?: string | undefined;
  name?: YamlNode;
  /** Just past the colon or the dash, if there is one. */
  slot: number | undefined;
  node: YamlNode;
};

type Reader = { text: string; document: Document };

/** The exact places of a well-formed document's parts. An empty document has none. */
export function yamlTree(text: string): YamlNode | undefined {
  const document = parseDocument(text, { keepSourceTokens: true, merge: true, uniqueKeys: false, logLevel: 'error' });
  const root = read({ text, document }, document.contents, [], 0);
  return root.start === root.end ? undefined : root;
}

/** `before` holds the node's anchor and tag, if any, and `from` is where an empty node stands. */
function read(reader: Reader, node: unknown, before: CST.SourceToken[], from: number): YamlNode {
  const properties = before.filter(({ type }) => type === 'anchor' || type === 'tag');
  const lead = properties.map(spanOf).at(-1)?.end ?? from;
  const tag = properties.filter(({ type }) => type === 'tag').map(spanOf)[0];
  const [start = lead, end = lead] = isNode(node) && node.range && node.range[0] < node.range[1] ? node.range : [];
  const anchor = isNode(node) ? node.anchor : undefined;
  const base = { start, end, lead, tag, anchor };
  if (isAlias(node)) return { ...base, kind: 'alias', name: node.source };
  return readCollection(reader, node, base) ?? readLeaf(reader, node, base);
}

function readLeaf({ text, document }: Reader, node: unknown, base: Base): Leaf {
  const value = (isScalar(node) ? scalarValue(node) : isNode(node) ? node.toJS(document) : null) as Json;
  const written = text.slice(base.start, base.end);
  const block = isScalar(node) && /^[|>]/.test(written);
  // Blank lines at the end belong to the value only where the header says to keep them.
  const length = /^[|>]\d?\+/.test(written) ? written.replace(/\r?\n *$/, '').length : lastLineEnd(written);
  return { ...base, end: base.start + length, kind: 'leaf', value, block };
}

function lastLineEnd(written: string): number {
  const content = written.trimEnd().length;
  return content + written.slice(content).search(/[\r\n]|$/);
}

function readCollection(reader: Reader, node: unknown, base: Base): Collection | undefined {
  if (!(isMap(node) || isSeq(node)) || !node.srcToken) return undefined;
  // An unquoted `{{ template }}` is a map whose key is a map.
  if (isMap(node) && !node.items.every((pair) => isScalar(pair.key))) return undefined;
  const flow = node.flow === true;
  const tokens = (node.srcToken as { items: CST.CollectionItem[] }).items.filter(
    (item) => flow || item.start.some(({ type }) => type === 'seq-item-ind'),
  );
  const entries = isMap(node)
    ? node.items.map((pair) => readPair(reader, pair))
    : node.items.map((item, index) => readItem(reader, item, tokens[index]?.start ?? []));
  const span = flow ? {} : { start: entries[0]?.start ?? base.start, end: entries.at(-1)?.end ?? base.end };
  return { ...base, ...span, kind: isMap(node) ? 'map' : 'list', flow, entries };
}

function readItem(reader: Reader, item: unknown, before: CST.SourceToken[]): Entry {
  const slot = past(before, 'seq-item-ind');
  const node = read(reader, item, before, slot ?? 0);
  return { start: firstMark(before) ?? node.start, end: node.end, slot, node };
}

function readPair(reader: Reader, pair: Pair): Entry {
  const { start: before = [], sep = [] } = pair.srcToken ?? {};
  const slot = past(sep, 'map-value-ind');
  const name = read(reader, pair.key, before, (slot ?? 1) - 1) as Leaf;
  const node = read(reader, pair.value, sep, slot ?? name.end);
  const isMerge = reader.text.slice(name.start, name.end) === '<<';
  const key = isMerge ? undefined : asText(name.value ?? '');
  return { start: firstMark(before) ?? name.start, end: node.end, key, name, slot, node };
}

function firstMark(tokens: CST.SourceToken[]): number | undefined {
  return tokens.find(({ type }) => ['seq-item-ind', 'explicit-key-ind', 'anchor', 'tag'].includes(type))?.offset;
}

function past(tokens: CST.SourceToken[], indicator: CST.SourceToken['type']): number | undefined {
  return tokens.filter(({ type }) => type === indicator).map(spanOf)[0]?.end;
}

function spanOf({ offset, source }: CST.SourceToken): Span {
  return { start: offset, end: offset + source.length };
}
