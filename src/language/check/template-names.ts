import { valueAt, type Json, type Path } from '../../model/json.ts';
import { choices, type Wait } from '../../model/run/events.ts';
import type { StepRecord } from '../../model/steps/record.ts';
import { bodyOf, holdersOf, readableOutputs } from '../../model/steps/registry.ts';

// The names that Baton itself gives to templates, each with its meaning. Checks and completion both read them here.

/** The members of `run` that it has to ask its host for. */
export const folderMembers = {
  dir: "The folder that the run works in: the workspace, or that folder in the run's worktree.",
  branch: 'The branch that the run works on, or null where there is none.',
  artifacts: 'A folder outside git for plans and reports, which agents may use.',
};

export const runMembers = {
  id: 'The id of this run.',
  workflowId: 'The id of the workflow.',
  startedAt: 'When the run started, as an ISO date and time.',
  ...folderMembers,
};

/** The members that `run` has only in `onFailure` and `finally`. */
export const endingMembers = {
  status: "How the workflow's steps ended: completed, failed or cancelled.",
  cost: "The dollars that the run's agents have spent.",
};

export function runMembersIn(section: unknown): Record<string, string> {
  return section === 'onFailure' || section === 'finally' ? { ...runMembers, ...endingMembers } : runMembers;
}

/** Inputs of the steps that a step holds. */
export const inputsSuppliedBy = (step: unknown): Record<string, string> => bodyOf(step)?.supplies ?? {};

export const waitMembers: Record<keyof Wait, string> = {
  message: 'What the person is asked, with secrets masked.',
  kind: `Why the run waits: ${Object.keys(choices).join(', ')}.`,
  step: 'The step that waits.',
  link: 'An address that shows the question in the editor.',
};

/** Inputs of the steps in a section. */
export function inputsSuppliedIn(section: unknown): Record<string, string> {
  if (section === 'steps') return {};
  return section === 'onWait' ? { wait: 'What the run waits for.' } : { error: 'The failure that ended the run.' };
}

/** The inputs that Baton gives the step at `path`. They hide the workflow's own of the same name. */
export function inputsSuppliedAt(workflow: Json, path: Path): Record<string, string> {
  const around = holdersOf(path).flatMap((holder) => Object.entries(inputsSuppliedBy(valueAt(workflow, holder))));
  return { ...Object.fromEntries(around), ...inputsSuppliedIn(path[0]) };
}

export function outputsOf(record: Pick<StepRecord, 'outputs' | 'derivedOutputs'>): Record<string, string> {
  return {
    ...readableOutputs(record),
    skipped: record.outputs.skipped ?? 'True if the step was skipped.',
    failed: 'True if the step failed, as it may with `failOnError: false`.',
    error: 'Why it failed, or else empty.',
  };
}
