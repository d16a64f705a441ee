import type { Duration } from '../model/duration.ts';
import type { BodyField, StepSource, StepType } from '../model/steps/registry.ts';
import type { Section, WorkflowSource } from '../model/workflow/workflow.ts';

/** Lets a duration such as `'30s'` stand in each field that takes milliseconds. */
type WithDurations<Source> = {
  [Name in keyof Source]: Name extends 'timeout' | 'scriptTimeout' | 'delay'
    ? Source[Name] | Duration
    : Name extends 'retry' | 'defaults'
      ? WithDurations<Source[Name]>
      : Source[Name];
};

interface BodyDefinition {
  /** The one step that it holds. */
  runStep?: AnyStep;
  /** The steps that it holds. */
  runSteps?: StepDefinition[];
}

interface CaseDefinition {
  id: string;
  /** The case is taken if this holds. The last case may leave it out. */
  when?: string;
  runSteps?: StepDefinition[];
}

type AnyStep = {
  [Type in StepType]: 'runSteps' extends keyof StepSource<Type>
    ? WithDurations<Omit<StepSource<Type>, BodyField>> & BodyDefinition
    : Type extends 'branch'
      ? WithDurations<Omit<StepSource<Type>, BodyField>> & { cases: CaseDefinition[] }
      : WithDurations<StepSource<Type>>;
}[StepType];

/** A step in a list, as it is written. */
export type StepDefinition = AnyStep & { id: string };

/** A workflow as it is written. */
export interface WorkflowDefinition extends WithDurations<Omit<WorkflowSource, Section>> {
  steps: StepDefinition[];
  /** Steps that run after a failure, with `inputs.error`. */
  onFailure?: StepDefinition[];
  /** Steps that run last, however the run ends. */
  finally?: StepDefinition[];
  /** Steps that run whenever the run starts to wait for a person, with `inputs.wait`. */
  onWait?: StepDefinition[];
}
