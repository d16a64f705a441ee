import path from 'node:path';
import * as vscode from 'vscode';
import { BatonError } from '../../model/errors.ts';
import type { InputSource } from '../../model/workflow/workflow.ts';
import type { Workspace } from '../engine/workspaces.ts';

const REMEMBERED_EDITORS = 10;
const SEVERITIES = ['error', 'warning', 'info'];

/** The text editors that last had the focus, latest first. With a canvas in front, VS Code has no active one. */
export function trackEditors(): vscode.Disposable & { recent(): vscode.TextEditor[] } {
  let editors: vscode.TextEditor[] = [];
  function note(editor: vscode.TextEditor | undefined): void {
    if (!editor || !['file', 'untitled'].includes(editor.document.uri.scheme)) return;
    editors = [editor, ...editors.filter(({ document }) => document !== editor.document)].slice(0, REMEMBERED_EDITORS);
  }
  [...vscode.window.visibleTextEditors, vscode.window.activeTextEditor].forEach(note);
  const subscription = vscode.window.onDidChangeActiveTextEditor(note);
  return {
    recent: () => editors.filter(({ document }) => !document.isClosed),
    dispose: () => void subscription.dispose(),
  };
}

/** What a run is about: a file, with its editor if it has one. */
export interface Subject {
  uri?: vscode.Uri;
  editor?: vscode.TextEditor;
}

const nothing = (message: string): BatonError => new BatonError('nothing-to-take', message);

function pathOf({ folder }: Workspace, uri: vscode.Uri | undefined): string {
  if (uri?.scheme !== 'file') throw nothing('No saved file is open in an editor.');
  const relative = path.relative(folder.uri.fsPath, uri.fsPath).split(path.sep).join('/');
  if (relative.startsWith('../') || path.isAbsolute(relative)) return uri.fsPath;
  // A command would read such a name as an option.
  return relative.startsWith('-') ? `./${relative}` : relative;
}

/** The text that a source has now. With none, it throws a BatonError that says so. */
export async function takeInput(from: InputSource, workspace: Workspace, { uri, editor }: Subject): Promise<string> {
  if (from === 'stagedDiff') return workspace.app.stagedDiff();
  if (from === 'selection') {
    const ranges = editor?.selections.filter(({ isEmpty }) => !isEmpty) ?? [];
    if (!editor || ranges.length === 0) throw nothing('No text is selected in the editor.');
    ranges.sort((one, other) => one.start.compareTo(other.start));
    return ranges.map((range) => editor.document.getText(range)).join('\n');
  }
  const file = pathOf(workspace, uri);
  if (from === 'file') return file;
  const lines = vscode.languages
    .getDiagnostics(uri!)
    .filter(({ severity }) => severity in SEVERITIES)
    .sort((one, other) => one.range.start.compareTo(other.range.start))
    .map(
      ({ range: { start }, severity, message }) =>
        `${file}:${start.line + 1}:${start.character + 1}: ${SEVERITIES[severity]}: ${message}`,
    );
  if (lines.length === 0) throw nothing(`The editor shows no problems in ${file}.`);
  return lines.join('\n');
}
