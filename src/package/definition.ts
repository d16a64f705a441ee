import type { BodyField, StepSource, StepType } from '../model/steps/registry.ts';
import type { Section, WorkflowSource } from '../model/workflow/workflow.ts';

interface BodyDefinition {
  /** The one step that it holds. */
  runStep?: AnyStep;
  /** The steps that it holds. */
  runSteps?: StepDefinition[];
}

type AnyStep = {
  [Type in StepType]: 'runSteps' extends keyof StepSource<Type>
    ? Omit<StepSource<Type>, BodyField> & BodyDefinition
    : StepSource<Type>;
}[StepType];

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
