import type { Json } from '../../../model/json.ts';
import type { Source } from './source.ts';
import type { YamlNode } from './yaml-tree.ts';

export type Quote = '"' | "'";

/** How a file is written, for the text that is added to it. */
export type Style = {
  /** How far a map is indented under its key. */
  indent: number;
  /** How far a list's dashes are indented under its key, which may be not at all. */
  listIndent: number;
  quote: Quote;
  /**
   * A block scalar absorbs the blank lines and indented comments that end up below it. A conservative edit gives up some
   * formatting to rule that out.
   */
  conservative: boolean;
  /** The lines, from column 0, of a list item that keeps the text it came with. */
  linesOf?: (item: Json) => string[] | undefined;
};

/** Infers each convention from its first example in the file. */
export function styleOf(source: Source, root: YamlNode | undefined, conservative: boolean): Style {
  const found: { map?: number; list?: number; quote?: Quote | undefined } = {};
  const look = (node: YamlNode): void => {
    if (node.kind === 'leaf') found.quote ??= quoteOf(source, node);
    if (node.kind === 'leaf' || node.kind === 'alias') return;
    for (const { start, node: child } of node.entries) {
      if (node.kind === 'map' && 'flow' in child && !child.flow) {
        found[child.kind] ??= source.column(child.start) - source.column(start);
      }
      look(child);
    }
  };
  if (root) look(root);
  const indent = found.map ?? (found.list || 2);
  return { indent, listIndent: found.list ?? indent, quote: found.quote ?? '"', conservative };
}

export function quoteOf(source: Source, node: YamlNode | undefined): Quote | undefined {
  const first = node?.kind === 'leaf' && node.start < node.end ? source.text[node.start] : undefined;
  return first === '"' || first === "'" ? first : undefined;
}
