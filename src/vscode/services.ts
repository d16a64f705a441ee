import type * as vscode from 'vscode';
import type { WorkflowEntry } from '../app/api.ts';
import type { RunSummary } from '../model/run/summary.ts';
import type { Canvas } from './canvas/canvas-editor.ts';
import type { Listing } from './engine/listing.ts';
import type { Workspaces } from './engine/workspaces.ts';

/** What the views and commands of a window share. */
export interface Services {
  workspaces: Workspaces;
  workflows: Listing<WorkflowEntry>;
  /** The runs that have not ended, newest first. */
  activeRuns: Listing<RunSummary>;
  canvas: Canvas;
  editors: { recent(): vscode.TextEditor[] };
  /** What the window keeps for this workspace. */
  state: vscode.Memento;
  log: vscode.LogOutputChannel;
}

/** The argument of the commands on runs. The Runs view's items are such targets. */
export interface RunTarget {
  root: string;
  runId: string;
  /** A question's key, or a step's key, label or id. */
  step?: string;
}
