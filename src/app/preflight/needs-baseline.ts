import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Workflow } from '../../model/workflow/workflow.ts';
import type { Reachable } from '../catalog/reach.ts';
import type { StartPlan } from '../runs/start-plan.ts';

function isInRepository(folder: string): boolean {
  return existsSync(join(folder, '.git')) || (dirname(folder) !== folder && isInRepository(dirname(folder)));
}

/** Whether a run can both change files and reach an approval. A workflow that is known only in a run may do both. */
function isReviewable(steps: readonly Reachable[]): boolean {
  if (steps.some(({ calls }) => calls.includes(undefined))) return true;
  return steps.some(({ asksPerson }) => asksPerson) && steps.some(({ writes }) => writes);
}

/** A run of plain steps pays for no checkpoints. */
export function takesCheckpoints(workflow: Workflow, steps: readonly Reachable[], root: string): boolean {
  const edits = ({ step, writes, inWorktree }: Reachable): boolean =>
    inWorktree || step.type === 'loop' || (writes && (step.type === 'agent' || step.type === 'script'));
  return (workflow.worktree !== undefined || steps.some(edits)) && isInRepository(root);
}

/** What a run is started with so that its changes can be reviewed. Those of the steps that it reuses are its own too. */
export function reviewOf(
  { workflow, about, presets }: StartPlan,
  steps: readonly Reachable[],
  root: string,
): Pick<StartPlan, 'about' | 'baseline'> {
  if (!workflow.worktree && (!isReviewable(steps) || !isInRepository(root))) return {};
  const inheritFrom = Object.keys(presets?.reuse ?? {}).length > 0 ? about?.rerunOf : undefined;
  return { about: { ...about, reviewable: true }, baseline: { inheritFrom } };
}
