import { posix } from 'node:path';
import * as vscode from 'vscode';
import { mergeLines, type Side } from '../../language/edit/text/merge-lines.ts';
import { editsBetween } from '../../language/edit/text/source.ts';
import { applyTo } from '../text/workflow-text.ts';
import type { DiskChange } from './protocol.ts';

/**
 * Notices that another program has changed a file that has unsaved edits. VS Code says so only when the file is saved,
 * and then offers to lose one side's changes or the other's.
 */
export class DiskChanges implements vscode.Disposable {
  readonly #document: vscode.TextDocument;
  readonly #report: (change: DiskChange | undefined) => void;
  readonly #subscriptions: vscode.Disposable;
  /** The text that the unsaved edits were made on. */
  #saved: Promise<string | undefined>;
  #checks = 0;

  constructor(document: vscode.TextDocument, report: (change: DiskChange | undefined) => void) {
    this.#document = document;
    this.#report = report;
    this.#saved = this.#read();
    const { uri } = document;
    const folder = new vscode.RelativePattern(uri.with({ path: posix.dirname(uri.path) }), '*');
    const watcher = vscode.workspace.createFileSystemWatcher(folder, false, false, true);
    const onWrite = ({ path }: vscode.Uri): unknown => path === uri.path && this.check();
    this.#subscriptions = vscode.Disposable.from(
      watcher,
      watcher.onDidChange(onWrite),
      watcher.onDidCreate(onWrite),
      vscode.workspace.onDidSaveTextDocument((saved) => {
        if (saved !== document) return;
        this.#saved = this.#read();
        void this.check();
      }),
    );
  }

  /** Call this when the text has changed. `isDirty` would not do here: it is false after an edit during a save. */
  textChanged(): void {
    const text = this.#document.getText();
    this.#saved = Promise.all([this.#saved, this.#read()]).then(([saved, onDisk]) => (onDisk === text ? text : saved));
    void this.check();
  }

  async check(): Promise<DiskChange | undefined> {
    const check = ++this.#checks;
    const [saved, theirs] = this.#document.isDirty ? await Promise.all([this.#saved, this.#read()]) : [];
    const change =
      saved === undefined || theirs === undefined || saved === theirs
        ? undefined
        : { conflicts: mergeLines(saved, { mine: this.#document.getText(), theirs }, 'mine').conflicts };
    if (check === this.#checks) this.#report(change);
    return change;
  }

  /** Puts the unsaved edits on top of the file as it now is. VS Code reverts only the active editor, so `view` must be it. */
  async merge(view: vscode.WebviewPanel, winner: Side): Promise<void> {
    const saved = await this.#saved;
    const document = this.#document;
    if (saved === undefined || !view.active) return;
    const mine = document.getText();
    await vscode.commands.executeCommand('workbench.action.files.revert');
    const theirs = document.getText();
    if (document.isDirty) throw new Error('The file could not be read again. Save it to compare the two versions.');
    this.#saved = Promise.resolve(theirs);
    const { text } = mergeLines(saved, { mine, theirs }, winner);
    if (!(await applyTo(document, editsBetween(theirs, text))))
      throw new Error('The file changed again during the merge. Undo brings your edits back.');
    await this.check();
  }

  dispose(): void {
    this.#checks++;
    this.#subscriptions.dispose();
  }

  /** As the editor would show it. Undefined where there is no file. */
  async #read(): Promise<string | undefined> {
    const { uri, eol } = this.#document;
    try {
      const text = await vscode.workspace.decode(await vscode.workspace.fs.readFile(uri), { uri });
      return text.replace(/\r?\n/g, eol === vscode.EndOfLine.CRLF ? '\r\n' : '\n');
    } catch {
      return undefined;
    }
  }
}
