import { valueAt, type Json, type Path } from '../../model/json.ts';
import { parseDocument, type Format } from '../parse/parse-document.ts';
import type { Span } from '../parse/source-document.ts';
import { commentsOfSteps, partsByPath, type Comment } from './step-comments.ts';
import { Draft } from './text/draft.ts';
import { outlineOf } from './text/outline.ts';
import { sameJson } from './text/same-json.ts';
import { applyEdits, Source, type TextEdit } from './text/source.ts';

/** For each item of `list`, its index in `old`, if they are the same items in another order. */
function originsOf(old: Json | undefined, list: Json[]): number[] | undefined {
  if (!Array.isArray(old) || old.length !== list.length) return undefined;
  const moved = new Set([...list.keys()].filter((index) => !sameJson(old[index], list[index])));
  const free = new Set(moved);
  const origins: number[] = [];
  for (const [index, item] of list.entries()) {
    const origin = moved.has(index) ? [...free].find((other) => sameJson(old[other], item)) : index;
    if (origin === undefined) return undefined;
    free.delete(origin);
    origins.push(origin);
  }
  return moved.size > 0 ? origins : undefined;
}

/** The comments above an item, the item, and the comments after it. A comma between the last two belongs to the place. */
function piecesOf(source: Source, { start, end }: Span, comments: Comment[]): Span[] {
  const above = source.startsLine(start) ? source.lineStart(start) : start;
  const first = comments[0] && comments[0].start < start ? source.lineStart(comments[0].start) : above;
  const behind = end + source.match(/[ \t]*,/y, end).length;
  return [
    { start: first, end: above },
    { start, end },
    { start: behind, end: Math.max(behind, comments.at(-1)?.end ?? 0) },
  ];
}

/**
 * The edits that make `list` the value at `path`, where that only puts its items in another order. Each item takes its
 * text and its comments along. Undefined for any other change, and where the text would not bear it, as with an anchor.
 */
export function reorderItems(text: string, format: Format, path: Path, list: Json[]): TextEdit[] | undefined {
  const { value = null, errors } = parseDocument(text, format);
  const origins = errors[0] ? undefined : originsOf(valueAt(value, path), list);
  if (!origins) return undefined;
  const source = new Source(text);
  const outline = outlineOf(source.text, format);
  const [parts, paths] = [partsByPath(outline.parts), origins.map((_, index) => [...path, index])];
  const items = paths.flatMap((each) => parts.get(JSON.stringify(each)) ?? []);
  if (items.length < paths.length) return undefined;
  const comments = commentsOfSteps(source, outline, paths, () => false);
  const pieces = items.map((item, index) => piecesOf(source, item, comments[index]!));
  origins.forEach((origin, index) =>
    pieces[index]!.forEach(({ start, end }, at) => {
      const from = pieces[origin]![at]!;
      source.replace(start, end, source.text.slice(from.start, from.end));
    }),
  );
  const edits = source.finish();
  const wanted = new Draft(value);
  wanted.apply({ op: 'set', path, value: list });
  const after = parseDocument(applyEdits(text, edits), format);
  return after.errors.length === 0 && sameJson(wanted.value, after.value) ? edits : undefined;
}
