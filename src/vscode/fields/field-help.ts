import * as vscode from 'vscode';
import { highlightsIn } from '../../language/assist/highlights.ts';
import type { Services } from '../services.ts';
import { templateItems } from '../text/suggestions.ts';
import { rangeIn, workflowText } from '../text/workflow-text.ts';
import type { FieldLink } from './field-link.ts';
import { FIELD_SCHEME, fieldAt } from './field-uri.ts';

/** Highlights and completes the templates in the editor of a field. */
export function registerFieldHelp(services: Services, linkOf: (uri: vscode.Uri) => FieldLink): vscode.Disposable {
  const valid = vscode.window.createTextEditorDecorationType({
    color: new vscode.ThemeColor('textLink.foreground'),
    backgroundColor: new vscode.ThemeColor('textCodeBlock.background'),
    borderRadius: '3px',
  });
  const faulty = vscode.window.createTextEditorDecorationType({
    textDecoration: 'underline wavy var(--vscode-editorError-foreground)',
  });

  function highlight(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const { document } = editor;
      if (document.uri.scheme !== FIELD_SCHEME) continue;
      const all = highlightsIn(document.getText(), fieldAt(document.uri)).map(({ fault, ...span }) => ({
        range: rangeIn(document, span),
        hoverMessage: fault && new vscode.MarkdownString().appendText(fault),
      }));
      editor.setDecorations(
        valid,
        all.filter(({ hoverMessage }) => !hoverMessage),
      );
      editor.setDecorations(
        faulty,
        all.filter(({ hoverMessage }) => hoverMessage),
      );
    }
  }

  async function provideCompletionItems(
    document: vscode.TextDocument,
    position: vscode.Position,
  ): Promise<vscode.CompletionItem[] | undefined> {
    const before = document.lineAt(position).text.slice(0, position.character);
    const { file, address } = linkOf(document.uri);
    const text = before.includes('{{') && (await workflowText(services, await vscode.workspace.openTextDocument(file)));
    if (!text) return undefined;
    return templateItems(document, position, text, (samples) => text.ask('completeField', address, before, samples));
  }

  highlight();
  return vscode.Disposable.from(
    valid,
    faulty,
    vscode.window.onDidChangeVisibleTextEditors(highlight),
    vscode.workspace.onDidChangeTextDocument(({ document }) => document.uri.scheme === FIELD_SCHEME && highlight()),
    vscode.languages.registerCompletionItemProvider({ scheme: FIELD_SCHEME }, { provideCompletionItems }, '.', '{'),
  );
}
