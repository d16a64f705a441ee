import { allSteps, type Workflow } from './workflow.ts';

/** Which of a file trigger's inputs a workflow goes by. The list wins where it reads both. */
export function changedInputOf(workflow: Workflow): 'changedFiles' | 'changedFile' | undefined {
  const text = JSON.stringify(allSteps(workflow), (key, value: unknown) => (key === 'description' ? undefined : value));
  return (['changedFiles', 'changedFile'] as const).find((name) => new RegExp(`\\b${name}\\b`).test(text));
}
