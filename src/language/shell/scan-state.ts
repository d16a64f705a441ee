/** Marks a template's value in the scanned text. No command can hold a real NUL. */
export const VALUE = '\0';

/**
 * The offsets of the values whose text ends up in some place: a word, a pipe, a heredoc. Flows hold each other by
 * reference, because a heredoc's body is read only after the command that it feeds.
 */
export type Flow = (number | Flow)[];

/** What surrounds a value. `words` is a whole bare argument, the one place where a list may be several words. */
export type Quoting = 'words' | 'bare' | 'double' | 'single' | 'ansi' | 'comment';

export interface Word {
  /** With quotes removed, `VALUE` for a value, and `$` for any expansion. */
  text: string;
  /** Nothing in it is quoted or expanded, so it may be a keyword. */
  plain: boolean;
  start: number;
  flow: Flow;
}

export interface Heredoc {
  delimiter: Word;
  delimiterEnd: number;
  stripsTabs: boolean;
  flow: Flow;
}

export interface Edit {
  start: number;
  end: number;
  text: string;
}

export interface Finding {
  flow: Flow;
  message: string;
}

export interface Scan {
  readonly text: string;
  at: number;
  /** Where the text ends for now: a heredoc's body is scanned by itself. */
  end: number;
  depth: number;
  /** Heredocs whose bodies start after the next line break. */
  heredocs: Heredoc[];
  readonly quoting: Map<number, Quoting>;
  /** Changes to the author's text that keep its meaning once values become variable references. */
  readonly edits: Edit[];
  readonly findings: Finding[];
  /** Scans commands up to a closing bracket, and returns what they print. */
  readonly substitution: (scan: Scan) => Flow;
}

export function peek(scan: Scan, ahead = 0): string {
  return scan.at + ahead < scan.end ? scan.text.charAt(scan.at + ahead) : '';
}

/** Consumes what a sticky pattern matches here, if anything. */
export function take(scan: Scan, pattern: RegExp): string {
  pattern.lastIndex = scan.at;
  const taken = pattern.exec(scan.text)?.[0].slice(0, Math.max(0, scan.end - scan.at)) ?? '';
  scan.at += taken.length;
  return taken;
}

export function emptyWord(scan: Scan): Word {
  return { text: '', plain: true, start: scan.at, flow: [] };
}

export function takeValue(scan: Scan, word: Word, quoting: Quoting): void {
  scan.quoting.set(scan.at, quoting);
  word.flow.push(scan.at++);
  word.text += VALUE;
}

/** Puts a backslash before the character at `offset`. */
export function escapeAt(scan: Scan, offset: number): void {
  scan.edits.push({ start: offset, end: offset, text: '\\' });
}
