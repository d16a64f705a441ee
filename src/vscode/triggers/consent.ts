import { readFile } from 'node:fs/promises';
import * as vscode from 'vscode';
import { formatOf, isModule } from '../../language/parse/parse-document.ts';
import { isPromptName } from '../../model/workflow/prompt-files.ts';
import type { Services } from '../services.ts';
import { reportError } from '../ui/report-error.ts';

export async function confirmEnabling(uri: vscode.Uri): Promise<void> {
  const detail =
    'This workflow is defined in code. Baton runs that code with your permissions to read it, now and whenever it loads the file, and turns on any triggers that it has. It asks again if the file, or one that it imports, changes outside the editor.';
  const question = `Enable ${vscode.workspace.asRelativePath(uri)}?`;
  if (!(await vscode.window.showWarningMessage(question, { modal: true, detail }, 'Enable and Run')))
    throw new vscode.CancellationError();
}

/** A save keeps a consent only if the text that it replaces had one, so saving a file that was pulled enables nothing. */
export function keepConsentsOnSave({ workspaces, log }: Services): vscode.Disposable {
  const replaced = new WeakMap<vscode.TextDocument, string>();
  return vscode.Disposable.from(
    vscode.workspace.onWillSaveTextDocument((event) => {
      const { document } = event;
      const { uri, fileName } = document;
      if (uri.scheme !== 'file' || !(isModule(fileName) || formatOf(fileName) || isPromptName(fileName))) return;
      const remember = (bytes: Buffer): unknown => replaced.set(document, new TextDecoder().decode(bytes));
      event.waitUntil(readFile(document.fileName).then(remember, () => undefined));
    }),
    vscode.workspace.onDidSaveTextDocument((document) => {
      const before = replaced.get(document);
      replaced.delete(document);
      if (before === undefined) return;
      const saved = workspaces.of(document.uri)?.app.saved(document.fileName, before, document.getText());
      saved?.catch((error: unknown) => reportError(log, error));
    }),
  );
}
