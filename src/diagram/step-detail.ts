import type { JsonObject } from '../model/json.ts';
import type { Round } from '../views/loop-view.ts';
import { phasesOf, type Phase } from '../views/phases.ts';

/** The sizes of a step detail: the phases that are drawn below a script's or a loop's card. Its width is fixed, so a run only ever moves what is below it. */
export const STEP_DETAIL = { width: 520, padding: 10, gap: 8, head: 30, row: 50, columns: 2 };
/** A phase with more steps than this folds, and shows this many. */
export const FOLDED = 6;
/** An unfolded phase scrolls past this many rows. */
const MOST_ROWS = 8;

/** The sizes of a loop's step detail. `verdict` and `gap` are as in loop.css, and its verdicts scroll past `most`. */
export const LOOP = { padding: 10, head: 32, row: 32, verdict: 26, gap: 20, above: 8, most: 200 };

/** The types of step that have a step detail, each with its height before a run. A loop has at least its verifier. */
const HEIGHTS = new Map<unknown, (fields: JsonObject) => number>([
  ['script', (fields) => phasesHeight(phasesOf([], fields.phases))],
  ['loop', () => loopHeight(1, [])],
]);

/** Undefined for a step that is only a card. */
export function stepDetailHeight(fields: JsonObject): number | undefined {
  return HEIGHTS.get(fields.type)?.(fields);
}

/** An empty phase keeps a row free, so that its first steps move nothing. */
export function rowsShown({ steps }: Phase, unfolded: boolean): number {
  const shown = unfolded ? MOST_ROWS * STEP_DETAIL.columns : FOLDED;
  return Math.max(1, Math.ceil(Math.min(steps.length, shown) / STEP_DETAIL.columns));
}

export function phasesHeight(phases: Phase[], isUnfolded: (phase: Phase) => boolean = () => false): number {
  const { padding, gap, head, row } = STEP_DETAIL;
  if (phases.length === 0) return 0;
  return phases.reduce((sum, phase) => sum + gap + head + row * rowsShown(phase, isUnfolded(phase)), 2 * padding - gap);
}

export function verdictsHeight(rounds: Round[]): number {
  const all = rounds.reduce((sum, { end }) => sum + (end ? LOOP.verdict + LOOP.gap * end.gaps.length : 0), 0);
  return all && Math.min(LOOP.above + all, LOOP.most);
}

export function loopHeight(phases: number, rounds: Round[]): number {
  return 2 * LOOP.padding + LOOP.head + LOOP.row * phases + verdictsHeight(rounds);
}
