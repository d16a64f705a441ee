import * as vscode from 'vscode';
import type { Span } from '../../language/parse/source-document.ts';
import { rangeIn } from '../text/workflow-text.ts';

/** The text editors that show a canvas's document. */
export class TextBeside implements vscode.Disposable {
  readonly #document: vscode.TextDocument;
  readonly #following: vscode.Disposable;
  readonly #highlight = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor('editor.rangeHighlightBackground'),
  });

  constructor(document: vscode.TextDocument, onCursor: (offset: number) => void) {
    this.#document = document;
    this.#following = vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
      if (textEditor.document !== document || textEditor !== vscode.window.activeTextEditor) return;
      const { active } = textEditor.selection;
      // A step's text starts after its indent and its dash, and a cursor before those means that step too.
      const indent = /^[\s-]*/.exec(document.lineAt(active).text)![0].length;
      onCursor(document.offsetAt(active.with({ character: Math.max(active.character, indent) })));
    });
  }

  #editors(): vscode.TextEditor[] {
    return vscode.window.visibleTextEditors.filter((editor) => editor.document === this.#document);
  }

  get visible(): boolean {
    return this.#editors().length > 0;
  }

  /** Marks a span, or nothing. Where the canvas `leads`, the cursor goes there too. The focus never moves. */
  mark(span: Span | undefined, leads: boolean): void {
    const range = span && rangeIn(this.#document, span);
    for (const editor of this.#editors()) {
      editor.setDecorations(this.#highlight, range ? [range] : []);
      if (!range || !leads) continue;
      editor.selection = new vscode.Selection(range.start, range.start);
      editor.revealRange(range, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    }
  }

  dispose(): void {
    this.#following.dispose();
    this.#highlight.dispose();
  }
}

/** Goes to the editor that shows the text, or opens one beside the active editor. */
export async function showTextBeside(document: vscode.TextDocument, offset?: number): Promise<void> {
  const at = offset === undefined ? undefined : document.positionAt(offset);
  const shown = vscode.window.visibleTextEditors.find((editor) => editor.document === document);
  await vscode.window.showTextDocument(document, {
    viewColumn: shown?.viewColumn ?? vscode.ViewColumn.Beside,
    selection: at && new vscode.Range(at, at),
  });
}
