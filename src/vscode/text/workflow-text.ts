import * as vscode from 'vscode';
import type { WorkflowEntry } from '../../app/api.ts';
import type { Assistant } from '../../language/assist/assistant.ts';
import type { TextEdit } from '../../language/edit/text/source.ts';
import { formatOf, type Format } from '../../language/parse/parse-document.ts';
import type { Span } from '../../language/parse/source-document.ts';
import { isForeign } from '../../model/errors.ts';
import type { Sample, SampleQuery } from '../../views/samples.ts';
import type { Workspace } from '../engine/workspaces.ts';
import type { Services } from '../services.ts';

type Rest<Name extends keyof Assistant> =
  Parameters<Assistant[Name]> extends [string, Format, ...infer Args] ? Args : never;

/** An open document that is a workflow. */
export interface WorkflowText {
  workspace: Workspace;
  format: Format;
  entry: WorkflowEntry;
  /** The other workflows of its workspace. */
  others: WorkflowEntry[];
  /** Asks the worker thread about the text as it was when the editor asked. */
  ask<Name extends keyof Assistant>(name: Name, ...args: Rest<Name>): Promise<Awaited<ReturnType<Assistant[Name]>>>;
}

/** A file among the workflows of its workspace. */
export async function listedAt(
  { workspaces, workflows }: Services,
  uri: vscode.Uri,
): Promise<Pick<WorkflowText, 'workspace' | 'entry' | 'others'> | undefined> {
  const nearest = workspaces.of(uri);
  if (!nearest) return undefined;
  for (const workspace of new Set([nearest, ...workspaces.all()])) {
    const { items } = await workflows.of(workspace);
    const entry = items.find(({ file }) => vscode.Uri.file(file).fsPath === uri.fsPath);
    if (entry && !isForeign(entry))
      return { workspace, entry, others: items.filter((other) => other !== entry && !isForeign(other)) };
  }
  return undefined;
}

export async function workflowText(
  services: Services,
  document: vscode.TextDocument,
): Promise<WorkflowText | undefined> {
  const { uri, version } = document;
  const text = document.getText();
  const format = formatOf(uri.fsPath);
  const listed = format && (await listedAt(services, uri));
  if (!listed) return undefined;
  return {
    ...listed,
    format,
    async ask(name, ...args) {
      const answer = await services.workspaces.assist(name, [text, format, ...args]);
      // The editor narrows completions to what was typed meanwhile. Any other answer would point at the wrong place.
      const completing = ['complete', 'needsOffer', 'samplesWanted', 'completeField', 'completePrompt'].includes(name);
      if (!completing && document.version !== version) throw new vscode.CancellationError();
      return answer as never;
    },
  };
}

/** Completion works without them, as it must where the database cannot be read. */
export async function samplesIn(
  { workspace, entry }: WorkflowText,
  query?: SampleQuery,
): Promise<Sample[] | undefined> {
  return query && workspace.app.samples({ workflowId: entry.id }, query).catch(() => undefined);
}

export function rangeIn(document: vscode.TextDocument, { start, end }: Span): vscode.Range {
  return new vscode.Range(document.positionAt(start), document.positionAt(end));
}

/** Says whether the edits were made. VS Code itself would report an empty list of them as refused. */
export async function applyTo(document: vscode.TextDocument, edits: TextEdit[]): Promise<boolean> {
  return edits.length === 0 || vscode.workspace.applyEdit(editOf(document, edits));
}

export function editOf(document: vscode.TextDocument, edits: TextEdit[]): vscode.WorkspaceEdit {
  const all = new vscode.WorkspaceEdit();
  for (const edit of edits) all.replace(document.uri, rangeIn(document, edit), edit.text);
  return all;
}
