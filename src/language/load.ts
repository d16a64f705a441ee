import { nearest, type Problem } from '../model/errors.ts';
import { isObject, member, type Json } from '../model/json.ts';
import { inMegabytes, limits } from '../model/limits.ts';
import { isLoopFile } from '../model/workflow/loop-file.ts';
import { isPlaybook } from '../model/workflow/playbook.ts';
import { workflowSchema, type Workflow } from '../model/workflow/workflow.ts';
import { checkBounds } from './check/bounds.ts';
import { lineFinder, placeFindings, type Checker, type Finding } from './check/findings.ts';
import { lowerLoop } from './lower/loop.ts';
import { NO_NEIGHBOURS, type Neighbours } from './lower/neighbours.ts';
import { lowerPlaybook } from './lower/playbook.ts';
import { withOrigin, withPromptsRead } from './lower/prompt-files.ts';
import { lowerWorkflow } from './lower/workflow.ts';
import { parseDocument, type Format } from './parse/parse-document.ts';
import type { SourceDocument } from './parse/source-document.ts';

export const MOST_PROBLEMS = 100;

/** Causes that a parser's own message does not name, each with its sign in the line at fault. */
const SYNTAX_HINTS: [RegExp, string][] = [
  [/^\s*```/, ' Remove the ``` lines around the workflow.'],
  [/\u00A0/, ' This line has a no-break space. Use a plain one.'],
  [/^[^:#]*:\s*\{\{/, ' Put a value that starts with {{ in quotes.'],
];

export interface Loaded {
  /** Absent where the text could not be read as a workflow at all. It may run only if no problem is an error. */
  workflow?: Workflow;
  problems: Problem[];
}

/** Stops the checks of a file that has more problems than anyone would read. */
class TooManyProblems extends Error {}

export function fileProblem(code: string, message: string, severity: Problem['severity'] = 'error'): Problem {
  return { code, severity, message, path: [], start: 0, end: 0, line: 1, column: 1 };
}

export const TOO_LARGE = fileProblem(
  'too-large',
  `This file is past the limit of ${inMegabytes(limits.fileBytes)}. Split it into several workflows.`,
);

/** Another tool's file has keys that we do not know, and no step of ours. */
function looksForeign(value: Json): boolean {
  if (!isObject(value)) return value !== null;
  if (isPlaybook(value)) return false;
  const known = Object.keys(workflowSchema.properties);
  const typed = (steps: Json): boolean =>
    Array.isArray(steps) && steps.some((step) => member(step, 'type') !== undefined);
  return Object.keys(value).some((name) => !nearest(name, known)) && !Object.values(value).some(typed);
}

export async function loadDocument(
  document: SourceDocument,
  fallbackId: string,
  neighbours = NO_NEIGHBOURS,
): Promise<Loaded> {
  const { value, errors, text } = document;
  if (value === undefined) {
    const lineOf = lineFinder(text);
    const problems = errors.slice(0, 1).map(({ code, message, ...span }): Problem => {
      const lineEnd = text.indexOf('\n', span.start);
      const line = text.slice(text.lastIndexOf('\n', span.start) + 1, lineEnd < 0 ? undefined : lineEnd);
      const hint = (code === 'syntax' && SYNTAX_HINTS.find(([sign]) => sign.test(line))?.[1]) || '';
      return { ...fileProblem(code, `${message}${hint}`), ...span, ...lineOf(span.start) };
    });
    return { problems };
  }
  if (!isLoopFile(value) && looksForeign(value)) {
    const message = 'This is not a Baton workflow, since it has no "steps" with a "type". Baton leaves it alone.';
    return { problems: [fileProblem('foreign', message, 'warning')] };
  }
  const refusal = checkBounds(value);
  if (refusal) return { problems: placeFindings([refusal], document) };

  const { value: whole, origins, faults } = withPromptsRead(value, neighbours);
  const findings: Finding[] = faults.slice(0, MOST_PROBLEMS);
  let errorCount = 0;
  const checker: Checker = {
    add(finding) {
      if (!finding.severity || findings.length < MOST_PROBLEMS) findings.push(withOrigin(finding, origins));
      if (!finding.severity && ++errorCount >= MOST_PROBLEMS) throw new TooManyProblems();
    },
    spelling(path) {
      const span = document.locate(path, 'value');
      return span && text.slice(span.start, span.end);
    },
    workflowNamed: (name) => neighbours.workflow(name),
  };
  const lower = isLoopFile(value) ? lowerLoop : isPlaybook(value) ? lowerPlaybook : lowerWorkflow;
  const workflow = await lower(isObject(whole) ? whole : {}, fallbackId, checker).catch((error: unknown) => {
    if (!(error instanceof TooManyProblems)) throw error;
    return undefined;
  });
  return { workflow, problems: placeFindings(findings, document) };
}

export function loadText(text: string, format: Format, fallbackId: string, neighbours?: Neighbours): Promise<Loaded> {
  if (text.length > limits.fileBytes) return Promise.resolve({ problems: [TOO_LARGE] });
  return loadDocument(parseDocument(text, format), fallbackId, neighbours);
}

/** For a definition that code made. Its problems have a path but no place. */
export function loadValue(value: Json, fallbackId: string, neighbours?: Neighbours): Promise<Loaded> {
  return loadDocument({ text: '', value, errors: [], locate: () => undefined }, fallbackId, neighbours);
}
