import { isAbsolute } from 'node:path';
import type { App } from '../../app/api.ts';
import { withMaskedDefaults } from '../../language/inputs.ts';
import { BatonError, formatProblem, isError, isForeign } from '../../model/errors.ts';
import { mapValues } from '../../model/json.ts';
import { describeStep, innerSteps, type Step } from '../../model/steps/registry.ts';
import { sections, stepsIn, type Workflow } from '../../model/workflow/workflow.ts';

/** Refuses an absolute path. The app would take one, which would let an agent run a file from anywhere. */
export function listedId(name: string): string {
  if (!isAbsolute(name)) return name;
  throw new BatonError('bad-usage', 'Name a workflow by its id, as "list" gives it, and not by its path.');
}

function inputsView(workflow: Pick<Workflow, 'inputs' | 'secrets'>): object | undefined {
  const { inputs, secrets } = withMaskedDefaults(workflow);
  if (Object.keys(inputs).length === 0) return undefined;
  return mapValues(inputs, ({ optional, ...input }, name) => ({
    ...input,
    required: (input.default === undefined && !optional) || undefined,
    ...(secrets.includes(name) && { secret: true }),
  }));
}

export async function listView(app: App): Promise<object> {
  const entries = (await app.workflows()).filter((entry) => !isForeign(entry));
  const workflows = entries.map((entry) => {
    const error = entry.problems.find(isError);
    const disabled = entry.module === 'disabled' ? 'It is code, which the person must enable first.' : undefined;
    return {
      id: entry.id,
      description: entry.description ?? entry.name,
      whenToUse: entry.script?.whenToUse,
      inputs: entry.script ? 'It is a script, and gets any params as its args.' : inputsView(entry),
      cannotRun: error ? formatProblem(entry.file, error) : disabled,
    };
  });
  return { workflows, note: entries.length === 0 ? 'Workflows go in .opencode/workflows.' : undefined };
}

function stepViews(holder: Step): object[] | undefined {
  const inner = innerSteps(holder).map(({ step }) => stepView(step as Step));
  return inner.length > 0 ? inner : undefined;
}

function stepView(step: Step): object {
  return {
    id: step.id,
    type: step.type,
    does: describeStep(step) || undefined,
    phases: step.type === 'script' ? step.phases : undefined,
    after: step.needs.length > 0 ? step.needs : undefined,
    condition: step.condition,
    ...(step.type === 'repeat' && { max: step.max, onMax: step.onMax }),
    ...(step.type === 'branch'
      ? { cases: step.cases.map(({ id, when, runSteps = [] }) => ({ id, when, steps: runSteps.map(stepView) })) }
      : { steps: stepViews(step) }),
  };
}

export async function definitionView(app: App, name: string): Promise<object> {
  const workflow = await app.definition(listedId(name));
  const used = sections.filter((section) => stepsIn(workflow, section).length > 0);
  return {
    id: workflow.id,
    name: workflow.name,
    description: workflow.description,
    inputs: inputsView(workflow),
    worktree: workflow.worktree,
    ...Object.fromEntries(used.map((section) => [section, stepsIn(workflow, section).map(stepView)])),
  };
}
