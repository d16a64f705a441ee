import type { Problem } from '../../model/errors.ts';
import type { Path } from '../../model/json.ts';
import { spanInScalar } from '../parse/scalar-span.ts';
import type { SourceDocument, Span } from '../parse/source-document.ts';

/** A problem that knows its path but not yet its place in the text. */
export interface Finding {
  code: string;
  message: string;
  path: Path;
  severity?: 'warning';
  /** Point at the key rather than the value. */
  atKey?: boolean;
  /** Narrows the place to the first of each of these texts in turn, where they are written as such. */
  within?: string[];
  /** Narrows the place to a part of the string that stands there. */
  inside?: Span & { text: string };
  /** What could stand in the narrowed place. */
  suggestion?: string;
  origin?: Problem['origin'];
}

/** What the checks of one file share. */
export interface Checker {
  add(finding: Finding): void;
  /** A scalar as it is spelt in the file, so that `1.10` can stay `1.10`. */
  spelling(path: Path): string | undefined;
  /** What a `workflow` step names, as a run finds it. */
  workflowNamed?(name: string): string;
}

/** Returns a function that gives the line and column of an offset. */
export function lineFinder(text: string): (offset: number) => { line: number; column: number } {
  const starts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
  return (offset) => {
    const line = starts.findLastIndex((start) => start <= offset);
    return { line: line + 1, column: offset - starts[line]! + 1 };
  };
}

/** Passes over a name that is only part of a longer one, as `input` is of `inputs.input`. */
function indexOfWhole(text: string, piece: string): number {
  const whole = /^\w+$/.test(piece) ? text.search(new RegExp(`\\b${piece}\\b`)) : -1;
  return whole < 0 ? text.indexOf(piece) : whole;
}

function spanOf(finding: Finding, document: SourceDocument): Span & { exact: boolean } {
  let path = finding.path;
  let span = document.locate(path, finding.atKey ? 'key' : 'value');
  let exact = span !== undefined;
  while (!span && path.length > 0) span = document.locate((path = path.slice(0, -1)), 'key');
  span ??= { start: 0, end: 0 };
  if (finding.inside) {
    const part = exact && spanInScalar(document.text.slice(span.start, span.end), finding.inside);
    if (part) span = { start: span.start + part.start, end: span.start + part.end };
    else exact = false;
  }
  for (const piece of finding.within ?? []) {
    const at = indexOfWhole(document.text.slice(span.start, span.end), piece);
    if (at < 0) exact = false;
    else span = { start: span.start + at, end: span.start + at + piece.length };
  }
  const lineLength = document.text.slice(span.start, span.end).search(/\r?\n/);
  return { start: span.start, end: lineLength < 0 ? span.end : span.start + lineLength, exact };
}

export function placeFindings(findings: readonly Finding[], document: SourceDocument): Problem[] {
  if (findings.length === 0) return [];
  const lineOf = lineFinder(document.text);
  const problems = findings.map((finding): Problem => {
    const { code, message, path, severity = 'error', suggestion, origin } = finding;
    const { exact, ...span } = spanOf(finding, document);
    return {
      code,
      severity,
      message,
      path,
      ...span,
      ...lineOf(span.start),
      ...(exact && suggestion && { suggestion }),
      ...(origin && { origin }),
    };
  });
  return problems.sort((one, other) => one.start - other.start);
}
