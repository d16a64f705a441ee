import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Libsql from 'libsql';
import { databaseFault } from '../model/database-faults.ts';
import { BatonError, codeOf, messageOf } from '../model/errors.ts';
import { makePrivate } from './private-files.ts';
import { FORMAT_VERSION, SCHEMA } from './schema.ts';
import type { StorePlace } from './store-place.ts';

/** The wait for a lock blocks the thread, so it is short, and is tried again from the event loop. */
const LOCK_WAIT_MS = 250;
const WRITE_TIMEOUT_MS = 30_000;
/** A read meets a lock only while another process creates the file, or recovers it after a crash. */
const READ_TIMEOUT_MS = 5000;
const SMALLEST_PAGE = 512;

type Argument = string | number | null;

type DatabasePlace = StorePlace & { refresh?(): void; relocate?(json: string): string };

/** While a file is open, no other can get its number. */
function identityOf(file: string): string | undefined {
  try {
    const { dev, ino } = statSync(file, { bigint: true });
    return `${dev}/${ino}`;
  } catch {
    return undefined;
  }
}

export function isBusy(error: unknown): boolean {
  return /^SQLITE_(BUSY|LOCKED)/.test(codeOf(error) ?? '');
}

/** One connection to the workspace's database. It creates nothing until the first write. */
export class Database {
  private readonly place: DatabasePlace;
  /** Which files were opened. The database's is never forgotten, so that another file cannot take its place unnoticed. */
  private opened: { database?: string; wal?: string } = {};
  private connection: Libsql.Database | undefined;
  private readonly statements = new Map<string, Libsql.Statement>();
  private closed = false;

  constructor(place: DatabasePlace) {
    this.place = place;
  }

  get file(): string {
    return this.place.file;
  }

  /** Stored JSON, with the paths in it as they are now. */
  relocate(json: string): string {
    return this.place.relocate?.(json) ?? json;
  }

  /** Whether the database was deleted or replaced under this process, whose writes then reach nobody else. */
  isGone(): boolean {
    if (this.isInPlace()) return false;
    this.place.refresh?.();
    return !this.isInPlace();
  }

  /** Call it often. It follows a history that is to move, and throws where that is gone. */
  watch(): void {
    this.place.refresh?.();
    this.requirePresent();
  }

  private requirePresent(): void {
    if (this.isGone()) throw databaseFault('database-gone', this.file);
  }

  /** No rows where there is no database yet. */
  all<Row>(sql: string, ...values: Argument[]): Row[] {
    return this.read(() => (this.connect(false) ? (this.prepared(sql).all(values) as Row[]) : []));
  }

  /** The first row. libSQL gives it in a fraction of the time that it takes to give a list of one. */
  one<Row>(sql: string, ...values: Argument[]): Row | undefined {
    return this.read(() => this.connect(false) && (this.prepared(sql).get(values) as Row | undefined));
  }

  /** The first column of the first row. */
  value<Value extends Argument>(sql: string, ...values: Argument[]): Value | undefined {
    return this.read(() => {
      const row = this.connect(false) && (this.prepared(sql, true).get(values) as [Value] | undefined);
      return row?.[0];
    });
  }

  /** Only inside `write`. Returns how many rows changed. */
  run(sql: string, ...values: Argument[]): number {
    return this.prepared(sql).run(values).changes;
  }

  /** Only inside `write`. For several statements, which take no values. */
  exec(sql: string): void {
    this.connection!.exec(sql);
  }

  /** Only inside `write`. Returns the new row's number. */
  insert(sql: string, ...values: Argument[]): number {
    return Number(this.prepared(sql).run(values).lastInsertRowid);
  }

  /**
   * One transaction. A prepared statement that meets SQLITE_BUSY stays open, and libSQL then reports writes that never
   * land. So the lock is always taken first, with SQL that is not prepared.
   */
  write<Result>(work: () => Result): Result {
    return this.translatingErrors(() => {
      const connection = this.connect(true)!;
      connection.exec('BEGIN IMMEDIATE');
      try {
        const result = work();
        connection.exec('COMMIT');
        return result;
      } catch (error) {
        if (connection.inTransaction) connection.exec('ROLLBACK');
        // A statement that failed may stay open too.
        if (codeOf(error)?.startsWith('SQLITE_')) this.disconnect();
        throw error;
      }
    });
  }

  /** A `write` that can be acknowledged: it waits for the lock, and fails where the database is gone. */
  async writeWithRetry<Result>(work: () => Result): Promise<Result> {
    for (const began = performance.now(); ;) {
      try {
        return this.write(() => {
          const result = work();
          this.requirePresent();
          return result;
        });
      } catch (error) {
        if (!isBusy(error)) throw error;
        if (performance.now() - began >= WRITE_TIMEOUT_MS) throw databaseFault('database-locked', this.file);
        await sleep(10);
      }
    }
  }

  /** A `write` that leaves no trace of what it replaces, in free pages or, unless a reader holds it, in the WAL. */
  overwrite(work: () => void): void {
    const connection = this.connect(true)!;
    connection.exec('PRAGMA secure_delete = ON');
    try {
      this.write(work);
    } finally {
      this.connection?.exec('PRAGMA secure_delete = FAST');
    }
    this.translatingErrors(() => connection.exec('PRAGMA wal_checkpoint(TRUNCATE)'));
  }

  isLocked(): boolean {
    try {
      return this.write(() => false);
    } catch (error) {
      if (isBusy(error)) return true;
      throw error;
    }
  }

  close(): void {
    this.closed = true;
    this.disconnect();
  }

  private read<Result>(work: () => Result): Result {
    for (const began = performance.now(); ;) {
      try {
        return this.translatingErrors(work);
      } catch (error) {
        if (!isBusy(error) || this.connection?.inTransaction) throw error;
        // The statement stays open, and would swallow later writes.
        this.disconnect();
        if (performance.now() - began >= READ_TIMEOUT_MS) throw databaseFault('database-locked', this.file);
      }
    }
  }

  private disconnect(): void {
    this.statements.clear();
    this.connection?.close();
    this.connection = undefined;
    this.opened.wal = undefined;
  }

  private isInPlace(): boolean {
    const { database, wal } = this.opened;
    if (database === undefined) return true;
    return identityOf(this.file) === database && (wal === undefined || identityOf(`${this.file}-wal`) === wal);
  }

  /** Statements are cached by their SQL, so each must always be read in the same form: as objects, or `asLists`. */
  private prepared(sql: string, asLists = false): Libsql.Statement {
    let statement = this.statements.get(sql);
    if (statement) return statement;
    statement = this.connection!.prepare(sql);
    this.statements.set(sql, asLists ? statement.raw(true) : statement);
    return statement;
  }

  private connect(create: boolean): Libsql.Database | undefined {
    if (this.closed) throw new BatonError('closed', 'Baton has shut down.');
    if (this.connection) return this.connection;
    this.place.refresh?.();
    this.requirePresent();
    if (!create && !existsSync(this.file)) return undefined;
    // SQLite would take a file of one byte for an empty one, and write over it.
    const size = statSync(this.file, { throwIfNoEntry: false })?.size ?? 0;
    if (size > 0 && size < SMALLEST_PAGE) throw databaseFault('database-damaged', this.file, 'it is cut short');
    if (create) this.makeFiles();
    const connection = new Libsql(this.file);
    try {
      connection.exec(
        `PRAGMA busy_timeout = ${LOCK_WAIT_MS}; PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 4194304;
         PRAGMA secure_delete = FAST`,
      );
      if (!this.hasTables(connection)) {
        if (!create) return void connection.close();
        connection.exec(`PRAGMA journal_mode = WAL; BEGIN IMMEDIATE; ${SCHEMA} COMMIT`);
      }
    } catch (error) {
      connection.close();
      throw error;
    }
    for (const path of [
      this.place.dataDir,
      join(this.place.dataDir, 'runs'),
      ...['', '-wal', '-shm'].map((ending) => this.file + ending),
    ])
      makePrivate(path);
    this.opened = { database: identityOf(this.file), wal: identityOf(`${this.file}-wal`) };
    return (this.connection = connection);
  }

  /** Only reads, so that a file that is damaged or newer is refused before anything is written to it. */
  private hasTables(connection: Libsql.Database): boolean {
    if (connection.prepare("SELECT 1 FROM sqlite_master WHERE name = 'baton_meta'").all().length === 0) return false;
    const [format] = connection.prepare("SELECT value FROM baton_meta WHERE name = 'format'").all() as {
      value: string;
    }[];
    if (Number(format?.value) <= FORMAT_VERSION) return true;
    const versions = `format ${format?.value}, and this Baton reads up to ${FORMAT_VERSION}`;
    throw databaseFault('database-newer', this.file, versions);
  }

  /** SQLite gives its other files the mode of the database's. */
  private makeFiles(): void {
    for (const folder of [this.place.dataDir, dirname(this.file)]) mkdirSync(folder, { recursive: true });
    if (!existsSync(this.file)) writeFileSync(this.file, '', { flag: 'a', mode: 0o600 });
    const ignore = join(this.place.dataDir, '.gitignore');
    if (!existsSync(ignore)) writeFileSync(ignore, '*\n');
  }

  private translatingErrors<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      const code = codeOf(error) ?? '';
      if (/^SQLITE_(CORRUPT|NOTADB)/.test(code)) throw databaseFault('database-damaged', this.file, messageOf(error));
      if (!/^(SQLITE_(FULL|IOERR|READONLY|CANTOPEN)|ENOSPC|EACCES|EROFS)/.test(code)) throw error;
      throw new BatonError(
        'database-unwritable',
        `Baton cannot write to ${this.file}: ${messageOf(error)}. Check the disk's space and permissions.`,
      );
    }
  }
}
