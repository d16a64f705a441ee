import type { Pattern } from './secret-patterns.ts';

export type Match = { start: number; end: number; secret: string };

/** How much text before a match can bear on it. */
export const CONTEXT = 16;

const [GRAM, BUCKETS, LONGEST_STRIDE] = [3, 1 << 14, 10];
const FULL_LINE = new RegExp(`^[\\w+/%\\\\-]{${CONTEXT}}$`);
/** Also as JSON escapes it, with the next line's indent and its sign in a diff. */
const LINE_BREAK = /(?:\s|\\+(?:[nr]|$)){1,40}([+>-])?/y;

const bucketAt = (text: string, at: number): number =>
  ((text.charCodeAt(at) << 9) ^ (text.charCodeAt(at + 1) * 37) ^ (text.charCodeAt(at + 2) << 2)) & (BUCKETS - 1);

/** Early in a match only a line of code counts as wrapped, or a log would hold back the ends of ordinary lines. */
function afterLineBreak(text: string, at: number, matched: number): number[] {
  LINE_BREAK.lastIndex = at;
  const found = LINE_BREAK.exec(text);
  if (!found || (matched < 4 && !FULL_LINE.test(text.slice(Math.max(0, at - CONTEXT), at)))) return [];
  return found[1] ? [LINE_BREAK.lastIndex - 1, LINE_BREAK.lastIndex] : [LINE_BREAK.lastIndex];
}

/** The end of the longest match at `start`, or -1. It is `open` where more text could make a match, or a longer one. */
function matchAt({ slots, wraps }: Pattern, text: string, start: number): { end: number; open: boolean } {
  let [places, open] = [[start], false];
  for (let index = 0; index < slots.length && places.length > 0; index++) {
    if (wraps && index > 0) places = places.flatMap((at) => [at, ...afterLineBreak(text, at, index)]);
    const next: number[] = [];
    for (const at of places)
      for (const spelling of slots[index]!) {
        const end = at + spelling.length;
        if (end > text.length) open ||= spelling.startsWith(text.slice(at));
        else if (text.startsWith(spelling, at) && !next.includes(end)) next.push(end);
      }
    places = next;
  }
  return { end: Math.max(-1, ...places), open };
}

/** Where a match may start, in order, going by the first `length` characters. */
function startsOf({ slots }: Pattern, text: string, from: number, length: number): number[] {
  const starts: number[] = [];
  for (const head of new Set(slots[0]!.map((spelling) => spelling.slice(0, length))))
    for (let at = text.indexOf(head, from); at >= 0; at = text.indexOf(head, at + 1)) starts.push(at);
  return starts.sort((one, other) => one - other);
}

/**
 * Finds many patterns in one quick pass. It looks only at every few characters of a text, for a piece of some anchor,
 * and matches just the patterns whose anchors are there.
 */
export class PatternSet {
  private readonly patterns: Pattern[] = [];
  /** Those with an anchor that is too short to look for. */
  private readonly unanchored: Pattern[] = [];
  private readonly grams = new Map<number, { pattern: Pattern; anchor: string; offset: number }[]>();
  private filled: Uint8Array | undefined;
  private stride = LONGEST_STRIDE;

  add(pattern: Pattern): void {
    this.patterns.push(pattern);
    if (pattern.anchors.some(({ length }) => length < GRAM)) return void this.unanchored.push(pattern);
    this.filled ??= new Uint8Array(BUCKETS);
    for (const anchor of pattern.anchors) {
      this.stride = Math.min(this.stride, anchor.length - GRAM + 1);
      for (let offset = 0; offset < this.stride; offset++) {
        const bucket = bucketAt(anchor, offset);
        if (!this.filled[bucket]) this.grams.set(bucket, []);
        this.filled[bucket] = 1;
        this.grams.get(bucket)!.push({ pattern, anchor, offset });
      }
    }
  }

  /** Adds the matches that start at `from` or later. */
  find(text: string, from: number, matches: Match[]): void {
    for (const pattern of this.candidates(text)) {
      let taken = 0;
      for (const start of startsOf(pattern, text, from, Infinity)) {
        if (start < taken || start + pattern.length > text.length) continue;
        const { end } = matchAt(pattern, text, start);
        if (end > start) matches.push({ start, end: (taken = end), secret: pattern.secret });
      }
    }
  }

  /** The first place at `from` or later where a match may start that the text does not finish, or else its length. */
  firstOpen(text: string, from: number): number {
    let first = text.length;
    for (const pattern of this.patterns) {
      const starts = startsOf(pattern, text, Math.max(from, text.length - pattern.span), 1);
      first = starts.find((start) => start < first && matchAt(pattern, text, start).open) ?? first;
    }
    return first;
  }

  private candidates(text: string): Iterable<Pattern> {
    const { filled, stride, grams } = this;
    if (!filled) return this.unanchored;
    let found: Set<Pattern> | undefined;
    for (let at = 0, last = text.length - GRAM; at <= last; at += stride) {
      const bucket = bucketAt(text, at);
      if (filled[bucket] === 0) continue;
      for (const { pattern, anchor, offset } of grams.get(bucket)!)
        if (text.startsWith(anchor, at - offset)) (found ??= new Set(this.unanchored)).add(pattern);
    }
    return found ?? this.unanchored;
  }
}
