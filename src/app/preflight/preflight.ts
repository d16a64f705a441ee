import type { EffectHost } from '../../effects/context.ts';
import { nameFaults } from '../../language/inputs.ts';
import { BatonError } from '../../model/errors.ts';
import { withPhases, workflowIdOfLoop } from '../../model/steps/loop.ts';
import type { Step } from '../../model/steps/registry.ts';
import { isWrittenOut } from '../../model/templates/template.ts';
import { playbookOf } from '../../model/workflow/playbook.ts';
import { allSteps, type Workflow } from '../../model/workflow/workflow.ts';
import type { MissingRequirement } from '../playbooks/api.ts';
import type { missingForPlaybook } from './playbook.ts';
import { checkRepository } from './repository.ts';

const NEED_OPENCODE = ['agent', 'tool'];

/** A loop's phases at any depth, as the agent steps that they will be. The catalog has already refused cycles. */
async function agentsOf(
  { loop, phases = [] }: Pick<Step<'loop'>, 'loop' | 'phases'>,
  host: EffectHost,
): Promise<Step[]> {
  const base = isWrittenOut(loop) ? await host.definition(workflowIdOfLoop(loop)) : undefined;
  const steps: Step[] = [];
  for (const { id, agent, model, loop: nested } of base ? withPhases(base.loop!.phases, phases) : phases)
    if (nested) steps.push(...(await agentsOf({ loop: nested }, host)));
    else
      steps.push({ id, type: 'agent', prompt: '', needs: [], model, agent: isWrittenOut(agent) ? agent : undefined });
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

const lacksIn: typeof missingForPlaybook = async (playbook, host) =>
  (await import('./playbook.ts')).missingForPlaybook(playbook, host);

/** The part of `checkReadiness` that holds for a worker too, whose OpenCode and tools may not be this machine's. */
export async function checkDefinitions(workflow: Workflow, host: EffectHost): Promise<void> {
  await checkRepository(await reachableSteps(workflow, host), host);
}

/** Throws for what a run would stumble on outside its own file, before any step has had an effect. */
export async function checkReadiness(workflow: Workflow, host: EffectHost): Promise<void> {
  const steps = await reachableSteps(workflow, host);
  await checkRepository(steps, host);
  for (const { playbook } of steps) {
    const lacks = playbook ? await lacksIn(playbook, host) : [];
    if (lacks[0])
      throw new BatonError(
        lacks[0].code,
        ['The playbook cannot run.', ...lacks.map(({ message }) => message)].join(' '),
      );
  }
  const forOpenCode = steps.filter(({ type, playbook }) => NEED_OPENCODE.includes(type) && !playbook);
  for (const step of steps)
    if (step.type === 'script' && (await import('../../language/check/script-uses.ts')).usesOf(step).agents)
      forOpenCode.push(step);
  if (forOpenCode.length > 0) await (await import('./agents.ts')).checkAgents(forOpenCode, host);
  if (steps.some(({ type }) => type === 'tool')) await (await import('./tools.ts')).checkTools(steps, host);
}

/** What `checkReadiness` would throw for, as a list. */
export async function missingRequirementsOf(workflow: Workflow, host: EffectHost): Promise<MissingRequirement[]> {
  const playbook = playbookOf(workflow);
  try {
    return playbook ? await lacksIn(playbook, host) : await checkReadiness(workflow, host).then(() => []);
  } catch (error) {
    if (error instanceof BatonError) return [{ code: error.code, message: error.message, path: [] }];
    throw error;
  }
}
