import { diffArrays } from 'diff';
import { parseDocument } from 'yaml';
import type { Source } from './source.ts';
import type { Leaf } from './yaml-tree.ts';

/** Past this many changed words a text counts as new, which bounds the cost of comparing. */
const MAX_CHANGES = 400;

/**
 * Changes the words of a scalar that spans several lines, and leaves the others wrapped as they are. Returns false if
 * the scalar's style cannot hold the new text.
 */
export function reword(source: Source, node: Leaf, value: string): boolean {
  const written = source.text.slice(node.start, node.end);
  if (typeof node.value !== 'string' || !written.includes('\n')) return false;
  const open = /^(?:[|>].*\s*|["'])?/.exec(written)?.[0] ?? '';
  const close = /^["']$/.test(open) ? open : (/\s*$/.exec(written)?.[0] ?? '');
  const spellings = wordsOf(written.slice(open.length, written.length - close.length));
  const changes = diffArrays(wordsOf(node.value), wordsOf(value), { maxEditLength: MAX_CHANGES });
  if (!changes) return false;

  const indent = /\n( *)\S/.exec(written)?.[1] ?? '';
  const spell = (word: string): string => {
    const folded = written.startsWith('|') ? word : word.replace('\n', '\n\n');
    return folded.replace(/\n(?!\n)/g, `\n${indent}`);
  };
  const parts = changes.flatMap(({ added, removed, value: words }) => {
    const spelled = added ? words.map(spell) : spellings.splice(0, words.length);
    return removed ? [] : spelled;
  });
  const text = open + parts.join('') + close;
  const check = parseDocument(`key: ${text}\n`);
  if (check.errors.length > 0 || check.get('key') !== value) return false;
  source.replace(node.start, node.end, text);
  return true;
}

/** Words, alternating with the white space between them. */
function wordsOf(text: string): string[] {
  return text.trim().split(/(\s+)/);
}
