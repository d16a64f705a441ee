import type { Armed, TriggerHost } from '../source.ts';

/** Files that wait for a run, with the trigger that saw each. `depth` is how many runs in a row may have changed it. */
export type Waiting = Map<string, { armed: Armed<'file'>; depth: number }>;

/** A copy in the database of the files that wait for one workflow, for the process that fires next. */
export class Backlog {
  private readonly host: TriggerHost;
  /** The name under which each file is stored. */
  private readonly names = new Map<string, string>();

  constructor(host: TriggerHost) {
    this.host = host;
  }

  /** What an earlier process left for a trigger. */
  read(armed: Armed): Map<string, number> {
    const prefix = this.prefixOf(armed);
    const left = this.host.store.under<number>(prefix);
    for (const file of left.keys()) this.names.set(file, prefix + file);
    return left;
  }

  /** Only inside a transaction. */
  remove(files: readonly string[]): void {
    for (const file of files) if (this.names.has(file)) this.host.store.put(this.names.get(file)!, undefined);
  }

  /** The transaction that removed these has been committed. */
  removed(files: readonly string[]): void {
    for (const file of files) this.names.delete(file);
  }

  /** It writes nothing where nothing differs, as for a file whose run started at once. */
  async keep(waiting: Waiting): Promise<void> {
    const { store } = this.host;
    const gone = [...this.names.keys()].filter((file) => !waiting.has(file));
    const added = [...waiting]
      .filter(([file]) => !this.names.has(file))
      .map(([file, { armed, depth }]) => ({ file, depth, name: this.prefixOf(armed) + file }));
    if (gone.length + added.length === 0) return;
    await store.transaction(() => {
      this.remove(gone);
      for (const { name, depth } of added) store.put(name, depth);
    });
    this.removed(gone);
    for (const { file, name } of added) this.names.set(file, name);
  }

  /** Signed, so that a database from elsewhere starts nothing. */
  private prefixOf({ key }: Armed): string {
    return `waiting/${this.host.keyring.sign(`${this.host.root}\nwaiting ${key}`)}/`;
  }
}
