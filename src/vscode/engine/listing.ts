import * as vscode from 'vscode';
import type { Change } from '../../app/api.ts';
import { messageOf } from '../../model/errors.ts';
import type { Workspace, Workspaces } from './workspaces.ts';

export interface Listed<Item> {
  workspace: Workspace;
  items: Item[];
  /** Why there are no items. */
  error?: string;
}

/**
 * A list from each workspace, kept up to date. Changes are coalesced: each workspace has one request in flight at most.
 */
export class Listing<Item> implements vscode.Disposable {
  readonly #changes = new vscode.EventEmitter<void>();
  readonly onDidChange = this.#changes.event;
  readonly #workspaces: Workspaces;
  readonly #load: (workspace: Workspace) => Promise<Item[]>;
  readonly #subscription: vscode.Disposable;
  readonly #latest = new WeakMap<Workspace, Promise<Listed<Item>>>();
  readonly #queued = new WeakSet<Workspace>();

  constructor(workspaces: Workspaces, follows: Change['type'], load: (workspace: Workspace) => Promise<Item[]>) {
    this.#workspaces = workspaces;
    this.#load = load;
    this.#subscription = workspaces.onDidChange(({ workspace, change }) => {
      if (change.type === follows) this.refresh([workspace]);
    });
  }

  all(): Promise<Listed<Item>[]> {
    return Promise.all(this.#workspaces.all().map((workspace) => this.of(workspace)));
  }

  of(workspace: Workspace): Promise<Listed<Item>> {
    return this.#latest.get(workspace) ?? this.#queue(workspace);
  }

  refresh(workspaces = this.#workspaces.all()): void {
    for (const workspace of workspaces)
      if (!this.#queued.has(workspace)) void this.#queue(workspace).then(() => this.#changes.fire());
  }

  #queue(workspace: Workspace): Promise<Listed<Item>> {
    const next = Promise.resolve(this.#latest.get(workspace)).then(async () => {
      this.#queued.delete(workspace);
      try {
        return { workspace, items: await this.#load(workspace) };
      } catch (error) {
        return { workspace, items: [], error: messageOf(error) };
      }
    });
    if (this.#latest.has(workspace)) this.#queued.add(workspace);
    this.#latest.set(workspace, next);
    return next;
  }

  dispose(): void {
    this.#subscription.dispose();
    this.#changes.dispose();
  }
}
