import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import Libsql from 'libsql';
import { databaseFault } from '../model/database-faults.ts';
import { isBusy } from './database.ts';
import { LEDGER, LEDGER_TABLES } from './ledger-schema.ts';
import { FORMAT_VERSION, SCHEMA } from './schema.ts';

const TABLES = ['definitions', 'runs', 'batches', 'signals', 'state', 'hosts', ...LEDGER_TABLES].map(
  (name) => `baton_${name}`,
);

const lastSeqOf = (schema: string, run: string): string =>
  `(SELECT max(id) & 4294967295 FROM ${schema}.baton_batches WHERE id >= ${run}.n << 32 AND id < (${run}.n + 1) << 32)`;

/** Runs get new numbers. One that both have, after a move that was cut short, is taken from where it got further. */
const COPY_ROWS = `
CREATE TEMP TABLE coming AS
  SELECT theirs.n AS was, ifnull(ours.n, theirs.n + (SELECT ifnull(max(n), 0) FROM target.baton_runs)) AS n
  FROM source.baton_runs theirs LEFT JOIN target.baton_runs ours ON ours.id = theirs.id
  WHERE ours.n IS NULL OR ${lastSeqOf('source', 'theirs')} > ${lastSeqOf('target', 'ours')};
INSERT OR REPLACE INTO target.baton_runs
  SELECT coming.n, id, workflow_id, status, source, started_at, ended_at, error, questions, definition, origin, owner,
    epoch, boot, wake_at, tokens, cost, lane, about
  FROM coming JOIN source.baton_runs theirs ON theirs.n = was;
INSERT OR REPLACE INTO target.baton_batches
  SELECT n << 32 | (id & 4294967295), at, body FROM coming JOIN source.baton_batches ON id >= was << 32 AND id < (was + 1) << 32;
INSERT OR IGNORE INTO target.baton_signals SELECT n, key, at, body FROM coming JOIN source.baton_signals ON run = was;
INSERT OR IGNORE INTO target.baton_definitions SELECT * FROM source.baton_definitions;
INSERT OR IGNORE INTO target.baton_state SELECT * FROM source.baton_state;
INSERT OR IGNORE INTO target.baton_hosts SELECT * FROM source.baton_hosts;
`;

/** The runs that the source has counted are only indexed again. */
const COPY_TOTALS = `
INSERT OR REPLACE INTO target.baton_totals SELECT * FROM source.baton_totals;
UPDATE target.baton_backlog SET counted = 1
  WHERE n IN (SELECT n FROM coming WHERE was NOT IN (SELECT n FROM source.baton_backlog WHERE NOT counted));
`;

const quoted = (text: string): string => `'${text.replaceAll("'", "''")}'`;

/** libSQL keeps a connection open until its statements are collected, but closes a file at once when it is detached. */
function attached<Result>(connection: Libsql.Database, file: string, name: string, work: () => Result): Result {
  connection.exec(`ATTACH ${quoted(file)} AS ${name}`);
  try {
    return work();
  } finally {
    if (connection.inTransaction) connection.exec('ROLLBACK');
    connection.exec(`DETACH ${name}`);
  }
}

function connected<Result>(file: string, work: (connection: Libsql.Database) => Result): Result {
  const connection = new Libsql(file);
  try {
    connection.exec('PRAGMA busy_timeout = 5000');
    return work(connection);
  } finally {
    connection.close();
  }
}

const columnOf = (connection: Libsql.Database, sql: string): string[] =>
  (connection.prepare(sql).raw(true).all() as [string][]).flat();

const SOURCE_TABLES = "SELECT name FROM source.sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%'";
const isOthers = (table: string): boolean => !table.startsWith('baton_');

/** Whether a database has Baton's tables, and another tool's. */
export function tablesIn(file: string): { ours: boolean; others: boolean } {
  const names = connected(':memory:', (each) => attached(each, file, 'source', () => columnOf(each, SOURCE_TABLES)));
  return { ours: names.includes('baton_meta'), others: names.some(isOthers) };
}

function requireKnownFormat(connection: Libsql.Database, schema: string, file: string): void {
  const [format] = columnOf(connection, `SELECT value FROM ${schema}.baton_meta WHERE name = 'format'`);
  if (!(Number(format) <= FORMAT_VERSION)) throw databaseFault('database-newer', file);
}

function copyRows(connection: Libsql.Database, target: string, hasTotals: boolean): void {
  // A target that exists counts as the history, so a new one is filled under another name.
  const file = existsSync(target) ? target : `${target}.draft`;
  if (file !== target) {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    for (const ending of ['-wal', '-shm', '-journal']) rmSync(file + ending, { force: true });
    writeFileSync(file, '', { mode: 0o600 });
  }
  const [schema, copy] = hasTotals ? [SCHEMA + LEDGER, COPY_ROWS + COPY_TOTALS] : [SCHEMA, COPY_ROWS];
  connected(file, (each) => each.exec(`PRAGMA journal_mode = WAL; BEGIN IMMEDIATE; ${schema} COMMIT`));
  attached(connection, file, 'target', () => {
    requireKnownFormat(connection, 'target', target);
    connection.exec(`PRAGMA target.synchronous = FULL; BEGIN IMMEDIATE; ${copy} DROP TABLE coming; COMMIT`);
    if (file !== target) connection.exec('PRAGMA target.wal_checkpoint(TRUNCATE)');
  });
  if (file !== target) renameSync(file, target);
}

/** Every connection to a database in WAL mode holds a shared lock, so this succeeds only where there is no other. */
function takeForOneself(connection: Libsql.Database): boolean {
  try {
    connection.exec('PRAGMA busy_timeout = 50; PRAGMA source.locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT');
    connection.exec('PRAGMA busy_timeout = 5000');
    return true;
  } catch (error) {
    if (isBusy(error)) return false;
    throw error;
  }
}

/**
 * Adds all that `source` has to `target`, and takes it out of `source`. False, with nothing done, where a process has
 * `source` open. Files are copied before the rows that name them, and a repeat after a kill adds nothing twice.
 */
export function importRuns(
  source: string,
  target: string,
  { keepSource, copyFiles }: { keepSource: boolean; copyFiles: () => void },
): boolean {
  return connected(':memory:', (connection) =>
    attached(connection, source, 'source', () => {
      if (!takeForOneself(connection)) return false;
      requireKnownFormat(connection, 'source', source);
      const tables = columnOf(connection, SOURCE_TABLES);
      copyFiles();
      if (tables.includes('baton_runs')) copyRows(connection, target, tables.includes('baton_totals'));
      if (keepSource) return true;
      const drops = TABLES.map((table) => `DROP TABLE IF EXISTS source.${table};`).join('');
      // A file that is about to be deleted must refuse an older Baton that was waiting for the lock.
      const last = tables.some(isOthers)
        ? 'DROP TABLE source.baton_meta'
        : `UPDATE source.baton_meta SET value = '${FORMAT_VERSION}' WHERE name = 'format'`;
      connection.exec(`BEGIN; ${drops} ${last}; COMMIT`);
      return true;
    }),
  );
}
