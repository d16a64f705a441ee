import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import type { RunSummary } from '../../model/run/summary.ts';
import type { EngineThread } from './engine-thread.ts';
import type { OpenOptions, RemoteApp } from './protocol.ts';
import { userSettings } from './user-settings.ts';

/** One folder's app in the worker. It opens on the first call, and on the next one if that failed. */
export class FolderApp {
  readonly folder: vscode.WorkspaceFolder;
  readonly app: RemoteApp;
  readonly #thread: EngineThread;
  /** Calls wait on this, so none reaches an app that is being replaced. */
  #opened?: Promise<OpenOptions>;
  #closed = false;

  constructor(folder: vscode.WorkspaceFolder, thread: EngineThread) {
    this.folder = folder;
    this.#thread = thread;
    this.app = new Proxy({} as RemoteApp, {
      get: (_, method: keyof RemoteApp | 'then') =>
        method === 'then' ? undefined : (...args: unknown[]) => this.#call(method, args),
    });
  }

  async #call(method: keyof RemoteApp, args: unknown[]): Promise<unknown> {
    if (this.#closed) throw new vscode.CancellationError();
    const { root } = await (this.#opened ?? this.#hold(this.#open()));
    return this.#thread.calls.call(root, method, args);
  }

  async #open(): Promise<OpenOptions> {
    const { folder } = this;
    const options = { root: folder.uri.fsPath, settings: userSettings(folder), trusted: vscode.workspace.isTrusted };
    await this.#thread.calls.open(options);
    return options;
  }

  #hold(opening: Promise<OpenOptions>): Promise<OpenOptions> {
    opening.catch(() => {
      if (this.#opened === opening) this.forget();
    });
    return (this.#opened = opening);
  }

  forget(): void {
    this.#opened = undefined;
  }

  /**
   * Reopens the app if its settings have changed, and says if it did. It first waits for running steps, which reopening
   * would end.
   */
  async followSettings(): Promise<boolean> {
    const opened = this.#opened;
    const options = await opened?.catch(() => undefined);
    if (!options || isDeepStrictEqual(options.settings, userSettings(this.folder))) return false;
    if (opened !== this.#opened) return this.followSettings();
    return (await this.#hold(this.#reopenIfIdle(options)).catch(() => undefined)) !== options;
  }

  async #reopenIfIdle(options: OpenOptions): Promise<OpenOptions> {
    const { calls } = this.#thread;
    const query = { statuses: ['pending', 'running'], limit: 1 };
    const busy = (await calls.call(options.root, 'runs', [query]).catch(() => [])) as RunSummary[];
    if (busy.length > 0) return options;
    await calls.call(options.root, 'close', []);
    return this.#open();
  }

  async close(): Promise<void> {
    this.#closed = true;
    const options = await this.#opened?.catch(() => undefined);
    if (options) await this.#thread.calls.call(options.root, 'close', []);
  }
}
