import * as vscode from 'vscode';
import { messageOf } from '../../model/errors.ts';
import type { Services } from '../services.ts';
import { editOf } from '../text/workflow-text.ts';
import { registerTextFiles } from '../ui/text-files.ts';
import { registerFieldHelp } from './field-help.ts';
import { FieldLink, valueIn } from './field-link.ts';
import { FIELD_SCHEME, fieldAt, fieldTabs, newFieldUri, OPEN_FIELD, type OpenField } from './field-uri.ts';

const TYPING_PAUSE_MS = 200;

/**
 * A command, a prompt or a script in an editor of its own. What is typed there goes into the workflow's text at each
 * pause, a change to the workflow comes back, and saving saves the workflow.
 */
export function registerFieldEditors(services: Services): vscode.Disposable {
  const links = new Map<string, FieldLink>();
  const pauses = new Map<string, NodeJS.Timeout>();
  const changes = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  const faults = vscode.languages.createDiagnosticCollection('baton-field');
  let renames: Promise<void> = Promise.resolve();
  let renamingTo: string | undefined;

  function linkOf(uri: vscode.Uri): FieldLink {
    const key = uri.toString();
    return links.get(key) ?? links.set(key, new FieldLink(uri, services.workspaces)).get(key)!;
  }

  const hasTab = (uri: vscode.Uri): boolean => fieldTabs().some((tab) => tab.uri.toString() === uri.toString());

  /** Goes to the editor that shows the field, or opens one beside the active editor. */
  async function show(file: vscode.Uri, field: OpenField): Promise<void> {
    await renames;
    for (const { uri, viewColumn } of fieldTabs()) {
      const link = linkOf(uri);
      if (link.file.toString() !== file.toString() || !(await link.isAt(field))) continue;
      return void (await vscode.window.showTextDocument(uri, { viewColumn, preview: false }));
    }
    const options = { viewColumn: vscode.ViewColumn.Beside, preview: false };
    await vscode.window.showTextDocument(newFieldUri(file, field), options);
  }

  /** A tab is named by its URI. A rename keeps its place, its cursor and its unsaved text. */
  async function followName(uri: vscode.Uri, link: FieldLink): Promise<void> {
    const to = newFieldUri(link.file, { ...fieldAt(uri), ...link.address });
    if (to.path === uri.path || !hasTab(uri)) return;
    const edit = new vscode.WorkspaceEdit();
    edit.renameFile(uri, to, { overwrite: true });
    links.set((renamingTo = to.toString()), link);
    try {
      if (!(await vscode.workspace.applyEdit(edit))) return void links.delete(renamingTo);
    } finally {
      renamingTo = undefined;
    }
    syncSoon(to);
  }

  async function sync(uri: vscode.Uri): Promise<void> {
    const link = linkOf(uri);
    if (link.unsent !== undefined) return void (await link.send());
    if (!hasTab(uri)) return;
    const document = await vscode.workspace.openTextDocument(uri);
    const { version } = document;
    const text = await link.read();
    if (document.version === version && valueIn(text) !== valueIn(document.getText())) {
      // VS Code does not read a file again while it has unsaved changes.
      if (!document.isDirty) changes.fire([{ type: vscode.FileChangeType.Changed, uri }]);
      else await vscode.workspace.applyEdit(editOf(document, [{ start: 0, end: document.getText().length, text }]));
    }
    await (renames = renames.then(() => followName(uri, link)).catch(() => undefined));
  }

  function syncSoon(uri: vscode.Uri): void {
    const key = uri.toString();
    const showFault = (error: unknown): void =>
      faults.set(uri, [new vscode.Diagnostic(new vscode.Range(0, 0, 1, 0), messageOf(error))]);
    const syncNow = (): void => void sync(uri).then(() => faults.delete(uri), showFault);
    clearTimeout(pauses.get(key));
    pauses.set(key, setTimeout(syncNow, TYPING_PAUSE_MS));
  }

  function changed({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    if (contentChanges.length === 0) return;
    if (document.uri.scheme === FIELD_SCHEME) {
      if (linkOf(document.uri).changed(document.getText())) syncSoon(document.uri);
    } else if (links.size > 0)
      for (const { uri } of fieldTabs()) if (linkOf(uri).file.toString() === document.uri.toString()) syncSoon(uri);
  }

  function closed({ uri }: vscode.TextDocument): void {
    const key = uri.toString();
    // A tab that is out of view may lose its document, and still has to follow its step.
    if (!links.has(key) || hasTab(uri)) return;
    clearTimeout(pauses.get(key));
    pauses.delete(key);
    links.delete(key);
    faults.delete(uri);
  }

  for (const { uri } of fieldTabs()) syncSoon(uri);
  return vscode.Disposable.from(
    changes,
    faults,
    vscode.commands.registerCommand(OPEN_FIELD, show),
    vscode.workspace.onDidChangeTextDocument(changed),
    vscode.workspace.onDidCloseTextDocument(closed),
    registerFieldHelp(services, linkOf),
    registerTextFiles(FIELD_SCHEME, {
      read: (uri) => linkOf(uri).read(),
      async write(uri, text) {
        const link = linkOf(uri);
        link.changed(text);
        if (!(await (await link.send()).save())) throw new Error('The workflow could not be saved.');
      },
      refusal: 'This is a field of a workflow. Change the workflow to remove it.',
      isRenamingTo: (uri) => uri.toString() === renamingTo,
      onDidChangeFile: changes.event,
    }),
    { dispose: () => pauses.forEach((pause) => clearTimeout(pause)) },
  );
}
