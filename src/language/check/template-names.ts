import type { StepRecord } from '../../model/steps/record.ts';

// The names that Baton itself gives to templates, each with its meaning. Checks and completion both read them here.

export const runMembers = {
  id: 'The id of this run.',
  workflowId: 'The id of the workflow.',
  startedAt: 'When the run started, as an ISO date and time.',
};

/** Inputs of the steps inside an iterator. */
export const itemInputs = { item: 'The item of the list.', index: 'The position of the item, from 0.' };

/** Inputs of the steps in `onFailure` and `finally`. */
export const cleanupInputs = { error: 'The failure that ended the run.' };

export function outputsOf(record: Pick<StepRecord, 'outputs'>): Record<string, string> {
  return { ...record.outputs, skipped: record.outputs.skipped ?? 'True if the step was skipped.' };
}
