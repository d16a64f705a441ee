import type { CodeProblem, matcherNames } from '../../model/steps/code-problems.ts';

/** The parts of a problem as a tool printed them. */
export type Match = Partial<Record<keyof CodeProblem, string>>;

const TSC = [
  /^(?<file>\S.*?)\((?<line>\d+),(?<column>\d+)\): (?<severity>error|warning|message) (?<code>TS\d+): (?<message>.*)/,
  /^(?<file>\S.*?):(?<line>\d+):(?<column>\d+) - (?<severity>error|warning|message) (?<code>TS\d+): (?<message>.*)/,
];

const ESLINT_COMPACT =
  /^(?<file>\S.*?): line (?<line>\d+), col (?<column>\d+), (?<severity>Error|Warning) - (?<message>.*?)(?: \((?<code>[@\w/-]+)\))?$/;
const ESLINT_UNIX =
  /^(?<file>\S.*?):(?<line>\d+):(?<column>\d+): (?<message>.*) \[(?<severity>Error|Warning)(?:\/(?<code>[@\w/-]+))?\]$/;
const ESLINT_VISUAL_STUDIO =
  /^(?<file>\S.*?)\((?<line>\d+)(?:,(?<column>\d+))?\): (?<severity>error|warning)(?: (?<code>[@\w/-]+))? ?: (?<message>.*)/;
const ESLINT_STYLISH =
  /^\s+(?<line>\d+):(?<column>\d+)\s+(?<severity>error|warning)\s+(?<message>.*?\S)(?:\s{2,}(?<code>[@\w/-]+))?$/;

function firstMatch(patterns: RegExp[], line: string): Match | undefined {
  return patterns.map((pattern) => pattern.exec(line)?.groups).find(Boolean);
}

function tsc(lines: string[]): Match[] {
  const matches: Match[] = [];
  let open: Match | undefined;
  for (const line of lines) {
    // The reasons for an error follow it, indented.
    if (open && /^\s+\S/.test(line)) open.message += `\n${line}`;
    else if ((open = firstMatch(TSC, line))) matches.push(open);
  }
  return matches;
}

function eslint(lines: string[]): Match[] {
  let file: string | undefined;
  return lines.flatMap((line, index): Match | Match[] => {
    const row = ESLINT_STYLISH.exec(line)?.groups;
    if (row) return [{ ...row, file }];
    // A message of several lines goes on at the margin too, but with no empty line above it.
    if (/^\S/.test(line) && (file === undefined || !lines[index - 1])) file = line;
    return firstMatch([ESLINT_COMPACT, ESLINT_UNIX, ESLINT_VISUAL_STUDIO], line) ?? [];
  });
}

export const formats: Record<(typeof matcherNames)[number], (lines: string[]) => Match[]> = { tsc, eslint };
