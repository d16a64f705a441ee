import type { Span } from './source-document.ts';

/**
 * For each style of scalar: a pattern for its opening, and one for a single character. An escaped white space is
 * captured.
 */
const styles: [opening: RegExp, character: RegExp][] = [
  [/^"/, /(\\[nrtfv\s])|\\u[\da-f]{4}|\\x[\da-f]{2}|\\.|\S/gi],
  [/^'/, /''|\S/g],
  [/^[|>].*|^/, /\S/g],
];

/**
 * Where a part of a string stands in the YAML or JSON that spells it. Indenting and folding change only white space,
 * so the other characters are counted.
 */
export function spanInScalar(written: string, { text, start, end }: Span & { text: string }): Span | undefined {
  const [opening, character] = styles.find(([pattern]) => pattern.test(written))!;
  const skipped = opening.exec(written)![0].length;
  const marks = [...written.slice(skipped).matchAll(character)].filter(([, blank]) => !blank);
  const countTo = (offset: number): number => text.slice(0, offset).replace(/\s/g, '').length;
  const first = marks[countTo(start)];
  const last = marks[Math.max(countTo(start), countTo(end) - 1)];
  return first && last && { start: skipped + first.index, end: skipped + last.index + last[0].length };
}
