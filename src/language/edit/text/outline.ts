import { visit, type Node } from 'jsonc-parser';
import { Parser, type CST } from 'yaml';
import type { Path } from '../../../model/json.ts';
import type { Format } from '../../parse/parse-document.ts';
import type { Span } from '../../parse/source-document.ts';
import { jsonTree, spanOf } from './json-tree.ts';
import { yamlTree, type YamlNode } from './yaml-tree.ts';

/** A key with its value, a list item with its dash, or the whole document. */
export type Part = Span & { path: Path };

/** Where a text's entries and comments stand, each in the order of the text. */
export type Outline = { parts: Part[]; comments: Span[] };

function yamlParts(node: YamlNode, path: Path): Part[] {
  if (node.kind === 'leaf' || node.kind === 'alias') return [];
  return node.entries.flatMap(({ start, end, key, node: inner }, index) => {
    const at = [...path, node.kind === 'list' ? index : (key ?? '<<')];
    return [{ start, end, path: at }, ...yamlParts(inner, at)];
  });
}

function commentTokens(token: unknown): Span[] {
  if (typeof token !== 'object' || token === null) return [];
  const { type, offset, source } = token as CST.SourceToken;
  if (type === 'comment') return [{ start: offset, end: offset + source.trimEnd().length }];
  return Object.values(token).flatMap(commentTokens);
}

function yamlOutline(text: string): Outline {
  const root = yamlTree(text);
  return {
    parts: root ? [{ start: root.start, end: root.end, path: [] }, ...yamlParts(root, [])] : [],
    comments: commentTokens(text.includes('#') && [...new Parser().parse(text)]).sort((a, b) => a.start - b.start),
  };
}

function jsonParts(entry: Node, path: Path): Part[] {
  const value = entry.type === 'property' ? entry.children?.[1] : entry;
  const inner = (value?.children ?? []).flatMap((child, index) =>
    jsonParts(child, [...path, child.type === 'property' ? (child.children![0]!.value as string) : index]),
  );
  return [{ ...spanOf(entry), path }, ...inner];
}

function jsonOutline(text: string): Outline {
  const root = jsonTree(text);
  const comments: Span[] = [];
  visit(text, { onComment: (start, length) => void comments.push({ start, end: start + length }) });
  return { parts: root ? jsonParts(root, []) : [], comments };
}

export function outlineOf(text: string, format: Format): Outline {
  return format === 'yaml' ? yamlOutline(text) : jsonOutline(text);
}
