import type { StepSource, StepType } from '../model/steps/registry.ts';
import type { Section, WorkflowSource } from '../model/workflow/workflow.ts';

interface IteratorSource extends Omit<StepSource<'iterator'>, 'runStep' | 'runSteps'> {
  /** The one step to run for each item. */
  runStep?: AnyStep;
  /** The steps to run for each item. */
  runSteps?: StepDefinition[];
}

type AnyStep = StepSource<Exclude<StepType, 'iterator'>> | IteratorSource;

/** A step in a list, as it is written. */
export type StepDefinition = AnyStep & { id: string };

/** A workflow as it is written. */
export interface WorkflowDefinition extends Omit<WorkflowSource, Section> {
  steps: StepDefinition[];
  /** Steps that run after a failure, with `inputs.error`. */
  onFailure?: StepDefinition[];
  /** Steps that run last, however the run ends. */
  finally?: StepDefinition[];
}
