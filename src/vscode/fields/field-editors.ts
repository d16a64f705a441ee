import * as vscode from 'vscode';
import { messageOf } from '../../model/errors.ts';
import type { Services } from '../services.ts';
import { editOf } from '../text/workflow-text.ts';
import { registerTextFiles } from '../ui/text-files.ts';
import { registerFieldHelp } from './field-help.ts';
import { FieldLink, valueIn } from './field-link.ts';
import { FIELD_SCHEME } from './field-uri.ts';

const TYPING_PAUSE_MS = 200;

/**
 * A command, a prompt or a script in an editor of its own. What is typed there goes into the workflow's text at each
 * pause, a change to the workflow comes back, and saving saves the workflow.
 */
export function registerFieldEditors(services: Services): vscode.Disposable {
  const links = new Map<string, FieldLink>();
  const pauses = new Map<vscode.TextDocument, NodeJS.Timeout>();
  const changes = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  const faults = vscode.languages.createDiagnosticCollection('baton-field');

  function linkOf(uri: vscode.Uri): FieldLink {
    const key = uri.toString();
    return links.get(key) ?? links.set(key, new FieldLink(uri, services.workspaces)).get(key)!;
  }

  async function sync(document: vscode.TextDocument): Promise<void> {
    const { uri, version } = document;
    const link = linkOf(uri);
    if (link.unsent !== undefined) return void (await link.send());
    const text = await link.read();
    if (document.version !== version || valueIn(text) === valueIn(document.getText())) return;
    // VS Code does not read a file again while it has unsaved changes.
    if (!document.isDirty) changes.fire([{ type: vscode.FileChangeType.Changed, uri }]);
    else await vscode.workspace.applyEdit(editOf(document, [{ start: 0, end: document.getText().length, text }]));
  }

  function syncSoon(document: vscode.TextDocument): void {
    const showFault = (error: unknown): void =>
      faults.set(document.uri, [new vscode.Diagnostic(document.lineAt(0).range, messageOf(error))]);
    const syncNow = (): void => void sync(document).then(() => faults.delete(document.uri), showFault);
    clearTimeout(pauses.get(document));
    pauses.set(document, setTimeout(syncNow, TYPING_PAUSE_MS));
  }

  function changed({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    if (contentChanges.length === 0) return;
    if (document.uri.scheme === FIELD_SCHEME) {
      if (linkOf(document.uri).changed(document.getText())) syncSoon(document);
    } else if (links.size > 0)
      for (const other of vscode.workspace.textDocuments)
        if (links.get(other.uri.toString())?.file.toString() === document.uri.toString()) syncSoon(other);
  }

  function closed(document: vscode.TextDocument): void {
    clearTimeout(pauses.get(document));
    pauses.delete(document);
    if (links.delete(document.uri.toString())) faults.delete(document.uri);
  }

  return vscode.Disposable.from(
    changes,
    faults,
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
      onDidChangeFile: changes.event,
    }),
    { dispose: () => pauses.forEach((pause) => clearTimeout(pause)) },
  );
}
