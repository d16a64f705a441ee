import * as vscode from 'vscode';
import type { Change } from '../../app/api.ts';
import type { LogEntry } from '../../app/logger.ts';
import { messageOf } from '../../model/errors.ts';
import { EngineThread } from './engine-thread.ts';
import { FolderApp } from './folder-app.ts';
import type { RemoteApp, WorkerCalls } from './protocol.ts';

export interface Workspace {
  readonly folder: vscode.WorkspaceFolder;
  readonly app: RemoteApp;
}

/** An app for each folder of the window, all in one worker thread. It follows changes of folders, trust and settings. */
export class Workspaces {
  readonly #changes = new vscode.EventEmitter<{ workspace: Workspace; change: Change }>();
  /** Also fires for a folder that has just been added or removed. */
  readonly onDidChange = this.#changes.event;
  readonly #logs = new vscode.EventEmitter<LogEntry>();
  readonly onDidLog = this.#logs.event;
  readonly #byRoot = new Map<string, FolderApp>();
  readonly #thread: EngineThread;
  readonly #subscriptions: vscode.Disposable;

  constructor(workerFile: URL) {
    this.#thread = new EngineThread(workerFile, {
      changed: (root, change) => this.#changed(root, change),
      logged: (entries) => entries.forEach((entry) => this.#logs.fire(entry)),
      died: (message) => this.#died(message),
    });
    this.#subscriptions = vscode.Disposable.from(
      this.#changes,
      this.#logs,
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.#followFolders()),
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.#update((workspace) => workspace.app.trust())),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration('baton')) this.#update((workspace) => workspace.followSettings());
      }),
    );
    this.#followFolders();
  }

  all(): Workspace[] {
    return [...this.#byRoot.values()].sort((one, other) => one.folder.index - other.folder.index);
  }

  /** A file outside every folder, such as one in the home workflow folder, belongs to the first. */
  of(uri: vscode.Uri): Workspace | undefined {
    const folder = vscode.workspace.getWorkspaceFolder(uri);
    return (folder && this.#byRoot.get(folder.uri.fsPath)) ?? this.all()[0];
  }

  at(root: string): Workspace | undefined {
    return this.#byRoot.get(root);
  }

  /** Makes every view reload the workflows, for values that depend on the clock. */
  reread(): void {
    for (const workspace of this.all()) this.#changes.fire({ workspace, change: { type: 'workflows' } });
  }

  readonly assist: WorkerCalls['assist'] = (name, args) => this.#thread.calls.assist(name, args);

  readonly draw: WorkerCalls['draw'] = (text, format) => this.#thread.calls.draw(text, format);

  async close(): Promise<void> {
    this.#subscriptions.dispose();
    await Promise.allSettled([...this.#byRoot.values()].map((workspace) => workspace.close()));
    await this.#thread.stop();
  }

  #followFolders(): void {
    const folders = (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === 'file');
    const roots = new Set(folders.map(({ uri }) => uri.fsPath));
    for (const [root, workspace] of this.#byRoot) {
      if (roots.has(root)) continue;
      this.#byRoot.delete(root);
      this.#announceAfter(workspace, workspace.close());
    }
    for (const folder of folders) {
      if (this.#byRoot.has(folder.uri.fsPath)) continue;
      const workspace = new FolderApp(folder, this.#thread);
      this.#byRoot.set(folder.uri.fsPath, workspace);
      this.#announce(workspace);
    }
  }

  #changed(root: string, change: Change): void {
    const workspace = this.#byRoot.get(root);
    if (!workspace) return;
    this.#changes.fire({ workspace, change });
    if (change.type === 'runs')
      void workspace.followSettings().then((reopened) => reopened && this.#announce(workspace));
  }

  #died(message: string): void {
    for (const workspace of this.#byRoot.values()) workspace.forget();
    const [first] = this.all();
    if (first) this.#changes.fire({ workspace: first, change: { type: 'error', message } });
    for (const workspace of this.#byRoot.values()) this.#announce(workspace);
  }

  #update(change: (workspace: FolderApp) => Promise<unknown>): void {
    for (const workspace of this.#byRoot.values()) this.#announceAfter(workspace, change(workspace));
  }

  #announceAfter(workspace: Workspace, work: Promise<unknown>): void {
    void work
      .catch((error: unknown) =>
        this.#changes.fire({ workspace, change: { type: 'error', message: messageOf(error) } }),
      )
      .then(() => this.#announce(workspace));
  }

  #announce(workspace: Workspace): void {
    this.#changes.fire({ workspace, change: { type: 'workflows' } });
    this.#changes.fire({ workspace, change: { type: 'runs' } });
  }
}
