import { isAbsolute, relative, resolve, sep } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { MOST_PROBLEMS, namedMatcher, type CodeProblem } from '../../model/code-problems.ts';
import { formats, type Match } from './formats.ts';
import { matchPattern } from './match-pattern.ts';

/** How much of each stream is searched, in characters. */
const MOST_TEXT = 4_000_000;
const LONGEST_LINE = 4000;
const LAST_POSITION = 2 ** 30;

function positionOf(text: string | undefined): number | undefined {
  const number = Number.parseInt(text ?? '', 10);
  return number >= 1 ? Math.min(number, LAST_POSITION) : undefined;
}

function severityOf(word = ''): CodeProblem['severity'] {
  if (/^w/i.test(word)) return 'warning';
  return /^(?:i|note|hint|help|message|style)/i.test(word) ? 'info' : 'error';
}

function problemOf(match: Match, root: string, cwd: string): CodeProblem | [] {
  const [file, message, code] = [match.file?.trim(), match.message?.trim(), match.code?.trim()];
  if (!file || !message) return [];
  const path = relative(root, resolve(cwd, file));
  const column = positionOf(match.column);
  return {
    file: isAbsolute(path) ? path : path.split(sep).join('/'),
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
  readonly #heard = { stdout: '', stderr: '' };

  constructor(matcher: string) {
    this.#matcher = matcher;
  }

  hear(stream: 'stdout' | 'stderr', text: string): void {
    if (this.#heard[stream].length < MOST_TEXT) this.#heard[stream] += text;
  }

  /** Past the bound, errors are kept before the rest. */
  async problems(root: string, cwd: string, signal: AbortSignal): Promise<CodeProblem[]> {
    const lines = [...linesOf(this.#heard.stdout), '', ...linesOf(this.#heard.stderr)];
    const name = namedMatcher(this.#matcher);
    const matches = name ? formats[name](lines) : await matchPattern(this.#matcher, lines, signal);
    const problems = matches.flatMap((match) => problemOf(match, root, cwd));
    if (problems.length > MOST_PROBLEMS)
      problems.sort((one, other) => Number(other.severity === 'error') - Number(one.severity === 'error'));
    return problems.slice(0, MOST_PROBLEMS);
  }
}
