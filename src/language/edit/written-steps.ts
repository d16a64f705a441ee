import type { Path } from '../../model/json.ts';
import type { Format } from '../parse/parse-document.ts';
import { commentsOfSteps, partsByPath, type Comment } from './step-comments.ts';
import { outlineOf, type Part } from './text/outline.ts';
import { Source } from './text/source.ts';

/** How a step is written, so that it can look the same in another place. */
export interface Written {
  format: Format;
  /**
   * Its text from column 0, with LF: in YAML a list of one item, and in JSON the object. A step that does not have lines
   * of its own in YAML has none, and is printed from its value.
   */
  text?: string;
  comments: Comment[];
  /** Those of its comments that are not in `text`. */
  around: Comment[];
}

function dedent(text: string, columns: number): string {
  return text.replaceAll('\r\n', '\n').replace(new RegExp(`(?<=^|\\n)[ \\t]{0,${columns}}`, 'g'), '');
}

function inJson(source: Source, { start, end }: Part, comments: Comment[]): Written {
  const text = dedent(source.text.slice(start, end), source.indent(start).length);
  return { format: 'json', text, comments, around: comments.filter((one) => one.start < start || one.start >= end) };
}

function inYaml(source: Source, { start, end }: Part, comments: Comment[], keepsBlank: boolean): Written {
  if (!source.startsLine(start) || !source.match(/-\s/y, start)) return { format: 'yaml', comments, around: comments };
  const from = source.lineStart(Math.min(start, comments[0]?.start ?? start));
  const to = source.nextLine(Math.max(end, comments.at(-1)?.end ?? end));
  const blank = keepsBlank && source.match(/[ \t]*\r?\n/y, source.lineStart(from - 1)) ? '\n' : '';
  return {
    format: 'yaml',
    text: blank + dedent(source.text.slice(from, to), source.column(start)),
    comments,
    around: [],
  };
}

/**
 * The steps at `paths` as they are written. A step takes the comments in it and right above it, and all that stands
 * between it and a neighbour that goes too. `allAbove` is for the steps of a list that is left with nothing else.
 */
export function writtenSteps(text: string, format: Format, paths: Path[], allAbove = false): Written[] {
  if (paths.length === 0) return [];
  const source = new Source(text);
  const outline = outlineOf(source.text, format);
  const parts = partsByPath(outline.parts);
  const going = new Set(paths.map((path) => JSON.stringify(path)));
  const followsOne = (path: Path): boolean => going.has(JSON.stringify(path.with(-1, Number(path.at(-1)) - 1)));
  const comments = commentsOfSteps(source, outline, paths, (path) => allAbove || followsOne(path));
  return paths.map((path, index) => {
    const [part, own] = [parts.get(JSON.stringify(path)), comments[index]!];
    // A step that comes through an alias has no text at its path.
    if (!part || path.length === 0) return { format, comments: own, around: own };
    return format === 'json' ? inJson(source, part, own) : inYaml(source, part, own, followsOne(path));
  });
}
