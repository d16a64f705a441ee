import { limits } from '../../model/limits.ts';
import { messages } from './messages.ts';
import { emptyWord, escapeAt, peek, take, takeValue, VALUE, type Scan, type Word } from './scan-state.ts';

const WORD_ENDS = ' \t\n;&|<>()';
const PARAMETER = /[#!]?(?:\w+|[@*#?$!-])?/y;
const DEFAULT_OPERATOR = /:?[-=?+]/y;

/** Runs `read` one level deeper. Past the nesting limit the rest is not scanned, which bounds the stack and the work. */
export function nested(scan: Scan, read: () => void): void {
  if (++scan.depth <= limits.nesting) read();
  else {
    const rest = emptyWord(scan);
    readLiteral(scan, rest, '', 'bare');
    scan.findings.push({ flow: rest.flow, message: messages.nesting });
  }
  scan.depth--;
}

/** Reads up to and over `closer`, with no expansions. */
function readLiteral(scan: Scan, word: Word, closer: string, quoting: 'single' | 'ansi' | 'bare'): void {
  for (let char; (char = peek(scan)) && char !== closer;) {
    if (char === VALUE) takeValue(scan, word, quoting);
    else {
      if (char === '\\' && quoting !== 'single') {
        if (peek(scan, 1) === VALUE) escapeAt(scan, scan.at);
        else scan.at++;
      }
      word.text += peek(scan);
      scan.at++;
    }
  }
  scan.at++;
}

function readBackslash(scan: Scan, word: Word, quoted: boolean): void {
  const next = peek(scan, 1);
  if (next !== VALUE) {
    if (next !== '\n') word.text += next;
    scan.at += 2;
    return;
  }
  // In quotes the backslash is text. Outside them it would quote the value, which is quoted already.
  scan.edits.push({ start: scan.at, end: ++scan.at, text: quoted ? '\\\\' : '' });
}

/** Reads to the bracket that closes `open` brackets, all of which the shell evaluates as arithmetic. */
export function readArithmetic(scan: Scan, brackets: '()' | '[]' | '{}', open: number): void {
  const inside = emptyWord(scan);
  for (let char; open > 0 && (char = peek(scan));) {
    if (char === brackets[0]) open++;
    if (char === brackets[1]) open--;
    readPart(scan, inside, false);
  }
  scan.findings.push({ flow: inside.flow, message: messages.arithmetic });
}

/** Reads the rest of a `${…}`. */
function readParameter(scan: Scan, word: Word, quoted: boolean): void {
  take(scan, PARAMETER);
  if (peek(scan) === VALUE) scan.findings.push({ flow: [scan.at], message: messages.name });
  if (take(scan, /\[/y)) readArithmetic(scan, '[]', 1);
  const isDefault = take(scan, DEFAULT_OPERATOR) !== '';
  if (!isDefault && peek(scan) === ':') return readArithmetic(scan, '{}', 1);
  for (let char; (char = peek(scan)) && char !== '}';) {
    // Within double quotes, a single quote is text in a default but still quotes in a pattern.
    if (char === "'" && quoted && isDefault) scan.at++;
    else if (char === '\\' || char === '$') readExpansion(scan, word, quoted);
    else readPart(scan, word, false);
  }
  scan.at++;
}

function readExpansion(scan: Scan, word: Word, quoted: boolean): void {
  if (peek(scan) === '\\') return readBackslash(scan, word, quoted);
  if (peek(scan, 1) === VALUE) escapeAt(scan, scan.at);
  const opener = take(scan, quoted ? /\$(?:\(\(|[({[$])?/y : /\$(?:\(\(|[({[$'])?/y);
  if (opener === "$'") return readLiteral(scan, word, "'", 'ansi');
  word.text += '$';
  if (opener === '$' || opener === '$$') return;
  nested(scan, () => {
    if (opener === '$((') readArithmetic(scan, '()', 2);
    else if (opener === '$[') readArithmetic(scan, '[]', 1);
    else if (opener === '${') readParameter(scan, word, quoted);
    else word.flow.push(scan.substitution(scan));
  });
}

/** Reads one character, or the whole quotation or expansion that it opens. */
function readPart(scan: Scan, word: Word, quoted: boolean): void {
  const char = peek(scan);
  if (char === VALUE) takeValue(scan, word, quoted ? 'double' : 'bare');
  else if (char === '\\' || char === '$') readExpansion(scan, word, quoted);
  else {
    scan.at++;
    if (char === '`') {
      const inside = emptyWord(scan);
      readLiteral(scan, inside, '`', 'bare');
      scan.findings.push({ flow: inside.flow, message: messages.backticks });
      word.text += '$';
    } else if (char === '"' && !quoted) readExpanding(scan, word, '"');
    else if (char === "'" && !quoted) readLiteral(scan, word, "'", 'single');
    else {
      word.text += char;
      return;
    }
  }
  word.plain = false;
}

/** Reads the inside of double quotes, or with no `closer` the body of a heredoc. */
export function readExpanding(scan: Scan, word: Word, closer: '"' | ''): void {
  for (let char; (char = peek(scan)) && char !== closer;) readPart(scan, word, true);
  scan.at++;
}

export function readWord(scan: Scan): Word {
  const word = emptyWord(scan);
  while (!WORD_ENDS.includes(peek(scan))) readPart(scan, word, false);
  return word;
}
