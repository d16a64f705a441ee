import { parseTree, type Node } from 'jsonc-parser';
import { numberSpelt } from '../../../model/exact-number.ts';
import type { Span } from '../../parse/source-document.ts';

/** The exact places of a well-formed document's parts. An empty document has none. */
export function jsonTree(text: string): Node | undefined {
  const root = parseTree(text.replace(/^\uFEFF/, ' '), [], { allowTrailingComma: true });
  const keepSpelling = (node: Node): void => {
    if (node.type === 'number')
      Object.assign(node, { value: numberSpelt(text.slice(node.offset, node.offset + node.length)) });
    node.children?.forEach(keepSpelling);
  };
  if (root) keepSpelling(root);
  return root;
}

export function spanOf({ offset, length }: Node): Span {
  return { start: offset, end: offset + length };
}
