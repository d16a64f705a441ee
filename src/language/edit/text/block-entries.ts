import type { Item, Plan } from './entry-diff.ts';
import type { Source } from './source.ts';
import { printEntry } from './yaml-print.ts';
import { quoteOf, type Style } from './yaml-style.ts';
import type { Collection, Entry } from './yaml-tree.ts';

const BLANK_LINES = /(?:[ \t]*\r?\n)*/y;

/** Adds and removes lines of a block map or list, of which at least one entry stays, or that `isRefilled`. */
export function editBlockEntries(source: Source, style: Style, node: Collection, { kept, added }: Plan<Entry>): void {
  const { entries } = node;
  const column = source.column(node.start);
  const firstKept = entries.findIndex((entry) => kept.has(entry));
  const print = (item: Item, index: number): { lines: string; gap: string } => {
    const quote = node.kind === 'list' ? quoteOf(source, entries[index]?.node) : undefined;
    const lines = printEntry(item, style, column, quote);
    const standsApart = node.kind === 'list' || (column === 0 && lines.length > 1);
    const spaced =
      !style.conservative && standsApart && isSpaced(source, entries, node.kind === 'list' ? index : undefined);
    return { lines: asLines(lines), gap: spaced && lines[0] ? '\n' : '' };
  };
  const printAfter = (entry: Entry | undefined, index: number): { lines: string; gap: string }[] =>
    added.get(entry)?.map((item) => print(item, index)) ?? [];
  /** New items take the place of a removed one, below the comments that stood above it. */
  const isReplaced = (index: number): boolean => {
    const [previous, entry] = [entries[index - 1], entries[index]];
    return node.kind === 'list' && !!entry && !kept.has(entry) && added.has(previous) && source.startsLine(entry.start);
  };
  const keepsHead = isReplaced(0);

  entries.forEach((entry, index) => {
    if (isReplaced(index)) {
      const parts = printAfter(entries[index - 1], index).map(({ lines, gap }, at) => (at > 0 ? gap : '') + lines);
      return source.replace(source.lineStart(entry.start), source.nextLine(entry.end), parts.join(''));
    }
    if (!kept.has(entry)) {
      if (index > 0 && !kept.has(entries[index - 1]!)) removeBlanksAbove(source, entries, index);
      return removeEntry(source, style, entries, index, index < firstKept && !keepsHead);
    }
    if (index === firstKept && added.has(undefined) && !keepsHead) {
      const text = printAfter(undefined, index)
        .map(({ lines, gap }) => lines + gap)
        .join('');
      if (node.kind === 'list' && source.startsLine(entry.start)) source.insert(aboveComments(source, entry), text);
      else source.insert(entry.start, text.slice(column) + ' '.repeat(column));
    }
    if (isReplaced(index + 1)) return;
    for (const { lines, gap } of printAfter(entry, index))
      source.insert(pastComments(source, entry, column), gap + lines);
  });
}

/** Whether new items take the place of all those of a block list. */
export function isRefilled(source: Source, node: Collection, { added }: Plan<Entry>): boolean {
  return node.kind === 'list' && added.size > 0 && source.startsLine(node.start);
}

/** Removes the lines of an entry, but not the comments around it. */
export function removeLines(source: Source, style: Style, entry: Entry): void {
  source.remove(source.lineStart(entry.start), source.nextLine(entry.end));
  if (style.conservative) closeGap(source, source.nextLine(entry.end));
}

export function asLines(lines: string[]): string {
  return lines.map((line) => `${line}\n`).join('');
}

function removeEntry(source: Source, style: Style, entries: Entry[], index: number, leading: boolean): void {
  const entry = entries[index] as Entry;
  const end = source.nextLine(entry.end);
  const blanks = source.match(BLANK_LINES, end).length;
  const onDashLine = leading && !source.startsLine(entries[0]?.start ?? 0);
  if (onDashLine && entries.slice(0, index).every((_, i) => !hasComment(source, entries, i + 1))) {
    // The dash stays, and whatever comes next moves up beside it.
    return source.remove(entry.start, end + source.match(/\s*/y, end).length);
  }
  removeLines(source, style, entry);
  if (leading) source.remove(end, end + blanks);
  else if (blanks > 0 || end === source.text.length) removeBlanksAbove(source, entries, index);
}

function removeBlanksAbove(source: Source, entries: Entry[], index: number): void {
  const start = source.lineStart(entries[index]!.start);
  const above = source.text.slice(source.nextLine(entries[index - 1]?.end ?? 0), start);
  source.remove(start - (/(?<=^|\n)(?:[ \t]*\r?\n)*$/.exec(above)?.[0].length ?? 0), start);
}

/** Comments right above an item, in the column of its dash, belong to it. */
function aboveComments(source: Source, entry: Entry): number {
  const comment = new RegExp(` {${source.column(entry.start)}}#.*\\r?\\n`, 'y');
  let start = source.lineStart(entry.start);
  while (start > 1 && source.match(comment, source.lineStart(start - 1))) start = source.lineStart(start - 1);
  return start;
}

/** Removes what a block scalar above would absorb: blank lines, and the indentation of a comment. */
function closeGap(source: Source, offset: number): void {
  source.remove(offset, offset + source.match(/(?:[ \t]*\r?\n)*(?:[ \t]+(?=#))?/y, offset).length);
}

/** Comments right below an entry that are indented under it belong to it. */
function pastComments(source: Source, entry: Entry, column: number): number {
  const end = source.nextLine(entry.end);
  return end + source.match(new RegExp(`(?:(?:[ \\t]*\\r?\\n)* {${column + 1},}#.*\\r?\\n)*`, 'y'), end).length;
}

/** Whether a blank line separates the entry at `index` from its neighbour, or else any two entries. */
function isSpaced(source: Source, entries: Entry[], index: number | undefined): boolean {
  const places = index === undefined ? [...entries.keys()] : [index || 1];
  return places.some((place) => /\n[ \t]*\r?\n/.test(gapBefore(source, entries, place)));
}

function hasComment(source: Source, entries: Entry[], index: number): boolean {
  return /\n\s*#/.test(gapBefore(source, entries, index));
}

function gapBefore(source: Source, entries: Entry[], index: number): string {
  const [previous, entry] = [entries[index - 1], entries[index]];
  return previous && entry ? source.text.slice(previous.end, entry.start) : '';
}
