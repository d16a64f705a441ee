/** One way in which a secret turns up when a step passes it on. */
export interface Pattern {
  secret: string;
  /** Its pieces in order, each with all its spellings. */
  slots: string[][];
  /** It may be broken into lines between any two slots. */
  wraps: boolean;
  /** Every match holds one of these as it stands. */
  anchors: string[];
  /** No match is shorter. */
  length: number;
  /** No match is expected to be longer. */
  span: number;
}

const [SHORTEST_LINE, SHORTEST_ENCODED, LONGEST_ENCODED, LONGEST_ANCHOR] = [8, 4, 10_000, 12];

/** Each line is a pattern of its own, and a whole output may be a secret. */
const MOST_LINES = 1000;

/** Escapes that only one character has: those of C, of shells' quoting, of markup and of forms. */
const OWN_SPELLINGS: Record<string, string[]> = {
  '\n': ['\\n', '\r\n'],
  '\r': ['\\r'],
  '\t': ['\\t'],
  '\b': ['\\b'],
  '\f': ['\\f'],
  '\x1b': ['\\e', '\\E'],
  "'": ["'\\''", `'"'"'`, "''", '&apos;', '&#039;'],
  '"': ['""', '&quot;'],
  '&': ['&amp;'],
  '<': ['&lt;'],
  '>': ['&gt;'],
  ' ': ['+'],
};
const URL_SAFE: Record<string, string> = { '+': '-', '/': '_' };

const spellings = new Map<string, string[]>();

/** Each encoder escapes other characters, so each character is matched in any of its spellings. */
function spellingsOf(character: string): string[] {
  if (spellings.has(character)) return spellings.get(character)!;
  const [point, bytes] = [character.codePointAt(0)!, [...Buffer.from(character)]];
  const units = character.split('').map((unit) => unit.charCodeAt(0));
  const hex = (prefix: string, numbers: number[], width: number, suffix = ''): string[] => {
    const digits = numbers.map((number) => number.toString(16).padStart(width, '0'));
    return [digits, digits.map((each) => each.toUpperCase())].map((all) => prefix + all.join(prefix) + suffix);
  };
  const once = [
    character,
    `\\${character}`,
    ...(OWN_SPELLINGS[character] ?? []),
    ...hex('\\u', units, 4),
    ...hex('\\U', [point], 8),
    ...hex('\\u{', [point], 1, '}'),
    ...hex('\\x', bytes, 2),
    ...hex('\\x', [point], 2),
    ...hex('%', bytes, 2),
    ...hex('&#x', [point], 1, ';'),
    `&#${point};`,
    bytes.map((byte) => `\\${byte.toString(8).padStart(3, '0')}`).join(''),
    String.fromCharCode(...bytes),
  ];
  const twice = once.flatMap((text) => [JSON.stringify(text).slice(1, -1), text.replaceAll('%', '%25')]);
  const all = [...new Set([...once, ...twice])];
  spellings.set(character, all);
  return all;
}

const longestWord = (text: string, word: RegExp): string =>
  (text.match(word) ?? []).reduce((longest, each) => (each.length > longest.length ? each : longest), '');

function escaped(secret: string, text: string): Pattern {
  const slots = [...text.matchAll(/([\w-]+)|./gsu)].map(([piece, word]) => (word ? [word] : spellingsOf(piece)));
  const anchors = [longestWord(text, /[\w-]+/g).slice(0, LONGEST_ANCHOR)];
  return { secret, slots, wraps: false, anchors, length: text.length, span: text.length + slots.length * 24 };
}

/** A line break falls in one half of the anchoring word at most. */
function wrapped(secret: string, code: string): Pattern {
  const slots = [...code].map((digit) => (URL_SAFE[digit] ? [URL_SAFE[digit], ...spellingsOf(digit)] : [digit]));
  const word = longestWord(code, /\w+/g).slice(0, 2 * LONGEST_ANCHOR);
  const anchors = [word.slice(0, word.length >> 1), word.slice(word.length >> 1)];
  return { secret, slots, wraps: true, anchors, length: code.length, span: code.length * 3 + 100 };
}

/** Inside longer data, such as `user:password`, these are the characters that the secret alone decides, at each offset. */
function base64Of(bytes: Buffer): string[] {
  const inner = [0, 1, 2].map((offset) =>
    Buffer.concat([Buffer.alloc(offset), bytes])
      .toString('base64')
      .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
  );
  return [bytes.toString('base64').replace(/=+$/, ''), ...inner];
}

/** The secret and each of its lines, however escaped, and with `encoded` its base64 and hex too. */
export function patternsOf(secret: string, encoded: boolean): Pattern[] {
  const lines = secret.split('\n', MOST_LINES).map((line) => line.trim());
  const texts = new Set([secret, ...lines.filter((line) => line.length >= SHORTEST_LINE)]);
  const bytes = Buffer.from(secret);
  const fits = encoded && bytes.length >= SHORTEST_ENCODED && bytes.length <= LONGEST_ENCODED;
  const codes = new Set(fits ? [...base64Of(bytes), bytes.toString('hex')] : []);
  return [...[...texts].map((text) => escaped(secret, text)), ...[...codes].map((code) => wrapped(secret, code))];
}
