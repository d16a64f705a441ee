import { readdir } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import * as vscode from 'vscode';
import type { WorkflowEntry } from '../../app/api.ts';
import type { Choice } from '../../language/assist/completions.ts';
import { isPromptName } from '../../model/workflow/prompt-files.ts';

const SKIPPED_FOLDERS = /^(node_modules|\.git)$/;
const FOLDERS_DEEP = 2;

export const isFileOf = (file: string, { fsPath }: vscode.Uri): boolean => vscode.Uri.file(file).fsPath === fsPath;

/** The texts of a workflow's prompt files that have unsaved edits, or undefined where none has. */
export function unsavedPrompts({ files = [] }: WorkflowEntry): Record<string, string> | undefined {
  const texts = files.flatMap(({ file }): [string, string][] => {
    const open = vscode.workspace.textDocuments.find(({ uri, isDirty }) => isDirty && isFileOf(file, uri));
    return open && isPromptName(file) ? [[file, open.getText()]] : [];
  });
  return texts.length > 0 ? Object.fromEntries(texts) : undefined;
}

/** The paths from a workflow's file that `fits` takes, in and below the folder that has been typed so far. */
export async function pathsBeside(owner: string, typed: string, fits: (name: string) => boolean): Promise<Choice[]> {
  async function within(folder: string, depth: number): Promise<string[]> {
    const entries = await readdir(resolve(dirname(owner), folder), { withFileTypes: true }).catch(() => []);
    const found = entries.map(async (entry) => {
      const path = folder + entry.name;
      if (!entry.isDirectory()) return fits(path) ? [path] : [];
      return depth > 0 && !SKIPPED_FOLDERS.test(entry.name) ? within(`${path}/`, depth - 1) : [];
    });
    return (await Promise.all(found)).flat();
  }
  return (await within(typed.replace(/[^/]*$/, ''), FOLDERS_DEEP)).map((label) => ({ label, detail: '' }));
}

export function uriBeside(owner: vscode.Uri, name: string): vscode.Uri {
  return vscode.Uri.joinPath(owner, '..', name.replaceAll('\\', '/'));
}

export async function openBeside(owner: vscode.Uri, name: string): Promise<void> {
  if (!isPromptName(name)) throw new Error("A prompt's file ends in .md or .txt.");
  const uri = uriBeside(owner, name);
  const exists = await vscode.workspace.fs.stat(uri).then(Boolean, () => false);
  // An untitled document with a path is saved there, so nothing is made until the person says so.
  const shown = exists ? uri : uri.with({ scheme: 'untitled' });
  await vscode.window.showTextDocument(shown, { viewColumn: vscode.ViewColumn.Beside });
}
