import { LRUCache } from 'lru-cache';
import { messageOf } from '../errors.ts';
import { parseExpression, roots, type Expression } from './expression.ts';
import { functionNames } from './functions.ts';

/** A `{{ }}` of ours. `start` and `end` are its offsets in the template, braces included. */
export interface Placeholder {
  expression: Expression;
  raw: boolean;
  start: number;
  end: number;
}

export interface Template {
  parts: (string | Placeholder)[];
  /** Text that is plainly meant as a placeholder but is not a valid one. */
  faults: { message: string; start: number; end: number }[];
}

const QUOTED = /'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"/g;
const BRACES = new RegExp(`\\{\\{(?!\\{)(?:((?:${QUOTED.source}|[^{}'"]){1,2000})\\}\\})?`, 'g');
const OUR_PATH = `(?:${roots.join('|')})\\s*[.[]`;
const NAMES_OUR_PATH = new RegExp(`(?<![\\w.$-])${OUR_PATH}`);
const OPENS_OUR_PATH = new RegExp(`\\s*(?:(?:raw|${functionNames.join('|')})\\(\\s*)*${OUR_PATH}[^\\s{}]{0,200}`, 'y');

const OTHER_ROOT = new RegExp(`(?<![\\w.$-])(?:${roots.filter((root) => root !== 'previous').join('|')})\\s*[.[]`);

const namesOnlyPrevious = (source: string): boolean => /\bprevious\b/.test(source) && !OTHER_ROOT.test(source);

function parse(text: string, inRound: boolean): Template {
  const template: Template = { parts: [], faults: [] };
  let taken = 0;
  for (const { 0: whole, 1: source, index: start } of text.matchAll(BRACES)) {
    const end = start + whole.length;
    if (!inRound && namesOnlyPrevious(source ?? /^[^{}]{0,40}/.exec(text.slice(end, end + 40))![0])) continue;
    if (source === undefined) {
      OPENS_OUR_PATH.lastIndex = end;
      const message = 'This placeholder is not closed. End it with }}, and close any quotes in it.';
      if (OPENS_OUR_PATH.test(text)) template.faults.push({ message, start, end: OPENS_OUR_PATH.lastIndex });
      continue;
    }
    try {
      const parsed = parseExpression(source);
      if (start > taken) template.parts.push(text.slice(taken, start));
      template.parts.push({ ...parsed, start, end });
      taken = end;
    } catch (error) {
      // What names none of our paths belongs to another tool, such as docker's {{.State}}, and stays text.
      if (NAMES_OUR_PATH.test(source.replace(QUOTED, '')))
        template.faults.push({ message: `${whole} cannot be read. ${messageOf(error)}.`, start, end });
    }
  }
  if (taken < text.length) template.parts.push(text.slice(taken));
  return template;
}

const parsed = new LRUCache<string, Template>({ maxSize: 4_000_000, sizeCalculation: (_, text) => text.length + 100 });

/** Outside a repeat, `previous` is no name of ours, so a placeholder that reads nothing else is another tool's text. */
export function parseTemplate(text: string, inRound = true): Template {
  if (!text.includes('{{')) return { parts: text ? [text] : [], faults: [] };
  if (!inRound && text.includes('previous')) return parse(text, false);
  let template = parsed.get(text);
  if (!template) parsed.set(text, (template = parse(text, true)));
  return template;
}

export function placeholdersOf(text: string): Placeholder[] {
  return parseTemplate(text).parts.filter((part) => typeof part !== 'string');
}

/** Whether a name is known before the run. */
export function isWrittenOut(name: string | undefined): name is string {
  return name !== undefined && !name.includes('{{');
}
