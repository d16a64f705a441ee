import { workflowIdOfLoop } from '../../model/steps/loop.ts';
import { isWrittenOut } from '../../model/templates/template.ts';
import { allSteps, type Workflow } from '../../model/workflow/workflow.ts';

const CALLING_STEP = /\btype["']?\s*:\s*["'`](workflow|loop)\b/;

function loopsIn(workflow: Workflow): string[] {
  return allSteps(workflow)
    .flatMap((step) => (step.type === 'loop' ? [step, ...(step.phases ?? [])] : []))
    .flatMap(({ loop }) => (loop === undefined ? [] : workflowIdOfLoop(loop)));
}

/** The loops that are read whenever the workflow is. */
export const loopsNamedBy = (workflow: Workflow): string[] => loopsIn(workflow).filter(isWrittenOut);

/** The ids and paths that a workflow calls. Undefined stands for one that is known only in a run. */
export async function callsOf(workflow: Workflow): Promise<(string | undefined)[]> {
  const names: (string | undefined)[] = loopsIn(workflow);
  for (const step of allSteps(workflow))
    if (step.type === 'workflow') names.push(step.workflow);
    else if (step.type === 'eval' && CALLING_STEP.test(step.script)) names.push(undefined);
    else if (step.type === 'script' && step.source.includes('workflow')) {
      const { workflows, named } = (await import('../../language/check/script-uses.ts')).usesOf(step);
      if (workflows) names.push(undefined, ...named);
    }
  return names.map((name) => (isWrittenOut(name) ? name : undefined));
}

export const namedBy = async (workflow: Workflow): Promise<string[]> => (await callsOf(workflow)).filter(isWrittenOut);
