import { resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { namedMatcher, type CodeProblem } from '../../model/steps/code-problems.ts';
import { formats, type Match } from './formats.ts';
import { matchPattern } from './match-pattern.ts';
import { bounded, pathFrom, positionOf } from './problem-parts.ts';

/** How much of each stream is searched, in characters. */
const MOST_TEXT = 4_000_000;
const LONGEST_LINE = 4000;

function severityOf(word = ''): CodeProblem['severity'] {
  if (/^w/i.test(word)) return 'warning';
  return /^(?:i|note|hint|help|message|style)/i.test(word) ? 'info' : 'error';
}

function problemOf(match: Match, root: string, cwd: string): CodeProblem | [] {
  const [file, message, code] = [match.file?.trim(), match.message?.trim(), match.code?.trim()];
  if (!file || !message) return [];
  const column = positionOf(match.column);
  return {
    file: pathFrom(root, resolve(cwd, file)),
    line: positionOf(match.line) ?? 1,
    ...(column && { column }),
    severity: severityOf(match.severity?.trim()),
    message,
    ...(code && { code }),
  };
}

/** Whole lines only: a secret that was cut in two would no longer be recognised and masked. */
function linesOf(text: string): string[] {
  const lines = text.split(/\r\n?|\n/);
  if (text.length >= MOST_TEXT) lines.pop();
  return lines.filter((line) => line.length <= LONGEST_LINE).map((line) => stripVTControlCharacters(line).trimEnd());
}

/** Finds the problems in what a command prints. */
export class ProblemFinder {
  readonly #matcher: string;
  readonly #output = { stdout: '', stderr: '' };

  constructor(matcher: string) {
    this.#matcher = matcher;
  }

  add(stream: 'stdout' | 'stderr', text: string): void {
    if (this.#output[stream].length < MOST_TEXT) this.#output[stream] += text;
  }

  async problems(root: string, cwd: string, signal: AbortSignal): Promise<CodeProblem[]> {
    const lines = [...linesOf(this.#output.stdout), '', ...linesOf(this.#output.stderr)];
    const name = namedMatcher(this.#matcher);
    const matches = name ? formats[name](lines) : await matchPattern(this.#matcher, lines, signal);
    return bounded(matches.flatMap((match) => problemOf(match, root, cwd)));
  }
}
