import { parseTree, type Node } from 'jsonc-parser';
import type { Span } from '../../parse/source-document.ts';

/** The exact places of a well-formed document's parts. An empty document has none. */
export function jsonTree(text: string): Node | undefined {
  return parseTree(text.replace(/^\uFEFF/, ' '), [], { allowTrailingComma: true });
}

export function spanOf({ offset, length }: Node): Span {
  return { start: offset, end: offset + length };
}
