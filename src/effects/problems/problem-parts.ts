import { isAbsolute, relative, sep } from 'node:path';
import { isError } from '../../model/errors.ts';
import { MOST_PROBLEMS, type CodeProblem } from '../../model/steps/code-problems.ts';

const LAST_POSITION = 2 ** 30;

export function positionOf(text: string | undefined): number | undefined {
  const number = Number.parseInt(text ?? '', 10);
  return number >= 1 ? Math.min(number, LAST_POSITION) : undefined;
}

export function pathFrom(root: string, file: string): string {
  const path = relative(root, file);
  return isAbsolute(path) ? path : path.split(sep).join('/');
}

/** Past the bound, errors are kept before the rest. */
export function bounded(problems: CodeProblem[]): CodeProblem[] {
  if (problems.length <= MOST_PROBLEMS) return problems;
  return problems.toSorted((one, other) => Number(isError(other)) - Number(isError(one))).slice(0, MOST_PROBLEMS);
}
