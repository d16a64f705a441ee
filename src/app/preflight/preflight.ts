import type { EffectHost } from '../../effects/context.ts';
import { nameFaults } from '../../language/inputs.ts';
import { BatonError, messageOf } from '../../model/errors.ts';
import { pathOf, stepIdOf } from '../../model/run/keys.ts';
import { withPhases, workflowIdOfLoop } from '../../model/steps/loop.ts';
import type { Requirement } from '../../model/steps/record.ts';
import { innerSteps, type Step } from '../../model/steps/registry.ts';
import { isWrittenOut } from '../../model/templates/template.ts';
import { playbookOf } from '../../model/workflow/playbook.ts';
import type { Workflow } from '../../model/workflow/workflow.ts';
import { reachableSteps, type Reachable } from '../catalog/reach.ts';
import type { MissingRequirement } from '../playbooks/api.ts';
import type { missingForPlaybook } from './playbook.ts';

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

/** The steps that a run can reach. Throws unless each workflow that a step names outright is valid and gets its inputs. */
export async function checkCalls(first: Workflow, host: EffectHost): Promise<Reachable[]> {
  const loaded = new Map<string, Workflow | BatonError>([[first.id, first]]);
  const steps = await reachableSteps(first, {
    // Loading may run code, which a script needs consent for. A loop's phases are checked as it overrides them.
    follows: ({ type }) => type !== 'script' && type !== 'loop',
    async load(name) {
      if (name === first.id) return undefined;
      const found = await host.definition(name).catch((error: unknown) => {
        if (error instanceof BatonError && error.code.endsWith('-workflow')) return error;
        throw error;
      });
      loaded.set(name, found);
      return found instanceof BatonError ? undefined : found;
    },
  });
  for (const { step, workflowId } of steps) {
    const found = step.type === 'workflow' && loaded.get(step.workflow);
    if (!found) continue;
    const faults = found instanceof BatonError ? [found.message] : nameFaults(found, Object.keys(step.inputs ?? {}));
    if (faults.length > 0)
      throw new BatonError(
        'invalid-workflow',
        [`Step "${step.id}" of "${workflowId}" cannot run "${step.workflow}".`, ...faults].join('\n'),
      );
  }
  return steps;
}

const missingFor: typeof missingForPlaybook = async (playbook, host) =>
  (await import('./playbook.ts')).missingForPlaybook(playbook, host);

async function checkAgents(steps: Step[], host: EffectHost): Promise<void> {
  const named: Step[] = [];
  for (const step of steps) {
    const missing = step.playbook ? await missingFor(step.playbook, host) : [];
    if (missing[0])
      throw new BatonError(
        missing[0].code,
        ['The playbook cannot run.', ...missing.map(({ message }) => message)].join(' '),
      );
    if (!step.playbook) named.push(step, ...(step.type === 'loop' ? await agentsOf(step, host) : []));
  }
  if (named.length > 0) await (await import('./agents.ts')).checkAgents(named, host);
}

async function checkRepository([step]: Step[], { root, env }: EffectHost): Promise<void> {
  const { requireRepository } = await import('../../git/repository.ts');
  await requireRepository(root, env).catch((error: unknown) => {
    throw new BatonError('no-repository', `Step "${step!.id}" cannot run. ${messageOf(error)}`);
  });
}

/** In the order in which they are made. Each is given the steps that have its requirement, and there is at least one. */
const checks: Record<Requirement, (steps: Step[], host: EffectHost) => Promise<void>> = {
  git: checkRepository,
  agent: checkAgents,
  opencode: async (steps, host) => (await import('./tools.ts')).checkTools(steps, host),
};

/** Throws for what a run would stumble on outside its own files, before any step has had an effect. */
export async function checkRequirements(
  steps: readonly Reachable[],
  host: EffectHost,
  requirements = Object.keys(checks) as Requirement[],
): Promise<void> {
  for (const requirement of requirements) {
    const needing = steps.filter(({ needs }) => needs.includes(requirement)).map(({ step }) => step);
    if (needing.length > 0) await checks[requirement](needing, host);
  }
}

/** Without the steps that a pin stands in for, and those that they hold. A pin for one item leaves the others to run. */
export function withoutPinned(steps: readonly Reachable[], labels: readonly string[]): readonly Reachable[] {
  if (labels.length === 0) return steps;
  const ids = new Set(labels.filter((label) => pathOf(label) === label).map(stepIdOf));
  const pinned = new Set<unknown>();
  for (const { step } of steps)
    if (ids.has(step.id) || pinned.has(step))
      for (const each of [step, ...innerSteps(step).map((inner) => inner.step)]) pinned.add(each);
  return steps.filter(({ step }) => !pinned.has(step));
}

/** What a run would be refused for, as a list. */
export async function missingRequirementsOf(workflow: Workflow, host: EffectHost): Promise<MissingRequirement[]> {
  const playbook = playbookOf(workflow);
  try {
    if (playbook) return await missingFor(playbook, host);
    await checkRequirements(await checkCalls(workflow, host), host);
    return [];
  } catch (error) {
    if (error instanceof BatonError) return [{ code: error.code, message: error.message, path: [] }];
    throw error;
  }
}
