import * as vscode from 'vscode';
import type { Services } from '../services.ts';
import { isFileOf } from './prompt-files.ts';
import { templateItems } from './suggestions.ts';
import { workflowText } from './workflow-text.ts';

/** Completes the templates in a prompt's file, as in the first step that has it. */
export function promptSuggestions(services: Services): vscode.CompletionItemProvider {
  return {
    async provideCompletionItems(document, position) {
      const before = document.lineAt(position).text.slice(0, position.character);
      if (!before.includes('{{')) return undefined;
      for (const entry of (await services.workflows.all()).flatMap(({ items }) => items)) {
        const name = entry.files?.find(({ file }) => isFileOf(file, document.uri))?.name;
        const text = name && (await workflowText(services, await vscode.workspace.openTextDocument(entry.file)));
        if (text)
          return templateItems(document, position, text, (samples) =>
            text.ask('completePrompt', name, before, samples),
          );
      }
      return undefined;
    },
  };
}
