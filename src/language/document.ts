import { findNodeAtLocation, getNodeValue, parseTree, printParseErrorCode, type ParseError } from 'jsonc-parser';
import { isAlias, isMap, isNode, isScalar, isSeq, parseDocument as parseYaml, type Document } from 'yaml';
import { messageOf } from '../model/errors.ts';
import type { Json, Path } from '../model/json.ts';

export type Format = 'yaml' | 'json';

export interface Span {
  start: number;
  end: number;
}

/** A YAML or JSON text with its meaning. Offsets count a BOM. */
export interface SourceDocument {
  text: string;
  /** Undefined where there are `errors`; null for a file with nothing in it. */
  value: Json | undefined;
  errors: (Span & { message: string })[];
  /** Where the key or the value at a path is written, or undefined where it is not. */
  locate(path: Path, part: 'key' | 'value'): Span | undefined;
}

export function formatOf(file: string): Format | undefined {
  if (/\.ya?ml$/i.test(file)) return 'yaml';
  return /\.jsonc?$/i.test(file) ? 'json' : undefined;
}

function locateInYaml(document: Document, path: Path, part: 'key' | 'value'): Span | undefined {
  let node: unknown = document.contents;
  let key: unknown;
  for (const name of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node)
      ? node.items.find((item) => isScalar(item.key) && String(item.key.value) === name)
      : undefined;
    [key, node] = [pair?.key, isSeq(node) ? node.items[Number(name)] : pair?.value];
  }
  const found = part === 'key' ? (key ?? node) : (node ?? key);
  return isNode(found) && found.range ? { start: found.range[0], end: found.range[1] } : undefined;
}

function readYaml(text: string): SourceDocument {
  const document = parseYaml(text, { merge: true, prettyErrors: false, logLevel: 'silent' });
  const errors = document.errors.map(({ message, pos: [start, end] }) => ({ message, start, end }));
  let value: Json | undefined;
  try {
    // Aliases share their target, so this is cheap however far they would expand. The loader bounds the expansion.
    if (errors.length === 0) value = document.toJS({ maxAliasCount: -1 }) as Json;
  } catch (error) {
    errors.push({ message: messageOf(error), start: 0, end: 0 });
  }
  return { text, value, errors, locate: (path, part) => locateInYaml(document, path, part) };
}

function readJson(text: string): SourceDocument {
  const faults: ParseError[] = [];
  const tree = parseTree(text.replace(/^\uFEFF/, ' '), faults, { allowTrailingComma: true, allowEmptyContent: true });
  const errors = faults.slice(0, 1).map(({ error, offset, length }) => ({
    message: printParseErrorCode(error).replace(/\B[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`),
    start: offset,
    end: offset + length,
  }));
  return {
    text,
    // The clone turns the parser's objects without a prototype into ordinary ones.
    value: errors.length > 0 ? undefined : tree ? structuredClone(getNodeValue(tree) as Json) : null,
    errors,
    locate(path, part) {
      const node = tree && findNodeAtLocation(tree, path);
      const found = part === 'key' && node?.parent?.type === 'property' ? node.parent.children?.[0] : node;
      return found && { start: found.offset, end: found.offset + found.length };
    },
  };
}

export function parseDocument(text: string, format: Format): SourceDocument {
  return format === 'yaml' ? readYaml(text) : readJson(text);
}
