import type { Json } from '../model/json.ts';
import type { Database } from './database.ts';

/** Small named values that every process on a database shares. Reading creates nothing. */
export class KeyValueStore {
  private readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }

  get<Value extends Json>(name: string): Value | undefined {
    const text = this.database.value<string>('SELECT value FROM baton_state WHERE name = ?', name);
    return text === undefined ? undefined : (JSON.parse(this.database.relocate(text)) as Value);
  }

  /** The values whose names start with `prefix`, by the rest of their names. */
  under<Value extends Json>(prefix: string): Map<string, Value> {
    const sql = 'SELECT name, value FROM baton_state WHERE name >= ?1 AND name < ?1 || char(1114111)';
    const rows = this.database.all<{ name: string; value: string }>(sql, prefix);
    return new Map(
      rows.map(({ name, value }) => [name.slice(prefix.length), JSON.parse(this.database.relocate(value)) as Value]),
    );
  }

  isGone(): boolean {
    return this.database.isGone();
  }

  /** Undefined removes the value. */
  set(name: string, value: Json | undefined): Promise<void> {
    return this.transaction(() => this.put(name, value));
  }

  /** `work` may read, `put` and `claim`, and no other process writes meanwhile. */
  transaction<Result>(work: () => Result): Promise<Result> {
    return this.database.writeWithRetry(work);
  }

  /** Only inside a transaction. */
  put(name: string, value: Json | undefined): void {
    if (value === undefined) this.database.run('DELETE FROM baton_state WHERE name = ?', name);
    else this.database.run('INSERT OR REPLACE INTO baton_state VALUES (?, ?, NULL)', name, JSON.stringify(value));
  }

  /** Only inside a transaction. True for the first to claim a name, which is then taken until `expires`. */
  claim(name: string, expires: number): boolean {
    this.database.run('DELETE FROM baton_state WHERE expires < ?', Date.now());
    return this.database.run("INSERT OR IGNORE INTO baton_state VALUES (?, 'true', ?)", name, expires) > 0;
  }
}
