import { createBirpc, type BirpcReturn } from 'birpc';
import * as vscode from 'vscode';
import { formatOf } from '../../language/document.ts';
import type { TextEdit } from '../../language/edit/source.ts';
import { messageOf } from '../../model/errors.ts';
import type { Workspaces } from '../workspaces.ts';
import type { CanvasHost, CanvasPage, Focus, Snapshot } from './protocol.ts';
import { runCalls, workspaceOf } from './run-calls.ts';

/** Typing in the text beside the canvas is sent on once it pauses for this long. */
const TYPING_PAUSE_MS = 60;

/** One open canvas. It only carries text and runs to the page: parsing and checking happen in other threads. */
export class CanvasPanel implements vscode.Disposable {
  readonly #document: vscode.TextDocument;
  readonly #workspaces: Workspaces;
  readonly #page: BirpcReturn<CanvasPage, CanvasHost>;
  readonly #subscriptions: vscode.Disposable[] = [];
  #pause?: NodeJS.Timeout;
  /** Defined until the page is listening. */
  #firstFocus?: Focus = {};

  constructor(document: vscode.TextDocument, { webview }: vscode.WebviewPanel, workspaces: Workspaces) {
    this.#document = document;
    this.#workspaces = workspaces;
    const host: CanvasHost = {
      ...runCalls(document.uri, workspaces),
      ready: () => this.#ready(),
      apply: (version, edits) => this.#apply(version, edits),
      save: async () => void (await document.save()),
      showText: ({ offset }) => this.#showText(offset),
    };
    this.#page = createBirpc<CanvasPage, CanvasHost>(host, {
      post: (message) => void webview.postMessage(message),
      on: (listener) => this.#subscriptions.push(webview.onDidReceiveMessage(listener)),
      // An Error is empty as JSON.
      serialize: (message: { e?: unknown }) => (message.e ? { ...message, e: messageOf(message.e) } : message),
      eventNames: ['textChanged', 'checked', 'runsChanged', 'focus', 'failed'],
    });
    this.#subscriptions.push(
      vscode.workspace.onDidChangeTextDocument((event) => {
        if (event.document !== document || event.contentChanges.length === 0) return;
        clearTimeout(this.#pause);
        this.#pause = setTimeout(() => this.#sendText(), TYPING_PAUSE_MS);
      }),
      workspaces.onDidChange(({ change }) => {
        if (change.type === 'runs') void this.#page.runsChanged();
        else if (change.type === 'workflows') void this.#check();
      }),
    );
  }

  focus(focus: Focus): void {
    if (this.#firstFocus) this.#firstFocus = focus;
    else void this.#page.focus(focus);
  }

  dispose(): void {
    clearTimeout(this.#pause);
    for (const subscription of this.#subscriptions) subscription.dispose();
    this.#page.$close();
  }

  #ready(): Focus {
    const focus = this.#firstFocus ?? {};
    this.#firstFocus = undefined;
    this.#sendText();
    return focus;
  }

  #snapshot(): Snapshot {
    const document = this.#document;
    return { text: document.getText(), version: document.version, format: formatOf(document.uri.path) };
  }

  #sendText(): void {
    void this.#page.textChanged(this.#snapshot());
    void this.#check();
  }

  async #check(): Promise<void> {
    const { uri, version } = this.#document;
    const current = (): boolean => !this.#page.$closed && version === this.#document.version;
    try {
      const entry = await workspaceOf(uri, this.#workspaces).app.check(uri.fsPath, this.#document.getText());
      if (current()) void this.#page.checked(entry);
    } catch (error) {
      if (current()) void this.#page.failed(messageOf(error));
    }
  }

  async #apply(version: number, edits: TextEdit[]): Promise<{ applied: boolean; now: Snapshot }> {
    const document = this.#document;
    const edit = new vscode.WorkspaceEdit();
    for (const { start, end, text } of edits)
      edit.replace(document.uri, new vscode.Range(document.positionAt(start), document.positionAt(end)), text);
    // VS Code itself refuses the edit if the text changes between here and the editor.
    const applied = document.version === version && (await vscode.workspace.applyEdit(edit));
    return { applied, now: this.#snapshot() };
  }

  async #showText(offset: number | undefined): Promise<void> {
    const at = offset === undefined ? undefined : this.#document.positionAt(offset);
    const shown = vscode.window.visibleTextEditors.find((editor) => editor.document === this.#document);
    await vscode.window.showTextDocument(this.#document, {
      viewColumn: shown?.viewColumn ?? vscode.ViewColumn.Beside,
      selection: at && new vscode.Range(at, at),
    });
  }
}
