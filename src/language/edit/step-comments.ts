import type { Path } from '../../model/json.ts';
import { parseDocument, type Format } from '../parse/parse-document.ts';
import type { Span } from '../parse/source-document.ts';
import { outlineOf, type Outline, type Part } from './text/outline.ts';
import { sameJson } from './text/same-json.ts';
import { applyEdits, Source } from './text/source.ts';

/**
 * A comment, with the path of the entry that it is about. One `behind` it is beside the last of its lines, not the first.
 * Its `lines` have no comment markers.
 */
export type Comment = Span & { path: Path; side: 'above' | 'beside' | 'behind' | 'below'; lines: string[] };

/** The first line of a commented-out step. */
const COMMENTED_OUT_STEP = /^\s*(?:-\s+(?:\{\s*)?["']?\w+["']?:|\{)/;

function linesOf(written: string): string[] {
  if (!written.startsWith('/*')) return [written.replace(/^(?:#|\/\/)/, '')];
  return written
    .slice(2, -2)
    .split(/[\r\n]+/)
    .map((line) => ` ${line.replace(/^[\s*]*/, '')}`.trimEnd())
    .filter(Boolean);
}

export const partsByPath = (parts: Part[]): Map<string, Part> =>
  new Map(parts.map((part) => [JSON.stringify(part.path), part]));

function commentsIn(source: Source, { parts, comments }: Outline): Comment[] {
  const byPath = partsByPath(parts);
  /** A part, and then its ancestors. */
  const withAncestors = (part: Part | undefined): Part[] =>
    part ? [part, ...part.path.flatMap((_, up) => byPath.get(JSON.stringify(part.path.slice(0, -1 - up))) ?? [])] : [];
  let passed = 0;
  /** The first part that starts on the comment's line or later. */
  let onLine = 0;
  return comments.flatMap((span): Comment[] => {
    while (parts[passed] && parts[passed]!.start < span.start) passed++;
    const about = (part: Part | undefined, side: Comment['side']): Comment[] =>
      part ? [{ ...span, path: part.path, side, lines: linesOf(source.text.slice(span.start, span.end)) }] : [];
    const [line, column] = [source.lineStart(span.start), source.column(span.start)];
    if (!source.startsLine(span.start)) {
      while (onLine < passed && parts[onLine]!.start < line) onLine++;
      const endsHere = ({ end }: Part): boolean => end > line && end <= span.start;
      // Only the last part that has begun, or an ancestor of it, can be the last to end.
      const ended = withAncestors(parts[passed - 1]).find(endsHere);
      const whole = ended && parts.slice(onLine, passed).find((part) => endsHere(part) && part.end >= ended.end);
      return about(whole ?? ended ?? parts[passed - 1], ended && !whole ? 'behind' : 'beside');
    }
    // A list begins where its first item does.
    const next =
      parts[passed]?.path.length === 0 && parts[passed + 1]?.path[0] === 0 ? parts[passed + 1] : parts[passed];
    if (next && column <= source.column(next.start)) return about(next, 'above');
    const parent = withAncestors(parts[passed - 1]).find(({ start }) => source.column(start) <= column);
    const isLater = next && parent && next.path.length > parent.path.length;
    if (isLater) return about(next, 'above');
    // A comment in the column of a dash is about the list.
    return typeof parent?.path.at(-1) === 'number' && source.column(parent.start) === column
      ? []
      : about(parent, 'below');
  });
}

/** The comments directly above a step, less any commented-out step. */
function heading(source: Source, above: Comment[]): Comment[] {
  const isApart = ({ end }: Comment): boolean => source.match(/[ \t]*\r?\n/y, source.nextLine(end)) !== '';
  const touching = above.slice(above.findLastIndex(isApart) + 1);
  const off = touching.findLastIndex(({ lines }) => COMMENTED_OUT_STEP.test(lines[0] ?? ''));
  if (off < 0) return touching;
  return touching.slice(off + 1).filter(({ lines }) => !/^(?:\s\s|\s*[}\]])/.test(lines[0] ?? ''));
}

/**
 * For each step at `paths`, its comments, with paths that start at the step. Where `takesAll` says so, those are all
 * the comments back to the entry above.
 */
export function commentsOfSteps(
  source: Source,
  outline: Outline,
  paths: Path[],
  takesAll: (step: Path) => boolean,
): Comment[][] {
  const byStep = new Map(paths.map((step): [string, Comment[]] => [JSON.stringify(step), []]));
  for (const comment of commentsIn(source, outline))
    for (let depth = 0; depth <= comment.path.length; depth++)
      byStep.get(JSON.stringify(comment.path.slice(0, depth)))?.push({ ...comment, path: comment.path.slice(depth) });
  return paths.map((step) => {
    const own = byStep.get(JSON.stringify(step))!;
    const above = own.filter(({ path, side }) => path.length === 0 && side === 'above');
    return takesAll(step) ? own : [...heading(source, above), ...own.slice(above.length)];
  });
}

/**
 * Writes comments into the steps at `paths`. One whose entry is gone goes to what held it.
 */
export function withComments(text: string, format: Format, paths: Path[], comments: Comment[][]): string {
  if (comments.flat().length === 0) return text;
  const source = new Source(text);
  const parts = partsByPath(outlineOf(source.text, format).parts);
  const partAt = (path: Path): Part => parts.get(JSON.stringify(path)) ?? partAt(path.slice(0, -1));
  const mark = format === 'yaml' ? '#' : '//';
  paths.forEach((step, index) => {
    for (const { path, side, lines } of comments[index]!) {
      const { start, end } = partAt([...step, ...path]);
      const indent = side === 'below' && format === 'yaml' ? ' '.repeat(source.column(start)) : source.indent(start);
      const whole = lines.map((line) => `${indent}${mark}${line}\n`).join('');
      // The last line of a YAML entry may be that of a block scalar, which would absorb the comment.
      const at = side === 'behind' && format === 'json' ? end : start;
      if (side === 'beside' || side === 'behind')
        source.insert(at + source.match(/[^\r\n]*/y, at).length, ` ${mark}${lines.join('')}`);
      else source.insert(side === 'above' ? source.lineStart(start) : source.nextLine(end), whole);
    }
  });
  const commented = applyEdits(text, source.finish());
  return sameJson(parseDocument(commented, format).value, parseDocument(text, format).value) ? commented : text;
}

/** The text without the whole lines of some of its comments. */
export function withoutComments(text: string, comments: Comment[]): string {
  const source = new Source(text);
  for (const { start, end } of comments)
    if (source.startsLine(start) && source.match(/[ \t]*\r?\n/y, end))
      source.remove(source.lineStart(start), source.nextLine(end));
  return applyEdits(text, source.finish());
}
