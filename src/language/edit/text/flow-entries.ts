import type { Span } from '../../parse/source-document.ts';
import type { Item, Plan } from './entry-diff.ts';
import type { Source } from './source.ts';

/** Prints an item. `indent` is that of its line if it gets a line of its own. */
type Print = (item: Item, indent: string | undefined) => string;

/** What can stand between two entries, other than the comma, in YAML and in JSON. */
const GAP = /(?:\s|#.*|\/\/.*|\/\*[^]*?\*\/)*/y;
const REST_OF_LINE = /(?:[ \t,]|\/\*(?:(?!\*\/).)*\*\/)*(?:(?:#|\/\/).*)?\r?\n/y;
const SPACES = /[ \t]*/y;

/** Adds and removes entries between brackets, in YAML and JSON alike, and keeps the commas right. */
export function editFlowEntries<Entry extends Span>(
  source: Source,
  collection: Span & { entries: Entry[] },
  { kept, added }: Plan<Entry>,
  print: Print,
): void {
  const { entries } = collection;
  if (kept.size === entries.length && added.size === 0) return;
  const first = entries.find((entry) => kept.has(entry));
  const last = entries.findLast((entry) => kept.has(entry));
  const trailingComma = entries.slice(-1).some((entry) => commaAfter(source, entry) !== undefined);

  const leading = added.get(undefined) ?? [];
  // In a list, the comments above an item are about that item.
  const opening = leading[0]?.key === undefined ? source.match(REST_OF_LINE, collection.start + 1) : '';
  if (first && opening && source.startsLine(entries[0]!.start)) {
    const indent = source.indent(entries[0]!.start);
    const at = kept.has(entries[0]!) ? collection.start + 1 + opening.length : source.lineStart(entries[0]!.start);
    source.insert(at, leading.map((item) => `${indent}${print(item, indent)},\n`).join(''));
  } else if (first) {
    const indent = source.startsLine(first.start) ? source.indent(first.start) : undefined;
    const gap = indent === undefined ? ' ' : `\n${indent}`;
    source.insert(first.start, leading.map((item) => `${print(item, indent)},${gap}`).join(''));
  } else source.insert(collection.start + 1, leading.map((item) => print(item, undefined)).join(', '));

  entries.forEach((entry, index) => {
    if (kept.has(entry)) append(source, entry, added.get(entry) ?? [], entry !== last || trailingComma, print);
    else remove(source, entry, entries[index - 1], last !== undefined && entry.start > last.start);
  });
}

/** Whether the text between the brackets is free of comments, so that nothing is lost by writing it anew. */
export function isBare(source: Source, { start, end, entries }: Span & { entries: Span[] }): boolean {
  return [...entries, { start: end - 1 }].every((entry, index) =>
    /^[\s,]*$/.test(source.text.slice(entries[index - 1]?.end ?? start + 1, entry.start)),
  );
}

function append(source: Source, entry: Span, items: Item[], endWithComma: boolean, print: Print): void {
  const rest = items.length > 0 && source.startsLine(entry.start) ? source.match(REST_OF_LINE, entry.end) : '';
  const comma = commaAfter(source, entry);
  const ownLines = rest !== '' && (comma ?? 0) < entry.end + rest.length;
  if (ownLines) {
    const indent = source.indent(entry.start);
    const lines = items.map((item) => indent + print(item, indent)).join(',\n');
    source.insert(entry.end + rest.length, `${lines}${endWithComma ? ',' : ''}\n`);
  } else source.insert(entry.end, items.map((item) => `, ${print(item, undefined)}`).join(''));

  const needsComma = ownLines || endWithComma;
  if (needsComma && comma === undefined) source.insert(entry.end, ',');
  if (!needsComma && comma !== undefined) source.remove(comma, comma + 1);
}

function remove(source: Source, entry: Span, previous: Span | undefined, atTail: boolean): void {
  const comma = commaAfter(source, entry);
  if (comma !== undefined) source.remove(comma, comma + 1);
  const rest = source.startsLine(entry.start) ? source.match(REST_OF_LINE, entry.end) : '';
  if (rest) return source.remove(source.lineStart(entry.start), entry.end + rest.length);

  const end = comma === entry.end ? comma + 1 : entry.end;
  if (atTail && previous && !source.startsLine(entry.start)) {
    const spaces = /[ \t]*$/.exec(source.text.slice(previous.end, entry.start))?.[0] ?? '';
    return source.remove(entry.start - spaces.length, end);
  }
  // A YAML comment needs the space before it.
  const spaces = source.match(SPACES, end);
  source.remove(entry.start, source.text[end + spaces.length] === '#' ? end : end + spaces.length);
}

function commaAfter(source: Source, entry: Span): number | undefined {
  const offset = entry.end + source.match(GAP, entry.end).length;
  return source.text[offset] === ',' ? offset : undefined;
}
