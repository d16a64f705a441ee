import type { StepView } from '../model/fold-run.ts';
import type { JsonObject } from '../model/json.ts';
import { phasesOf, type Phase } from '../model/phases.ts';

/** The measures of what is drawn inside a step. Its width is fixed, so a run only ever moves what is below it. */
export const INSIDE = { width: 520, padding: 10, gap: 8, head: 30, row: 50, columns: 2 };
/** A phase with more steps than this folds, and shows this many. */
export const FOLDED = 6;
/** An unfolded phase scrolls past this many rows. */
const MOST_ROWS = 8;

/** The types of step whose inside is drawn from their definition and their run. */
const INSIDES = new Map<unknown, (fields: JsonObject, steps: readonly StepView[]) => Phase[]>([
  ['script', (fields, steps) => phasesOf(steps, fields.phases)],
]);

/** Undefined for a step that is only a card. */
export function insideOf(fields: JsonObject, steps: readonly StepView[] = []): Phase[] | undefined {
  return INSIDES.get(fields.type)?.(fields, steps);
}

/** An empty phase keeps a row free, so that its first steps move nothing. */
export function rowsShown({ steps }: Phase, unfolded: boolean): number {
  const shown = unfolded ? MOST_ROWS * INSIDE.columns : FOLDED;
  return Math.max(1, Math.ceil(Math.min(steps.length, shown) / INSIDE.columns));
}

export function heightOf(phases: Phase[], isUnfolded: (phase: Phase) => boolean = () => false): number {
  const { padding, gap, head, row } = INSIDE;
  if (phases.length === 0) return 0;
  return phases.reduce((sum, phase) => sum + gap + head + row * rowsShown(phase, isUnfolded(phase)), 2 * padding - gap);
}
