import type { WorkflowEntry } from '../../app/api.ts';
import type { Drawing } from '../../diagram/draw.ts';
import type { Format } from '../../language/document.ts';
import type { TextEdit } from '../../language/edit/source.ts';
import type { Span } from '../../language/source-document.ts';
import type { AgentOffer } from '../../model/agent-offer.ts';
import type { Batch, Choice } from '../../model/events.ts';
import type { StepView } from '../../model/fold-run.ts';
import type { Key } from '../../model/keys.ts';
import type { LogChunk, RunSummary } from '../../model/run.ts';

/** The document at one version. VS Code's text has no BOM, so offsets into it are the document's own. */
export interface Snapshot {
  text: string;
  version: number;
  /** Undefined for a file that the canvas cannot draw. */
  format?: Format;
  /** The file is code, and `text` is the definition that it gave. */
  viewOnly?: boolean;
  /** The first drawing, made while the page loads. */
  drawing?: Drawing;
}

export type ExportFormat = 'mermaid' | 'svg';

/** What to bring into view. */
export interface Focus {
  runId?: string;
  stepKey?: Key;
  /** Export the graph once it is drawn. */
  exportAs?: ExportFormat;
}

/** What the page asks of the extension. Calls travel as JSON, so whatever is optional is a member of an object. */
export interface CanvasHost {
  /** The page is listening. Gives what it was opened on. */
  ready(): Promise<Focus>;
  /** Applies edits as one undo step, unless the text is no longer at `version`. */
  apply(version: number, edits: TextEdit[]): Promise<{ applied: boolean; now: Snapshot }>;
  save(): Promise<void>;
  showText(at: { offset?: number }): Promise<void>;
  /** Marks a step in the text beside the canvas. Where the canvas `leads`, the cursor goes there too. */
  markText(at: { span?: Span; leads: boolean }): void;
  chooseExport(): Promise<ExportFormat | undefined>;
  exported(format: ExportFormat, text: string): Promise<void>;
  /** Consents to a definition in code. */
  enable(): Promise<void>;
  controlTriggers(action: 'enableTriggers' | 'unpause' | 'copyWebhook'): Promise<void>;

  /** Gives the run's id, unless the person backed out. */
  start(): Promise<string | undefined>;
  cancel(runId: string): Promise<void>;
  answer(runId: string, question: Key, answer: { choice: Choice; texts?: string[] }): Promise<void>;

  runs(workflowId: string): Promise<RunSummary[]>;
  batches(runId: string, seq: number): Promise<Batch[]>;
  step(runId: string, key: Key): Promise<StepView | undefined>;
  log(runId: string, tryKey: Key, from: number): Promise<LogChunk>;
  openLog(runId: string, tryKey: Key): Promise<void>;
  openSession(runId: string, key: Key): Promise<void>;
  /** Starts OpenCode. Gives nothing where it may not or cannot. */
  agentOffer(): Promise<AgentOffer | undefined>;
}

/** What the extension tells the page. Only `shows` is answered. */
export interface CanvasPage {
  textChanged(snapshot: Snapshot): void;
  checked(entry: WorkflowEntry): void;
  runsChanged(): void;
  /** Whether an editor shows the text. */
  textVisible(visible: boolean): void;
  cursorMoved(offset: number): void;
  focus(focus: Focus): void;
  shows(runId: string): Promise<boolean>;
  failed(message: string): void;
}
