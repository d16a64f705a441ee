import { parseTree, type Node as JsonNode } from 'jsonc-parser';
import { isAlias, isMap, isNode, isScalar, isSeq, parseDocument as parseYaml } from 'yaml';
import type { Json, Path } from '../../model/json.ts';
import { limits } from '../../model/limits.ts';
import { parseDocument, type Format } from '../parse/parse-document.ts';
import { DEEPEST_SYNTAX, type Span } from '../parse/source-document.ts';

/** A syntax node, with its key if it has one. A `bare` one is an unquoted `{{ }}`, which YAML parses as a map. */
export interface Written extends Span {
  kind: 'map' | 'list' | 'scalar' | 'bare' | 'alias';
  path: Path;
  key?: Span;
  value: Json;
  children: Written[];
}

/** An error-tolerant parse: as much of a text as can be read. */
export interface LooseTree {
  text: string;
  root: Written;
  workflow: Json;
}

function written(kind: Written['kind'], path: Path, span: Span, children: Written[], scalar: unknown = null): Written {
  let value = scalar as Json;
  if (kind === 'list') value = children.map((child) => child.value);
  if (kind === 'map') value = Object.fromEntries(children.map((child) => [child.path.at(-1)!, child.value]));
  return { kind, path, ...span, value, children };
}

function fromYaml(text: string, node: unknown, path: Path, at: number): Written {
  const [start = at, end = at] = (isNode(node) && node.range) || [];
  const span = { start, end };
  if (isAlias(node)) return written('alias', path, span, []);
  if (isMap(node) && text.startsWith('{{', start)) return written('bare', path, span, [], text.slice(start, end));
  if (path.length > DEEPEST_SYNTAX || !(isMap(node) || isSeq(node)))
    return written('scalar', path, span, [], isScalar(node) ? node.value : null);
  if (isSeq(node)) {
    const items = node.items.map((item, index) => fromYaml(text, item, [...path, index], start));
    return written('list', path, span, items);
  }
  const entries = node.items.flatMap(({ key, value }): Written[] => {
    if (!isScalar(key) || !key.range) return [];
    const [start, end] = key.range;
    return [{ ...fromYaml(text, value, [...path, String(key.value)], end), key: { start, end } }];
  });
  return written('map', path, span, entries);
}

function fromJson(node: JsonNode | undefined, path: Path, at: number): Written {
  const spanOf = ({ offset, length }: JsonNode): Span => ({ start: offset, end: offset + length });
  if (!node?.children || path.length > DEEPEST_SYNTAX)
    return written('scalar', path, node ? spanOf(node) : { start: at, end: at }, [], node?.value);
  const children = node.children.map((child, index): Written => {
    if (child.type !== 'property') return fromJson(child, [...path, index], at);
    const [key, value] = child.children!;
    return { ...fromJson(value, [...path, String(key!.value)], spanOf(key!).end), key: spanOf(key!) };
  });
  return written(node.type === 'array' ? 'list' : 'map', path, spanOf(node), children);
}

function readRoot(text: string, format: Format): Written {
  const nothing = written('scalar', [], { start: 0, end: 0 }, []);
  if (text.length > limits.fileBytes) return nothing;
  try {
    if (format === 'json') return fromJson(parseTree(text.replace(/^\uFEFF/, ' ')), [], 0);
    const options = { schema: 'core', resolveKnownTags: false, uniqueKeys: false, prettyErrors: false };
    return fromYaml(text, parseYaml(text, options).contents, [], 0);
  } catch (error) {
    if (error instanceof RangeError) return nothing;
    throw error;
  }
}

export function everyWritten(node: Written): Written[] {
  return [node, ...node.children.flatMap(everyWritten)];
}

let last: { format: Format; tree: LooseTree } | undefined;

/** The last tree is cached, since the editor makes several requests for each text. */
export function looseTree(text: string, format: Format): LooseTree {
  if (last?.tree.text === text && last.format === format) return last.tree;
  const root = readRoot(text, format);
  // Only the strict parser expands aliases, since it bounds their expanded size.
  const aliased = everyWritten(root).some(({ kind }) => kind === 'alias');
  last = { format, tree: { text, root, workflow: (aliased && parseDocument(text, format).value) || root.value } };
  return last.tree;
}

export function holds(span: Span | undefined, offset: number): boolean {
  return span !== undefined && span.start <= offset && offset <= span.end;
}

/** The innermost entry whose key or value holds an offset. */
export function writtenAt(node: Written, offset: number): Written {
  const child = node.children.findLast((each) => holds(each.key, offset) || holds(each, offset));
  if (!child) return node;
  return holds(child.key, offset) ? child : writtenAt(child, offset);
}

export function writtenOn(root: Written, path: Path): Written | undefined {
  return path.reduce<Written | undefined>(
    (node, name) =>
      typeof name === 'number' ? node?.children[name] : node?.children.find((child) => child.path.at(-1) === name),
    root,
  );
}

/** A scalar's source with its escapes decoded, and padded so that offsets still match the file. */
export function spelling(text: string, { start, end }: Span): string {
  const source = text.slice(start, end);
  if (source.startsWith("'")) return source.replace(/''(.*?)''/g, " '$1' ");
  return source.startsWith('"') ? source.replace(/\\"(.*?)\\"/g, ' "$1" ').replace(/\\[nrt]/g, '  ') : source;
}

export function withoutQuotes(text: string, { start, end }: Span): Span {
  return /^(['"]).*\1$/.test(text.slice(start, end)) ? { start: start + 1, end: end - 1 } : { start, end };
}

/** The line that holds an offset, without its line break. */
export function lineAt(text: string, offset: number): Span {
  const rest = text.slice(offset).search(/[\r\n]|$/);
  const start = offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
  return { start, end: offset + rest };
}
