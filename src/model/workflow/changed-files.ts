import { allSteps, type Workflow } from './workflow.ts';

type ChangedInput = 'changedFiles' | 'changedFile';

/** Those of a file trigger's inputs that a workflow reads. */
export function changedInputsOf(workflow: Workflow): ChangedInput[] {
  const text = JSON.stringify(allSteps(workflow), (key, value: unknown) => (key === 'description' ? undefined : value));
  return (['changedFiles', 'changedFile'] as const).filter((name) => new RegExp(`\\b${name}\\b`).test(text));
}

/** The input that decides how changes are batched. The list wins where it reads both. */
export const changedInputOf = (workflow: Workflow): ChangedInput | undefined => changedInputsOf(workflow)[0];
