import { briefError, toleratedIn } from '../../views/failed-steps.ts';
import { titleOf } from '../../views/labels.ts';
import type { RunTree } from '../../views/run-tree.ts';
import { marked, oneLine, table } from './text.ts';

const MOST_LISTED = 20;

/** The run's own error mentions none of these. A script's calls have a list of their own. */
export function wentOnPastText(tree: RunTree): string {
  const all = toleratedIn(tree).filter(({ detail }) => !detail?.call);
  if (all.length === 0) return '';
  const rows = all
    .slice(0, MOST_LISTED)
    .map((step) => [`    ${marked('failed', oneLine(titleOf(step.key, tree)))}`, oneLine(briefError(step))]);
  const more = all.length > MOST_LISTED ? `\n    and ${all.length - MOST_LISTED} more` : '';
  return `  Went on past:\n${table(rows)}${more}`;
}
