import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { mismatches } from '../../language/check/json-schema.ts';
import { asText, isObject, member, type Json, type JsonObject } from '../../model/json.ts';
import { someOf } from '../../model/run/doubts.ts';
import { codeProblemSchema, type CodeProblem } from '../../model/steps/code-problems.ts';
import { isInside } from '../../system/paths.ts';
import { bounded, pathFrom, positionOf } from './problem-parts.ts';

const { file, line, column, message, code } = codeProblemSchema.properties;
const severity = { enum: ['error', 'warning', 'info'] };

export const findingsSchema = JSON.parse(
  JSON.stringify({
    type: 'array',
    description: 'Each problem that you found in a file. Empty if there is none.',
    items: {
      type: 'object',
      required: ['file', 'line', 'severity', 'message'],
      properties: { file, line, column, severity, message, code },
    },
  }),
) as JsonObject;

const SEVERITIES: [CodeProblem['severity'], RegExp][] = [
  ['error', /\b(err|crit|fatal|block|high|major|severe|p[01]\b)/i],
  ['warning', /\b(warn|med|moderate|p2\b)/i],
  ['info', /\b(info|low|minor|nit|note|notice|hint|suggest|style|trivial|p[34]\b)/i],
];

/** A place as it is written after a path: `:12`, `:12:5`, `:12-20` or `#L12`. */
const PLACE = /(?::|#L)(\d+)(?::(\d+))?(?:-L?\d+)?$/;

/** A diff's `a/` and `b/`, or a slash that stands for the workspace, is dropped where only that names a file. */
function pathOf(written: string, directory: string, root: string): string {
  const path = written.replace(/^file:\/\//, '').replaceAll('\\', '/');
  const isThere = (name: string): boolean => existsSync(resolve(directory, name));
  const shorter = path.replace(/^(?:[ab]\/|[/@])/, '');
  const fits = !isThere(path) && isThere(shorter) && isInside(directory, resolve(directory, shorter));
  return pathFrom(root, resolve(directory, fits ? shorter : path));
}

/** A finding as models write them, in the schema's terms. What cannot be understood is left for the check to name. */
function normalize(finding: Json, directory: string, root: string): Json {
  if (!isObject(finding)) return finding;
  const text = (...names: string[]): string =>
    asText(names.map((name) => finding[name]).find((value) => value !== undefined && value !== null) ?? '').trim();
  const position = (...names: string[]): number | undefined => positionOf(/\d+/.exec(text(...names))?.[0]);
  const written = text('file', 'path', 'filePath').replace(/^[`'"]|[`'"]$/g, '');
  const [place = '', line, column] = PLACE.exec(written) ?? [];
  const [path, grade] = [written.slice(0, written.length - place.length), text('severity', 'level')];
  const fields = {
    file: path && pathOf(path, directory, root),
    line: position('line', 'lines', 'startLine') ?? positionOf(line) ?? 1,
    column: position('column') ?? positionOf(column),
    severity: SEVERITIES.find(([, words]) => words.test(grade))?.[0] ?? grade,
    message: text('message', 'description'),
    code: text('code'),
  };
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value)) as JsonObject;
}

function missingFiles(findings: CodeProblem[], root: string): string[] {
  const isFile = (path: string): boolean => existsSync(path) && statSync(path).isFile();
  const missing = [...new Set(findings.map(({ file }) => file))].filter((file) => !isFile(resolve(root, file)));
  if (missing.length === 0) return [];
  const names = someOf(
    missing.map((file) => JSON.stringify(file)),
    10,
  );
  return [
    `there is no file ${names}. Put each finding on a file that exists, and one about a missing file on the file that needs it`,
  ];
}

/**
 * The findings in an answer's JSON, which may also be their bare list. The agent names files from its `directory`. They
 * come back named from `workspace`, where the directory is a folder of that.
 */
export async function readFindings(
  json: Json,
  directory: string,
  workspace = directory,
): Promise<{ findings: Json; faults: string[] }> {
  const given = Array.isArray(json) ? json : member(json, 'findings');
  if (!Array.isArray(given)) return { findings: [], faults: ['"findings" must be a list'] };
  const root = isInside(workspace, directory) ? workspace : directory;
  const findings = given.map((finding) => normalize(finding, directory, root));
  const faults = await mismatches({ type: 'object', properties: { findings: findingsSchema } }, { findings });
  if (faults.length === 0) faults.push(...missingFiles(findings as CodeProblem[], root));
  return { findings: faults.length > 0 ? [] : bounded(findings as CodeProblem[]), faults };
}
