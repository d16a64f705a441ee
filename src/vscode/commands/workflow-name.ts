import path from 'node:path';
import * as vscode from 'vscode';
import type { WorkflowEntry } from '../../app/api.ts';

/** Asks for the name of a new workflow, which no other has as its id or its file's name. */
export function askForName(title: string, wanted: string, existing: WorkflowEntry[]): Thenable<string | undefined> {
  const taken = new Set(
    existing.flatMap(({ id, file }) => [id, path.parse(file).name]).map((name) => name.toLowerCase()),
  );
  let value = wanted;
  for (let number = 2; taken.has(value.toLowerCase()); number++) value = `${wanted}-${number}`;
  return vscode.window.showInputBox({
    title,
    prompt: 'The name to run it by',
    value,
    validateInput(text) {
      if (!/^[\p{L}\p{N}][\p{L}\p{N}_-]*$/u.test(text)) return 'Use letters, digits, - and _.';
      return taken.has(text.toLowerCase()) ? `There is already a workflow called ${text}.` : undefined;
    },
  });
}
