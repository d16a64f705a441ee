import type { ScriptAbout } from '../language/lower/script.ts';
import type { Problem } from '../model/errors.ts';
import type { CostQuery, CostReport } from '../model/history/totals.ts';
import type { Json, JsonObject, Path } from '../model/json.ts';
import type { PutBack } from '../model/run/checkpoints.ts';
import type { Doubts } from '../model/run/doubts.ts';
import type { Batch, Choice } from '../model/run/events.ts';
import type { FileVersion, RunChanges } from '../model/run/file-changes.ts';
import type { StepView } from '../model/run/fold-run.ts';
import type { Discarded, DiscardRequest, KeptWork, Landed, LandRequest } from '../model/run/kept-work.ts';
import type { Key } from '../model/run/keys.ts';
import type { ServiceState } from '../model/run/service.ts';
import type { SinceAsked } from '../model/run/since-asked.ts';
import type { Artifacts, LogChunk, RunQuery, RunRecord, RunReport, RunSummary } from '../model/run/summary.ts';
import type { AgentOffer, SessionCommand } from '../model/steps/agent-catalog.ts';
import type { LoopAbout } from '../model/workflow/loop-file.ts';
import type { Playbook } from '../model/workflow/playbook-prompt.ts';
import type { TriggerState, TriggerView, WebhookAddress } from '../model/workflow/triggers.ts';
import type { Input, Workflow } from '../model/workflow/workflow.ts';
import type { LoopStatus } from '../views/loop-status.ts';
import type { Peek } from '../views/output-page.ts';
import type { Preview, PreviewQuery, Sample, SampleQuery, SampleSource } from '../views/samples.ts';
import type { CheckpointMethods } from './checkpoints/api.ts';
import type { PlaybookMethods } from './playbooks/api.ts';

/** A file in a workflow folder. It can run when none of its problems is an error. */
export interface WorkflowEntry {
  id: string;
  file: string;
  name?: string;
  description?: string;
  inputs: Record<string, Input>;
  secrets: string[];
  stepCount: number;
  problems: Problem[];
  /** Only for a definition in code. Until it is `loaded`, nothing but its id is known. */
  module?: 'disabled' | 'loading' | 'loaded';
  /** Only for an agent script, which needs no enabling. */
  script?: ScriptAbout;
  /** Only for a loop. */
  loop?: LoopAbout;
  /** Only for a playbook. */
  playbook?: Playbook;
  /** The files that it names by a path from its own: called workflows, and prompts with their texts. */
  files?: { name: string; file: string; prompt?: string }[];
  /** Only for a workflow that has triggers. */
  triggers?: { state: TriggerState; list: TriggerView[] };
}

export interface StartRequest {
  /** A workflow's id, or the absolute path of a file. */
  workflow: string;
  /** Inputs as a person typed them. The declared type says what each means. */
  typed?: Record<string, string>;
  /** Inputs as JSON values. */
  inputs?: JsonObject;
  /** Outputs to give in place of running steps, by label. Left without the numbers of items, a label means each item. */
  pinned?: Record<string, JsonObject>;
  /** Gives the run a worktree, where its workflow asks for none. */
  worktree?: boolean;
  /** Gives the run a process of its own, so that it goes on when this one ends. */
  background?: boolean;
  source: string;
}

/** Inputs that are not given are those of the earlier run. */
export interface RerunRequest extends Omit<StartRequest, 'workflow' | 'worktree'> {
  /** A step to run again though it finished, by key, label or id. */
  from?: string;
  /** What becomes of the steps in doubt. Left out, a rerun that has any is refused with `steps-in-doubt`. */
  inDoubt?: 'again' | 'reuse';
  /**
   * With `from` or `inDoubt: 'again'`, whether the files go back to how they were before those steps. Left out, those
   * in a worktree do, and a rerun that would change the user's folder is refused with `files-to-put-back`.
   */
  files?: 'restore' | 'keep';
}

export interface TryRequest extends StartRequest {
  step: string;
  /** The run whose outputs stand for the steps before it. Left out, each is the latest that there is. */
  runId?: string;
}

/**
 * What a rerun would do with each step of the main list. Inside a step that `runs`, some may still be `reused`.
 * A script may reuse more than that, since what it asks after a new answer is not known before.
 */
export interface RerunPlan {
  workflowId: string;
  /** The run that it goes on from. */
  rerunOf: string;
  /** Those that the rerun would have, masked. */
  inputs: JsonObject;
  steps: { id: string; fate: 'reused' | 'pinned' | 'skipped' | 'runs'; reused: number; inDoubt?: true }[];
  doubts?: Doubts;
  putBack?: PutBack[];
}

export interface ResumeRequest {
  /** The question's key, or its step's id or label. Needed only where several wait. */
  step?: string;
  /** Left out, it is the choice that goes on: approve, or run again. `reject` refuses any kind of question. */
  choice?: Choice;
  data?: Json;
  /** Rejects with this as the answer's `feedback`. An approval that would not read it refuses it. */
  feedback?: string;
  /** The second yes, without which an answer fails as `needs-anyway` where the branch has changed. Refusing needs none. */
  anyway?: boolean;
  /** When the person gave the answer. It is refused for a question that was asked later, which they cannot have read. */
  givenAt?: number;
}

/** Says that something may have changed, in this process or another. A burst of changes gives few of these. */
export type Change = { type: 'workflows' } | { type: 'runs' } | { type: 'drafts' } | { type: 'error'; message: string };

/** A message that is not `taken` yet is stored, and the step's agent gets it if it goes on. */
export type Said = { runId: string; step: string; taken: boolean };

/**
 * One workspace's Baton, for every front end. All but `watch` take and give plain data, so they can cross threads.
 * A run's id may be cut to a start that is unique. Faults of the user's are thrown as `BatonError`.
 */
export interface App extends CheckpointMethods, PlaybookMethods {
  workflows(): Promise<WorkflowEntry[]>;
  /** Each loop that can be named: the user's, and the built-in ones, which `workflows` leaves out. */
  loops(): Promise<WorkflowEntry[]>;
  /** Checks a file, or `text` in its place. `prompts` are unsaved texts of prompt files, by their paths. */
  check(file: string, text?: string, prompts?: Record<string, string>): Promise<WorkflowEntry>;
  /** The definition of a valid workflow, by id or absolute path. */
  definition(workflow: string): Promise<Workflow>;
  /** Records this user's consent to a file's code and triggers, and to the files that it imports or calls, as they are now. */
  enable(files: string | string[]): Promise<void>;
  /** The user saved a file in the editor. A consent to the text `before` passes to the text `after`. */
  saved(file: string, before: string, after: string): Promise<void>;

  /** Saves a script that has no file, where git and the lists do not see it. Gives the path to start it by. */
  keepScript(text: string): Promise<string>;
  /** What bounds a script's run, under this workspace's settings. */
  scriptLimits(): Promise<Record<string, number | null>>;

  /** The user saved any file in the editor, which file triggers may wait for. */
  fileSaved(file: string): Promise<void>;
  /** Stops a workflow's triggers from firing, in every process, or lets them again. */
  pause(workflow: string, paused: boolean): Promise<void>;
  /** Where and how to call a workflow that has a webhook trigger. */
  webhook(workflow: string, options?: { regenerate?: boolean }): Promise<WebhookAddress>;
  /** Resolves once the triggers are armed. Says whether it is this process that fires them. */
  firesTriggers(): Promise<boolean>;

  /** What is staged in git, as a patch. Where nothing is, it rejects and says so. */
  stagedDiff(): Promise<string>;
  /** Returns the run's id once the run is stored. It goes on in the background. */
  start(request: StartRequest): Promise<string>;
  /** Starts a new run of the workflow as it is now, which reuses what finished in a run that has ended. */
  rerun(runId: string, request: RerunRequest): Promise<string>;
  planRerun(runId: string, request: RerunRequest): Promise<RerunPlan>;
  /** Runs one step of the main list, and no other. */
  tryStep(request: TryRequest): Promise<string>;
  /** The outputs that the user has pinned while editing. They count only where they are passed as `pinned`. */
  pins(workflowId: string): Promise<Record<string, JsonObject>>;
  /** Those of a workflow's pins whose steps it still has. */
  livePins(workflow: string): Promise<Record<string, JsonObject>>;
  /**
   * With no output, it unpins. A mask in the output stands for the secret at that place: in the step's output in the run
   * `runId`, or else in its pin so far, or else in its latest run. That also holds for what is passed as `pinned`.
   */
  pin(workflowId: string, step: string, output?: JsonObject, runId?: string): Promise<void>;
  /** Answers a question, or recovers a run whose process is gone. Returns once that is stored. */
  resume(runId: string, request?: ResumeRequest): Promise<void>;
  /** A sentence on how a step's question, or else the run's latest, was answered, if it was. */
  standingAnswer(runId: string, step?: string): Promise<string | undefined>;
  /** The `services` of a run's report, without its outputs. */
  services(runId: string): Promise<Record<string, ServiceState>>;
  /** What has changed since the open question with this key was asked: in the run's worktree, if it has one. */
  sinceAsked(runId: string, key: string): Promise<SinceAsked>;
  cancel(runId: string): Promise<void>;
  /** Sends a message to an agent that is at work. `step` says which, where several are. It fails where that comes too late. */
  say(runId: string, text: string, step?: string): Promise<Said>;
  /** Ends a run's loops as unverified, whether they work or wait. It bypasses the verifier, so agents are not offered it. */
  stopLoop(runId: string): Promise<void>;
  /** The unfinished loops, and then the latest of each other id. */
  loopStatuses(loopId?: string): Promise<LoopStatus[]>;
  /** By a loop's id or a run's. Left out, it is the unfinished loop, or else the latest. */
  loopStatus(name?: string): Promise<LoopStatus>;
  /** Writes a loop's files again from the journal, and gives the text of `current.md`. */
  loopDocument(name?: string): Promise<string>;
  /** Cancels the run of an unfinished loop, and removes the loop's files. Its history stays. */
  resetLoop(name?: string): Promise<LoopStatus>;
  /** Removes a run that has ended, with its logs. */
  deleteRun(runId: string): Promise<void>;
  /** Resolves when the run has ended, or can only go on with a person's answer. */
  settled(runId: string): Promise<RunReport>;

  /** Newest first. */
  runs(query?: RunQuery): Promise<RunSummary[]>;
  /** Spending, tokens, time and failures, also of runs that have since been deleted. Left out, the days are all. */
  cost(query?: CostQuery): Promise<CostReport>;
  run(runId: string): Promise<RunRecord>;
  /** Whether it is unfinished and has lost its process, so that it makes no progress until another process recovers it. */
  isStranded(runId: string): Promise<boolean>;
  report(runId: string): Promise<RunReport>;
  /** The batches after `seq`, for `foldRun`, without outputs. It gives a bounded number: ask until there are none. */
  batches(runId: string, seq: number): Promise<Batch[]>;
  /** One step with its outputs, by key, label or id. */
  step(runId: string, step: string): Promise<StepView | undefined>;
  /** One level of a step's output at `path`, with entries from `from` on. */
  peek(runId: string, step: string, path: Path, from: number): Promise<Peek | undefined>;
  /** The same of the run's inputs, which are masked. */
  peekInputs(runId: string, path: Path, from: number): Promise<Peek | undefined>;
  /** The members of a value that a template can name, from pins and runs. */
  samples(source: SampleSource, query: SampleQuery): Promise<Sample[]>;
  /** What a field with templates comes to, with the values of pins and runs. */
  preview(source: SampleSource, query: PreviewQuery): Promise<Preview>;
  /** At most 256 kB of a try's log, from a byte offset. A negative offset counts from the end. */
  log(runId: string, tryKey: Key, from: number): Promise<LogChunk>;

  /** The files in the run's `run.artifacts`. */
  artifacts(runId: string): Promise<Artifacts>;
  /** How the workspace and the run's worktrees differ from when it began. `diff` adds the text of that. */
  changes(runId: string, options?: { diff?: boolean }): Promise<RunChanges>;
  /** The text of one side of a file in `changes`. */
  versionText(runId: string, version: FileVersion, binary: boolean): Promise<string>;

  /** What is in the worktrees that an ended run has left, and where it would land. */
  keptWork(runId: string): Promise<KeptWork>;
  /** Merges that work, and removes the worktrees of what landed. It stands for an approval, so agents are not offered it. */
  land(runId: string, request?: LandRequest): Promise<Landed>;
  /** Removes those worktrees, and the branches that Baton made for them. Agents are not offered it either. */
  discard(runId: string, request?: DiscardRequest): Promise<Discarded>;

  /** What the user's OpenCode has. The first call starts it, and the answer is kept until its configuration changes. */
  agentOffer(): Promise<AgentOffer>;
  /** The command that shows an agent step's chat, live or finished. `step` is a key, label or id, or a try's key. */
  sessionCommand(runId: string, step: string): Promise<SessionCommand>;

  /** Lets an untrusted workspace run things from now on. */
  trust(): Promise<void>;
  /** Returns the function that stops the watch. `workflows: false` spares the cost of watching their folders. */
  watch(listener: (change: Change) => void, options?: { workflows?: boolean }): () => void;
  /** Ends running effects and leaves their runs for the next process to recover. */
  close(): Promise<void>;
}
