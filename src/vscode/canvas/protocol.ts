import type { WorkflowEntry } from '../../app/api.ts';
import type { Drawing } from '../../diagram/draw.ts';
import type { Change } from '../../language/edit/edits-for.ts';
import type { Side } from '../../language/edit/text/merge-lines.ts';
import type { Format } from '../../language/parse/parse-document.ts';
import type { Span } from '../../language/parse/source-document.ts';
import type { Json, JsonObject, Path } from '../../model/json.ts';
import type { ChangeCount, StepChanges, Undoable } from '../../model/run/checkpoints.ts';
import type { Answer, Batch } from '../../model/run/events.ts';
import type { Key } from '../../model/run/keys.ts';
import type { SinceAsked } from '../../model/run/since-asked.ts';
import type { Artifacts, LogChunk, RunAbout, RunSummary } from '../../model/run/summary.ts';
import type { AgentOffer } from '../../model/steps/agent-catalog.ts';
import type { CodeProblem } from '../../model/steps/code-problems.ts';
import type { Phase } from '../../model/steps/loop.ts';
import type { AnswerField } from '../../model/workflow/answer-schema.ts';
import type { Peek } from '../../views/output-page.ts';
import type { Preview, PreviewQuery, Sample, SampleQuery, SampleSource } from '../../views/samples.ts';
import type { Needs } from '../../views/timeline.ts';
import type { OpenField } from '../fields/field-uri.ts';

/** The document at one version. VS Code's text has no BOM, so offsets into it are the document's own. */
export interface Snapshot {
  text: string;
  version: number;
  /** Undefined for a file that the canvas cannot draw. */
  format?: Format;
  /** It cannot be edited. For code, a loop or a past run, `text` is the definition and not the file's own. */
  viewOnly?: boolean;
  /** An agent proposes this text, and there is no file yet. */
  draft?: string;
  /** The first drawing, made while the page loads. */
  drawing?: Drawing;
}

/** The file has changed on disk under unsaved edits. */
export interface DiskChange {
  /** The lines that both have changed. */
  conflicts: Record<Side, string>[];
}

/** What was typed for a step, and cannot go into the file yet. */
export interface HeldText {
  step: string;
  text: string;
}

export type ExportFormat = 'mermaid' | 'svg';

/** Whether a run is to have a worktree, and a process of its own. */
export type RunPlace = { worktree?: boolean; background?: boolean };

/** The command, `baton.<action>`, that waits for a form's values. */
export interface Asker extends RunPlace {
  action: 'run' | 'rerun' | 'tryStep';
  /** The folder to run in. */
  root: string;
  runId?: string;
  step?: string;
}

export interface InputsForm {
  /** The form lets the person set the asker's `worktree`. */
  offersWorktree?: boolean;
  title: string;
  asker: Asker;
  /** A `note` says why the editor had no value. */
  fields: (AnswerField & { value?: Json; note?: string })[];
}

/** What to bring into view. */
export interface Focus {
  runId?: string;
  stepKey?: Key;
  /** Show the run on the current file, even though that has changed since. */
  overFile?: boolean;
  /** Export the graph once it is drawn. */
  exportAs?: ExportFormat;
  /** Ask for a run's inputs. */
  ask?: InputsForm;
}

export interface RunFacts extends RunAbout {
  /** How the canvas's file compares with the definition that ran. */
  file: 'same' | 'changed' | 'gone';
  /** The run that this is a trial of, if that failed. */
  repairs?: string;
}

/** What a run has outside its journal, which may change after it has ended. */
export interface LeftByRun extends Pick<RunSummary, 'kept'> {
  /** A secret that the run learns is masked in it from then on. */
  start: Pick<RunSummary, 'title' | 'source' | 'cause' | 'startedAt' | 'head'> & { inputs?: Peek };
  branch?: string;
  artifacts: Artifacts;
  undoable?: Undoable;
}

/** Each is the command `baton.<name>`, which takes a run. */
export type KeptAction = 'reviewChanges' | 'openWorktree' | 'mergeRun' | 'discardRun' | 'undoRun' | 'redoRun';

/** `end` is the byte offset that the search has reached. */
export interface LogSearch {
  lines: { offset: number; text: string }[];
  end: number;
  size: number;
}

export interface Findings {
  first: CodeProblem[];
  total: number;
}

/** Each is the command `baton.<name>`. */
export type Repair = 'rerun' | 'tryStep' | 'pinOutput' | 'editPin' | 'unpin';

export interface ViewCalls {
  runFacts(runId: string): Promise<RunFacts>;
  leftBy(runId: string): Promise<LeftByRun>;
  changeCounts(runId: string, keys: Key[]): Promise<Record<Key, ChangeCount>>;
  /** With the first of its files only. */
  stepChanges(runId: string, step: string): Promise<StepChanges>;
  /** By its path among the run's artifacts. */
  openArtifact(runId: string, path: string): Promise<void>;
  /** The definition that ran, as JSON. */
  runText(runId: string): Promise<string>;
  needs(runId: string): Promise<Needs>;
  /** The labels of the steps whose outputs are pinned. */
  pins(workflowId: string): Promise<string[]>;
  peek(runId: string, key: Key, path: Path, from: number): Promise<Peek | undefined>;
  peekInputs(runId: string, path: Path, from: number): Promise<Peek | undefined>;
  searchLog(runId: string, tryKey: Key, query: string, from: number): Promise<LogSearch>;
  copy(text: string): Promise<void>;
  copyOutput(runId: string, key: Key, path: Path): Promise<void>;
  copyInput(runId: string, path: Path): Promise<void>;
  /** Opens only http and https. */
  openLink(address: string): Promise<void>;
}

/** What the page asks of the extension. Calls travel as JSON, so whatever is optional is a member of an object. */
export interface CanvasHost extends ViewCalls {
  /** The page is listening. Gives what it was opened on. */
  ready(): Promise<Focus>;
  /** Applies edits, and makes a workflow beside this one, as one undo step, unless the text is no longer at `version`. */
  apply(version: number, change: Omit<Change, 'note'>): Promise<{ applied: boolean; now: Snapshot }>;
  /** Takes one step of VS Code's undo or redo. */
  undo(way: 'undo' | 'redo'): Promise<Snapshot>;
  /** Merges a change on disk first, if that has no conflict. */
  save(): Promise<Snapshot>;
  mergeDisk(winner: Side): Promise<Snapshot>;
  /** Takes the place of what was held before. */
  holdTyping(texts: HeldText[]): Promise<void>;
  showText(at: { offset?: number }): Promise<void>;
  /** Marks a step in the text beside the canvas. Where the canvas `leads`, the cursor goes there too. */
  markText(at: { span?: Span; leads: boolean }): void;
  /** Opens a field in an editor beside the canvas. */
  openField(field: OpenField): Promise<void>;
  /** Opens a prompt's file, by its path from the workflow's. */
  openPrompt(name: string): Promise<void>;
  samples(source: SampleSource, query: SampleQuery): Promise<Sample[]>;
  preview(source: SampleSource, query: PreviewQuery): Promise<Preview>;
  /** Asks for the id of a workflow that steps are extracted to. Gives undefined if the person backs out. */
  nameWorkflow(wanted: string): Promise<string | undefined>;
  chooseExport(): Promise<ExportFormat | undefined>;
  exported(format: ExportFormat, text: string): Promise<void>;
  /** Consents to a definition in code. */
  enable(): Promise<void>;
  controlTriggers(action: 'enableTriggers' | 'unpause' | 'copyWebhook'): Promise<void>;

  /** Gives the run's id, unless the person backed out. */
  start(how: RunPlace): Promise<string | undefined>;
  cancel(runId: string): Promise<void>;
  /** Gives whether the step's agent has taken the message yet. */
  say(runId: string, step: string, text: string): Promise<boolean>;
  stopLoop(runId: string): Promise<void>;
  /** Each loop's id and phases, inherited ones too. */
  loops(): Promise<[string, Phase[]][]>;
  repair(action: Repair, target: { runId?: string; step?: string }): Promise<void>;
  answer(runId: string, question: Key, answer: Answer): Promise<void>;
  sinceAsked(runId: string, question: Key): Promise<SinceAsked>;
  review(runId: string): Promise<void>;
  /** Opens the diff editor on a step, a try or a round, or on one `path` of it. */
  showStepChanges(runId: string, what: { step: string; path?: string; previous?: boolean }): Promise<void>;
  onKeptWork(action: KeptAction, runId: string): Promise<void>;
  /** Sends the form of inputs. Gives the run's id, unless it could not start. */
  startWith(asker: Asker, inputs: JsonObject): Promise<string | undefined>;

  runs(workflowId: string): Promise<RunSummary[]>;
  batches(runId: string, seq: number): Promise<Batch[]>;
  log(runId: string, tryKey: Key, from: number, bytes: number): Promise<LogChunk>;
  openLog(runId: string, tryKey: Key): Promise<void>;
  findings(runId: string, key: Key): Promise<Findings>;
  openFinding(runId: string, key: Key, index: number): Promise<void>;
  openSession(runId: string, key: Key): Promise<void>;
  /** Starts OpenCode. Gives undefined if that is not allowed, or fails. */
  agentOffer(): Promise<AgentOffer | undefined>;
}

/** What the extension calls on the page. Only `shows` has a reply. */
export interface CanvasPage {
  textChanged(snapshot: Snapshot): void;
  diskChanged(now: { diskChange?: DiskChange }): void;
  checked(entry: WorkflowEntry): void;
  runsChanged(): void;
  /** Whether an editor shows the text. */
  textVisible(visible: boolean): void;
  cursorMoved(offset: number): void;
  focus(focus: Focus): void;
  shows(runId: string): Promise<boolean>;
  failed(message: string): void;
}
