import { clipped } from '../model/history/input-leaves.ts';
import type { StepView } from '../model/run/fold-run.ts';
import type { Key } from '../model/run/keys.ts';
import type { RunTree } from './run-tree.ts';

const LONGEST_REASON = 200;

/** Why a step failed, in one line. */
export const briefError = ({ error = '' }: StepView): string => clipped(error, LONGEST_REASON);

/** The steps, at any depth, that failed and that the run went on past. One that holds others stands for those. */
export function toleratedIn(tree: RunTree, key?: Key): StepView[] {
  const steps = key === undefined ? tree.children() : tree.childrenOfLatestTry(key);
  return steps.flatMap((step) =>
    step.tolerated ? step : tree.hasChildren(step.key) ? toleratedIn(tree, step.key) : [],
  );
}
