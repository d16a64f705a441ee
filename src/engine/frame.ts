import { member, type Json, type JsonObject } from '../model/json.ts';
import type { Original } from '../model/originals.ts';
import type { Failure, Outcome, Sources, Waiting } from '../model/run/events.ts';
import { parentOf, stepKey, type Key } from '../model/run/keys.ts';
import type { Budget, Usage } from '../model/run/usage.ts';
import type { Folders, Workplace } from '../model/steps/effect.ts';
import { readableOutputs, stepRecords, type Step, type StepType } from '../model/steps/registry.ts';
import type { Widths } from '../model/steps/script-turn.ts';
import type { Values } from '../model/templates/evaluate.ts';
import type { Workflow } from '../model/workflow/workflow.ts';
import { since } from './revision.ts';
import type { Reusable, Runtime } from './runtime.ts';
import type { Services } from './services.ts';

/** Outputs that a run is given in place of doing the work. */
export type Presets = {
  /** The finished steps of an earlier run. */
  reuse?: Record<Key, Reusable>;
  /** This step runs again, whatever it gave before. A path in place of a key means it in each item. */
  from?: Key;
  /** By label, with or without the numbers of items. */
  pinned?: Record<string, JsonObject>;
  /** The pinned steps whose outputs are not made up, but those of a run that ran them. */
  borrowed?: string[];
  /** Steps that would run end at once, so that what is reused after them shows too. */
  planning?: boolean;
  /** The secrets that those outputs may hold. */
  secrets?: Json[];
};

/** Once a scope or one around it is halted, no step starts in it. */
export interface Scope {
  halted: boolean;
  parent?: Scope;
}

/** What all the steps of a run share. */
export interface Run {
  runtime: Runtime;
  /** By the key of a try or of a step. */
  outputs: Map<Key, JsonObject>;
  /** The outputs of several lines that lost their last newlines, by their text. */
  printed: Map<string, Original>;
  questions: Map<Key, Scope>;
  /** Workflows that steps have named, so that a run sees one version of each. One that failed to load has no outcome. */
  loaded: Map<string, { tries: number; outcome?: Promise<Outcome> }>;
  revision: number;
  disposable?: boolean;
  /** The run whose work this one goes on from, and whose baselines therefore still hold. */
  inheritFrom?: string;
  /** The run that its worktrees and artifacts are named after: itself, or the first of those that it goes on from. */
  workOf: string;
  rerunOf?: string;
  /** It tries one step in an earlier run's worktree, and so commits nothing there. */
  isTrial?: true;
  askingForFolders?: Promise<Outcome>;
  folders?: Folders;
  services?: Services;
  presets?: Presets;
  widths: Widths;
  agentCalls: number;
  /** By the agents whose tries have ended. */
  spent: Usage;
  /** The time of a workflow, or of a step that holds others, has run out. */
  timedOut?: boolean;
  /** For each step that is under way, the failures that its latest try has gone on past. */
  failures: Map<Key, number>;
  /** The answers of agents whose work could not be committed. */
  uncommitted: Map<Key, Reusable>;
  /** In a rerun, the steps whose work is not the earlier run's. */
  fresh: Set<Key>;
  /** In a rerun, the steps that `reuse: false` has run again, and those around them. */
  repeated: Set<Key>;
  /** Of the workflows under way that have `onWait` steps. Undefined until the first has begun. */
  waitListeners?: Set<(waiting: Waiting) => void>;
  cancel(reason: string): void;
}

/** A list of steps that is running, inside the lists whose steps it can read too. */
export interface List {
  key: Key;
  steps: ReadonlyMap<string, Step>;
  outer?: List;
  /** The step of the outer list that holds this one. Without one, all of the outer list has ended. */
  container?: Step;
  /** On a round of a repeat, what its templates read as `previous`. */
  previous?: JsonObject;
}

/** Where a step runs, and what its templates see. */
export interface Frame {
  run: Run;
  scope: Scope;
  list?: List;
  depth: number;
  /** In a rerun, something before this has run again. */
  stale?: boolean;
  /** In a rerun, it is or is within a step that says `reuse: false`. */
  repeats?: boolean;
  /** It is within `onFailure`, `finally` or `onWait`. */
  cleansUp?: boolean;
  /** It is within `onWait`, where no question is put to a person. */
  tells?: boolean;
  /** Within `onFailure` and `finally`, how the workflow's own steps ended. */
  ending?: Result['status'];
  /** It is within a script's call. */
  scripted?: boolean;
  /** The item or call around it whose effects may go to another machine together. */
  spread?: Key;
  place?: Workplace;
  /** The latest agent that wrote in the worktree around it. All the frames in that worktree share this object. */
  lastWriter?: { is?: { step: Step; frame: Frame; session: string } };
  /** Of the workflows around it that bound what they spend. */
  budgets: Budget[];
  inputs: JsonObject;
  env: Record<string, string>;
  about: JsonObject;
}

export type StepFailure = Failure & { stepId?: string };

export function describeFailure({ stepId, message }: StepFailure): string {
  return stepId ? `Step "${stepId}" failed: ${message}` : message;
}

export type Result =
  | { status: 'completed' | 'skipped' | 'cancelled'; from?: Sources; output?: JsonObject; reason?: string }
  /** `final` says that another try would fail in the same way. */
  | { status: 'failed'; from?: Sources; output?: JsonObject; error: StepFailure; final?: boolean };

export type TryResult = Result | Extract<Outcome, { status: 'interrupted' }>;

/** One try of one step. The functions let a control step run steps without importing the code that runs it. */
export interface Attempt<Of = Step> {
  step: Of;
  key: Key;
  frame: Frame;
  /** When the interrupted try before this one was due. */
  until?: number;
  runStep(step: Step, key: Key, frame: Frame): Promise<Result>;
  runGraph(steps: readonly Step[], list: Omit<List, 'steps'>, frame: Frame): Promise<Result>;
  runWorkflow(workflow: Workflow, frame: Frame, key: Key): Promise<Result>;
}

/** Makes one try at a step, given its fields with their templates filled in. */
export type Try<Type extends StepType> = (attempt: Attempt<Step<Type>>, fields: JsonObject) => Promise<TryResult>;

export function isHalted(scope: Scope | undefined): boolean {
  return scope !== undefined && (scope.halted || isHalted(scope.parent));
}

export function inNewScope(frame: Frame): Frame {
  return { ...frame, scope: { halted: false, parent: frame.scope } };
}

/** Nothing would follow an answer in a halted scope, so its questions are withdrawn. */
export function halt({ run, scope }: Frame): void {
  if (scope.halted) return;
  scope.halted = true;
  for (const [key, askedIn] of run.questions) if (isHalted(askedIn)) run.runtime.abort(key);
}

/** Marks a step as one whose work differs from the earlier run's, and so the steps around it too. */
export function refresh({ run, cleansUp }: Frame, key: Key | undefined): void {
  if (cleansUp) return;
  for (; key !== undefined && !run.fresh.has(key); key = parentOf(key)?.key) run.fresh.add(key);
}

export function valuesOf({ run, list: innermost, inputs, env, about, ending }: Frame): Values {
  const listOf = (id: string): List | undefined => {
    let list = innermost;
    while (list && !list.steps.has(id)) list = list.outer;
    return list;
  };
  let round = innermost;
  while (round && !round.previous) round = round.outer;
  const facts = ending ? { ...about, status: ending, cost: run.spent.cost } : about;
  return {
    inputs,
    env,
    previous: round?.previous,
    run: run.folders ? { ...run.folders, ...facts } : facts,
    lacksPrinted: run.revision < since.printedOutputs,
    lenient: run.revision < since.strictConditions,
    step(id) {
      const list = listOf(id);
      return list && run.outputs.get(stepKey(list.key, id));
    },
    hasOutput(id, name) {
      const step = listOf(id)?.steps.get(id);
      return !step || Object.hasOwn(readableOutputs(stepRecords[step.type]), name);
    },
    holdsList: (id) => member(listOf(id)?.steps.get(id), 'runSteps') !== undefined,
    originalOfText: (text) => run.printed.get(text),
  };
}

/** What an operation's outcome means for its try. */
export function resultOfOutcome({ key, frame }: Attempt, outcome: Outcome): TryResult {
  if (outcome.status === 'interrupted') return outcome;
  if (outcome.status === 'aborted') return { status: 'cancelled' };
  if (outcome.output) frame.run.outputs.set(key, outcome.output);
  if (outcome.status === 'done') return { status: 'completed', from: key };
  return { status: 'failed', error: outcome.error, from: outcome.output && key };
}
