import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { EffectHost } from '../../effects/context.ts';
import { isReadOnly } from '../../model/steps/agent.ts';
import type { Step } from '../../model/steps/registry.ts';
import { READING_TOOLS } from '../../model/steps/tool.ts';
import { allSteps, type Workflow } from '../../model/workflow/workflow.ts';
import type { StartPlan } from '../reruns/reruns.ts';

function mayWrite(step: Step): boolean {
  if (step.type === 'file') return step.action !== 'read';
  if (step.type === 'tool') return !READING_TOOLS.includes(step.tool);
  if (step.type === 'agent') return !isReadOnly(step);
  return step.type === 'shell' || step.type === 'merge' || step.type === 'loop';
}

/** It runs a workflow that is known only once it gets there, and that may do anything. */
function isOpenEnded(step: Step): boolean {
  if (step.type === 'eval') return /\bworkflow\b/.test(step.script);
  return step.type === 'workflow' && step.workflow.includes('{{');
}

function isInRepository(folder: string): boolean {
  return existsSync(join(folder, '.git')) || (dirname(folder) !== folder && isInRepository(dirname(folder)));
}

/** Whether a run can both change files that git sees and reach an approval, in the workflows that it calls too. */
async function isReviewable(workflow: Workflow, host: EffectHost): Promise<boolean> {
  const [steps, called] = [allSteps(workflow), new Set<string>()];
  let writes = false;
  for (const step of steps) {
    if (isOpenEnded(step)) return isInRepository(host.root);
    if (step.type === 'script') {
      const uses = (await import('../../language/check/script-uses.ts')).usesOf(step);
      if (uses.workflows) return isInRepository(host.root);
      writes ||= uses.writes;
    }
    if (step.type !== 'workflow' || called.has(step.workflow)) continue;
    called.add(step.workflow);
    // One that does not load is the fault of its step, when the run gets there.
    for (const inner of await host.definition(step.workflow).then(allSteps, () => [])) steps.push(inner);
  }
  return (
    steps.some(({ type }) => type === 'suspend' || type === 'loop') &&
    (writes || steps.some(mayWrite)) &&
    isInRepository(host.root)
  );
}

/** What a run is started with so that its changes can be reviewed. Those of the steps that it reuses are its own too. */
export async function reviewOf(
  { workflow, about, presets }: StartPlan,
  host: EffectHost,
): Promise<Pick<StartPlan, 'about' | 'baseline'>> {
  if (!(await isReviewable(workflow, host))) return {};
  const inheritFrom = Object.keys(presets?.reuse ?? {}).length > 0 ? about?.rerunOf : undefined;
  return { about: { ...about, reviewable: true }, baseline: { inheritFrom } };
}
