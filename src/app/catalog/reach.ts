import type { Requirement } from '../../model/steps/record.ts';
import { stepRecords, type Step } from '../../model/steps/registry.ts';
import { isWrittenOut } from '../../model/templates/template.ts';
import { allSteps, type Workflow } from '../../model/workflow/workflow.ts';

/** A step that a run can get to, with what it may do there. */
export interface Reachable {
  step: Step;
  workflowId: string;
  /** Its workflow asks for a worktree. */
  inWorktree: boolean;
  writes: boolean;
  asksPerson: boolean;
  needs: Requirement[];
  /** Undefined stands for a workflow that is known only in a run. */
  calls: (string | undefined)[];
}

function fromRecord(step: Step, { id: workflowId, worktree }: Workflow): Reachable {
  const { writes, asksPerson, needs, calls } = stepRecords[step.type];
  const known = calls(step).map((name) => (isWrittenOut(name) ? name : undefined));
  return {
    step,
    workflowId,
    inWorktree: worktree !== undefined,
    writes: writes(step),
    asksPerson: asksPerson(step),
    needs: needs(step),
    calls: known,
  };
}

/** A script may need git only for some of its arguments, so that is left to its calls to find out. */
async function fromCode(step: Step<'script'>): Promise<Partial<Reachable>> {
  const { agents, mcp, workflows, named, writes } = (await import('../../language/check/script-uses.ts')).usesOf(step);
  return {
    writes,
    needs: [...(agents ? ['agent' as const] : []), ...(mcp ? ['opencode' as const] : [])],
    calls: workflows ? [undefined, ...named] : [],
  };
}

const cached = new WeakMap<Workflow, Reachable[]>();

/** The steps that stand in the workflow itself, at any depth. */
export async function ownSteps(workflow: Workflow): Promise<readonly Reachable[]> {
  if (cached.has(workflow)) return cached.get(workflow)!;
  const steps = allSteps(workflow).map((step) => fromRecord(step, workflow));
  for (const each of steps) if (each.step.type === 'script') Object.assign(each, await fromCode(each.step));
  cached.set(workflow, steps);
  return steps;
}

export const namesCalledBy = (steps: readonly Reachable[]): string[] =>
  steps.flatMap(({ calls }) => calls.filter((name) => name !== undefined));

export interface Walk {
  /** Called once for each name. Undefined ends the walk there. */
  load(name: string): Promise<Workflow | undefined>;
  /** Whether the calls of a step are followed. */
  follows(step: Step): boolean;
}

/** The steps of a workflow, or of those with these names, and of all that they call by name at any depth. */
export async function reachableSteps(start: Workflow | string[], { load, follows }: Walk): Promise<Reachable[]> {
  const names = new Set(Array.isArray(start) ? start : []);
  const lists: (readonly Reachable[])[] = [];
  const visit = async (workflow: Workflow | undefined): Promise<void> => {
    const steps = workflow ? await ownSteps(workflow) : [];
    lists.push(steps);
    for (const name of namesCalledBy(steps.filter(({ step, calls }) => calls.length > 0 && follows(step))))
      names.add(name);
  };
  if (!Array.isArray(start)) await visit(start);
  for (const name of names) await visit(await load(name));
  return lists.flat();
}
