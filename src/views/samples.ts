import type { Json, JsonObject, Path } from '../model/json.ts';
import type { Key } from '../model/run/keys.ts';
import type { Section } from '../model/workflow/workflow.ts';

// A sample is a real value that stands for a name in a template while the workflow is being written. It comes from a
// pin, a run or a default, and is always masked and cut short.

/** Where samples are taken from. */
export interface SampleSource {
  workflowId: string;
  /** Left out, each value comes from the latest run that has it. */
  runId?: string;
  /** The step in that run, which says in which item or round to look. Left out, it is the first item and the last round. */
  key?: Key;
  /** Only the run counts, and no pin or default. */
  asItRan?: boolean;
}

/** What one step's templates can see of a workflow that may be unsaved. It is small however large the workflow is. */
export interface SampleScope {
  section: Section;
  /** Around the step, outermost first. A branch has the case that the step is in, and a repeat the steps of a round. */
  containers: { id: string; items?: Json; caseId?: string; round?: { id: string; type: string }[] }[];
  /** The steps that are asked about. `depth` counts the containers around each. */
  steps: { id: string; type: string; section: Section; depth: number }[];
  defaults: JsonObject;
  secrets: string[];
  /** Of every step that has some, since any other step may have printed them. */
  secretOutputs: { id: string; paths: string[] }[];
}

/** Asks for the members of the value at `names`, such as `steps`, `build`. */
export interface SampleQuery {
  scope: SampleScope;
  names: string[];
}

export interface Sample {
  name: string;
  /** One short line. */
  text: string;
  /** It is a map or a list with something in it. */
  opens: boolean;
}

/** Asks what `value` would come to, written at `place` in a step. */
export interface PreviewQuery {
  scope: SampleScope;
  step: JsonObject;
  place: Path;
  value: Json;
}

export type Origin = 'pin' | 'run' | 'default';

export interface Preview {
  /** A placeholder that is `open` has no value, and is as it was written. */
  parts: { kind: 'text' | 'value' | 'open'; text: string }[];
  origins: Origin[];
  /** The steps and inputs that have no sample yet, as templates name them. */
  lacking: string[];
  /** Why the step would fail with these values. */
  error?: string;
  /** For a condition that can be judged. */
  holds?: boolean;
}
