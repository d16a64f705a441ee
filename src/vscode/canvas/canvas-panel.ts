import * as vscode from 'vscode';
import type { BirpcReturn } from 'birpc';
import type { Side } from '../../language/edit/text/merge-lines.ts';
import type { TextEdit } from '../../language/edit/text/source.ts';
import { formatOf, isModule } from '../../language/parse/parse-document.ts';
import { codeOf, messageOf } from '../../model/errors.ts';
import { looksLikeLoop } from '../../model/workflow/loop-file.ts';
import { askForName } from '../commands/workflow-name.ts';
import { showHiddenCharacters } from '../../views/show-hidden-characters.ts';
import type { Workspaces } from '../engine/workspaces.ts';
import { entryAt } from '../loops/builtin-loops.ts';
import { draftAt } from '../playbooks/draft-uri.ts';
import { applyTo } from '../text/workflow-text.ts';
import { connectPage } from '../ui/webview.ts';
import { codeSnapshots, loopSnapshot } from './code-snapshots.ts';
import { DiskChanges } from './disk-changes.ts';
import { exportCalls } from './export-calls.ts';
import { fieldCalls } from './field-calls.ts';
import { applyAndCreate } from './extraction.ts';
import { findingCalls } from './finding-calls.ts';
import { HeldTyping } from './held-typing.ts';
import { entryOf, runAt } from './past-runs.ts';
import type { CanvasHost, CanvasPage, Focus, Snapshot } from './protocol.ts';
import { runCalls, workspaceOf } from './run-calls.ts';
import { showTextBeside, TextBeside } from './text-beside.ts';
import { viewCalls } from './view-calls.ts';

/** Debounce for typing in the text beside the canvas. */
const TYPING_PAUSE_MS = 60;
/** A longer text would block the engine's thread, so the page's own worker draws it. */
const MAX_DRAWN_FIRST = 100_000;

/** One open canvas. It only carries text and runs to the page: parsing and checking happen in other threads. */
export class CanvasPanel implements vscode.Disposable {
  readonly #document: vscode.TextDocument;
  readonly #view: vscode.WebviewPanel;
  readonly #workspaces: Workspaces;
  readonly #page: BirpcReturn<CanvasPage, CanvasHost>;
  readonly #subscriptions: vscode.Disposable[] = [];
  readonly #text: TextBeside;
  /** Only for a text that the canvas can edit. */
  readonly #disk?: DiskChanges;
  /** Only for a definition in code. */
  #codeSnapshot?: ReturnType<typeof codeSnapshots>;
  #drawnFirst?: Promise<unknown>;
  #pause?: NodeJS.Timeout;
  /** Where the cursor went while the text was waiting to be sent. */
  #cursor?: number;
  /** Defined until the page is listening. */
  #firstFocus?: Focus = {};

  constructor(document: vscode.TextDocument, view: vscode.WebviewPanel, workspaces: Workspaces, state: vscode.Memento) {
    const { webview } = view;
    const held = new HeldTyping(state, document.uri);
    this.#view = view;
    this.#document = document;
    this.#workspaces = workspaces;
    this.#text = new TextBeside(document, (offset) => {
      this.#cursor = offset;
      if (!this.#pause) this.#sendCursor();
    });
    const host: CanvasHost = {
      ...exportCalls(document.uri),
      ...fieldCalls(document.uri, () => workspaceOf(document.uri, workspaces).app),
      ...findingCalls(() => workspaceOf(document.uri, workspaces)),
      ...runCalls(document.uri, workspaces),
      ...viewCalls(document, () => workspaceOf(document.uri, workspaces).app),
      ready: () => this.#ready(),
      apply: async (version, { edits, created }) => {
        if (!created) return this.#apply(version, edits);
        const applied = document.version === version && (await applyAndCreate(document, edits, created));
        return { applied, now: this.#snapshot() };
      },
      undo: (way) => this.#undo(way),
      save: () => this.#save(),
      mergeDisk: (winner) => this.#mergeDisk(winner),
      holdTyping: (texts) => held.hold(texts),
      showText: ({ offset }) => showTextBeside(document, offset),
      nameWorkflow: async (wanted) =>
        askForName('Extract to a Workflow', wanted, await workspaceOf(document.uri, workspaces).app.workflows()),
      markText: ({ span, leads }) => this.#text.mark(span, leads),
    };
    const connection = connectPage<CanvasPage, CanvasHost>(webview, host, [
      'textChanged',
      'diskChanged',
      'checked',
      'runsChanged',
      'textVisible',
      'cursorMoved',
      'focus',
      'failed',
    ]);
    this.#page = connection.page;
    if (document.uri.scheme === 'file' && formatOf(document.uri.path))
      this.#disk = new DiskChanges(document, (diskChange) => void this.#page.diskChanged({ diskChange }));
    this.#subscriptions.push(
      connection,
      held,
      this.#text,
      vscode.window.onDidChangeVisibleTextEditors(() => void this.#page.textVisible(this.#text.visible)),
      vscode.workspace.onDidChangeTextDocument((event) => {
        if (event.document !== document || event.contentChanges.length === 0) return;
        clearTimeout(this.#pause);
        this.#pause = setTimeout(() => this.#sendText(), TYPING_PAUSE_MS);
      }),
      workspaces.onDidChange(({ change }) => {
        if (change.type === 'runs') void this.#runsChanged();
        else if (change.type === 'workflows') void this.#check();
      }),
    );
  }

  focus(focus: Focus): void {
    if (this.#firstFocus) this.#firstFocus = focus;
    else void this.#page.focus(focus);
  }

  async shows(runId: string): Promise<boolean> {
    if (!this.#view.visible) return false;
    if (this.#firstFocus?.runId) return this.#firstFocus.runId === runId;
    return this.#page.shows(runId).catch(() => false);
  }

  /** VS Code holds a message until the page has loaded, so the first drawing is made meanwhile. */
  drawFirst(): void {
    const snapshot = this.#snapshot();
    if (!snapshot.format || snapshot.text.length > MAX_DRAWN_FIRST || this.#isLoop()) return;
    // If this fails, the page draws the text itself.
    this.#drawnFirst = this.#workspaces
      .draw(snapshot.text, snapshot.format)
      .then((drawing) => this.#page.textChanged({ ...snapshot, drawing }))
      .catch(() => undefined);
  }

  dispose(): void {
    clearTimeout(this.#pause);
    this.#disk?.dispose();
    for (const subscription of this.#subscriptions) subscription.dispose();
  }

  /** A canvas that stands for one run closes when that is deleted. */
  async #runsChanged(): Promise<void> {
    const { uri } = this.#document;
    const run = runAt(uri);
    const error =
      run &&
      (await this.#workspaces
        .at(run.root)
        ?.app.run(run.runId)
        .then(() => undefined, codeOf));
    if (error === 'unknown-run') this.#view.dispose();
    else if (!this.#page.$closed) void this.#page.runsChanged();
  }

  async #ready(): Promise<Focus> {
    const focus = { runId: runAt(this.#document.uri)?.runId, ...this.#firstFocus };
    this.#firstFocus = undefined;
    if (isModule(this.#document.uri.path)) this.#codeSnapshot = codeSnapshots();
    void this.#page.textVisible(this.#text.visible);
    await this.#drawnFirst;
    if (!this.#page.$closed) this.#sendText();
    return focus;
  }

  #isLoop(): boolean {
    const { uri } = this.#document;
    return !isModule(uri.path) && !runAt(uri) && looksLikeLoop(this.#document.getText());
  }

  #marks(): Pick<Snapshot, 'viewOnly' | 'draft'> | undefined {
    return draftAt(this.#document.uri) && { viewOnly: true, draft: showHiddenCharacters(this.#document.getText()) };
  }

  #snapshot(): Snapshot {
    const { uri, version } = this.#document;
    return { text: this.#document.getText(), version, format: formatOf(uri.path), ...this.#marks() };
  }

  #sendText(): void {
    this.#pause = undefined;
    if (!isModule(this.#document.uri.path) && !runAt(this.#document.uri) && !this.#isLoop())
      void this.#page.textChanged(this.#snapshot());
    this.#sendCursor();
    this.#disk?.textChanged();
    void this.#check();
  }

  #sendCursor(): void {
    if (this.#cursor !== undefined) void this.#page.cursorMoved(this.#cursor);
    this.#cursor = undefined;
  }

  async #check(): Promise<void> {
    const { uri, version } = this.#document;
    const current = (): boolean => !this.#page.$closed && version === this.#document.version;
    try {
      const { app } = workspaceOf(uri, this.#workspaces);
      const run = runAt(uri);
      if (run) return void this.#page.checked(entryOf(await app.run(run.runId)));
      const entry = await entryAt(app, uri, this.#document.getText());
      // Triggers fire from the saved file, and saving keeps its consent, so that file's state is shown.
      if (entry.triggers && this.#document.isDirty)
        entry.triggers.state = (await app.check(uri.fsPath)).triggers?.state ?? entry.triggers.state;
      const drawn = current() && this.#isLoop() ? loopSnapshot(entry, version) : await this.#codeSnapshot?.(app, entry);
      if (drawn && !this.#page.$closed) void this.#page.textChanged({ ...drawn, ...this.#marks() });
      if (current()) void this.#page.checked(entry);
    } catch (error) {
      if (current()) void this.#page.failed(messageOf(error));
    }
  }

  async #save(): Promise<Snapshot> {
    if ((await this.#disk?.check())?.conflicts.length === 0) await this.#mergeDisk('mine');
    await this.#document.save();
    return this.#snapshot();
  }

  async #mergeDisk(winner: Side): Promise<Snapshot> {
    await this.#disk?.merge(this.#view, winner);
    return this.#snapshot();
  }

  async #undo(way: 'undo' | 'redo'): Promise<Snapshot> {
    // The command acts on whichever editor is active.
    if (this.#view.active) await vscode.commands.executeCommand(way);
    return this.#snapshot();
  }

  async #apply(version: number, edits: TextEdit[]): Promise<{ applied: boolean; now: Snapshot }> {
    const document = this.#document;
    if (isModule(document.uri.path)) throw new Error('This workflow is defined in code. Change it in its text.');
    // VS Code itself refuses the edit if the text changes between here and the editor.
    const applied = document.version === version && (await applyTo(document, edits));
    return { applied, now: this.#snapshot() };
  }
}
