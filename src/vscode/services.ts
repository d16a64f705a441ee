import type * as vscode from 'vscode';
import type { WorkflowEntry } from '../app/api.ts';
import type { RunSummary } from '../model/run/summary.ts';
import type { Focus } from './canvas/protocol.ts';
import type { Listing } from './engine/listing.ts';
import type { Workspace, Workspaces } from './engine/workspaces.ts';

export interface Canvas extends vscode.Disposable {
  /** A canvas that is open already stays in its column, unless another is asked for. */
  open(uri: vscode.Uri, show?: Focus, column?: vscode.ViewColumn): Promise<void>;
  /** Shows a run as its definition was then. */
  openRun(workspace: Workspace, runId: string, stepKey?: string): Promise<void>;
  /** The file on the canvas that is the active editor. */
  activeUri(): vscode.Uri | undefined;
  /** Whether a canvas in view shows this run. */
  shows(runId: string): Promise<boolean>;
}

/** What the views and commands of a window share. */
export interface Services {
  workspaces: Workspaces;
  workflows: Listing<WorkflowEntry>;
  /** The runs that have not ended, newest first. */
  activeRuns: Listing<RunSummary>;
  canvas: Canvas;
  editors: { recent(): vscode.TextEditor[] };
  /** VS Code's storage for this workspace. */
  state: vscode.Memento;
  log: vscode.LogOutputChannel;
}

/** The argument of the commands on runs. The Runs view's items are such targets. */
export interface RunTarget {
  root: string;
  runId: string;
  /** A question's key, or a step's key, label or id. */
  step?: string;
  /** The keys of the questions that were open when it was drawn. An answer goes to no other. */
  asked?: string[];
}
