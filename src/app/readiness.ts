import type { EffectHost } from '../effects/context.ts';
import { nameFaults } from '../language/inputs.ts';
import { BatonError } from '../model/errors.ts';
import { withPhases, workflowIdOfLoop } from '../model/loop-step.ts';
import type { Step } from '../model/steps.ts';
import { allSteps, type Workflow } from '../model/workflow.ts';
import { checkRepository } from './git-readiness.ts';

const NEED_OPENCODE = ['agent', 'tool'];

/** A loop's phases at any depth, as the agent steps that they will be. The catalog has already refused cycles. */
async function agentsOf(
  { loop, phases = [] }: Pick<Step<'loop'>, 'loop' | 'phases'>,
  host: EffectHost,
): Promise<Step[]> {
  const base = loop === undefined || loop.includes('{{') ? undefined : await host.definition(workflowIdOfLoop(loop));
  const steps: Step[] = [];
  for (const { id, agent, model, loop: nested } of base ? withPhases(base.loop!.phases, phases) : phases)
    if (nested) steps.push(...(await agentsOf({ loop: nested }, host)));
    else
      steps.push({ id, type: 'agent', prompt: '', needs: [], model, agent: agent?.includes('{{') ? undefined : agent });
  return steps;
}

/** The steps of a workflow and of those that it names outright, each of which must be valid and get its inputs. */
async function reachableSteps(first: Workflow, host: EffectHost): Promise<Step[]> {
  const workflows = new Map([[first.id, first]]);
  const steps: Step[] = [];
  for (const workflow of workflows.values())
    for (const step of allSteps(workflow)) {
      steps.push(step);
      if (step.type === 'loop') steps.push(...(await agentsOf(step, host)));
      if (step.type !== 'workflow' || step.workflow.includes('{{')) continue;
      const refusal = (reason: string): BatonError =>
        new BatonError(
          'invalid-workflow',
          `Step "${step.id}" of "${workflow.id}" cannot run "${step.workflow}".\n${reason}`,
        );
      const named =
        workflows.get(step.workflow) ??
        (await host.definition(step.workflow).catch((error: unknown) => {
          throw error instanceof BatonError && error.code.endsWith('-workflow') ? refusal(error.message) : error;
        }));
      workflows.set(step.workflow, named);
      const faults = nameFaults(named, Object.keys(step.inputs ?? {}));
      if (faults.length > 0) throw refusal(faults.join('\n'));
    }
  return steps;
}

/** Throws for what a run would stumble on outside its own file, before any step has had an effect. */
export async function checkReadiness(workflow: Workflow, host: EffectHost): Promise<void> {
  const steps = await reachableSteps(workflow, host);
  await checkRepository(steps, host);
  const forOpenCode = steps.filter(({ type }) => NEED_OPENCODE.includes(type));
  for (const step of steps)
    if (step.type === 'script' && (await import('../language/script-uses.ts')).usesOf(step).agents)
      forOpenCode.push(step);
  if (forOpenCode.length > 0) await (await import('./agent-readiness.ts')).checkAgents(forOpenCode, host);
  if (steps.some(({ type }) => type === 'tool')) await (await import('./tool-readiness.ts')).checkTools(steps, host);
}
