import { distance } from 'fastest-levenshtein';
import type { Path } from './json.ts';

/** Something wrong in a workflow file. Offsets count from 0, lines and columns from 1. */
export interface Problem {
  code: string;
  severity: 'error' | 'warning';
  message: string;
  path: Path;
  start: number;
  end: number;
  line: number;
  column: number;
  /** Text to put in place of `start` to `end` that would mend it. */
  suggestion?: string;
  /** For a problem in a prompt's file, its place there. The place above is then that of `promptFile`. */
  origin?: Pick<Problem, 'start' | 'end' | 'line' | 'column'> & { file: string };
}

export const isError = ({ severity }: { severity: string }): boolean => severity === 'error';

/** The file lies in a workflow folder, but is another tool's. */
export function isForeign({ problems }: { problems: readonly Problem[] }): boolean {
  return problems.some(({ code }) => code === 'foreign');
}

/** A fault that the user can mend. Its message says what to do. */
export class BatonError extends Error {
  override readonly name = 'BatonError';
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function codeOf(error: unknown): string | undefined {
  return (error as { code?: string } | undefined)?.code;
}

export function formatProblem(file: string, problem: Problem): string {
  const { line, column } = problem.origin ?? problem;
  return `${problem.origin?.file ?? file}:${line}:${column}: ${problem.severity}: ${problem.message}`;
}

/** The known name that `name` is most likely a typo of. */
export function nearest(name: string, known: Iterable<string>): string | undefined {
  const wanted = name.toLowerCase();
  let best: string | undefined;
  let bestDistance = Math.max(2, Math.floor(name.length / 3)) + 1;
  for (const candidate of known) {
    const apart = distance(wanted, candidate.toLowerCase());
    if (apart < bestDistance && apart < Math.max(name.length, candidate.length))
      [best, bestDistance] = [candidate, apart];
  }
  return best;
}

/** A sentence, with a space before it, that offers the nearest name or else lists the choices. */
export function offer(name: string, known: readonly string[]): string {
  const near = nearest(name, known);
  if (near !== undefined) return ` Did you mean "${near}"?`;
  return known.length === 0 ? '' : ` Use one of: ${known.slice(0, 20).join(', ')}${known.length > 20 ? ', …' : '.'}`;
}
