import type { Database } from './database.ts';

/**
 * What is derived from ended runs, so that neither a search nor a total has to read them all. It is added on first need,
 * to a database of any format, and may be run again.
 *
 * Triggers put each run that ends in `baton_backlog`, within the commit that ends it, whichever Baton makes that.
 * `baton_totals` outlasts its runs. `ledger` names the database that counted a row, so that a move can be repeated.
 * `baton_days` has the lowest and the highest number among the runs that started on each day.
 */
export const LEDGER = `
CREATE TABLE IF NOT EXISTS baton_backlog (n INTEGER PRIMARY KEY, counted INTEGER NOT NULL DEFAULT 0);
INSERT INTO baton_backlog (n) SELECT n FROM baton_runs
  WHERE ended_at IS NOT NULL AND NOT EXISTS (SELECT 1 FROM baton_meta WHERE name = 'ledger');
INSERT OR IGNORE INTO baton_meta VALUES ('ledger', hex(randomblob(6)));

CREATE TRIGGER IF NOT EXISTS baton_runs_ended AFTER UPDATE OF ended_at ON baton_runs
WHEN OLD.ended_at IS NULL AND NEW.ended_at IS NOT NULL
BEGIN INSERT OR REPLACE INTO baton_backlog (n) VALUES (NEW.n); END;
CREATE TRIGGER IF NOT EXISTS baton_runs_copied AFTER INSERT ON baton_runs WHEN NEW.ended_at IS NOT NULL
BEGIN INSERT OR REPLACE INTO baton_backlog (n) VALUES (NEW.n); END;

CREATE TABLE IF NOT EXISTS baton_totals (
  day TEXT, workflow_id TEXT, step TEXT, model TEXT, ledger TEXT,
  cost REAL NOT NULL, tokens INTEGER NOT NULL, time_ms INTEGER NOT NULL, runs INTEGER NOT NULL, failures INTEGER NOT NULL,
  PRIMARY KEY (day, workflow_id, step, model, ledger)
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS baton_days (day TEXT PRIMARY KEY, first INTEGER NOT NULL, last INTEGER NOT NULL) WITHOUT ROWID;

CREATE VIRTUAL TABLE IF NOT EXISTS baton_search USING fts5 (
  tokens, content = '', contentless_delete = 1, detail = none, tokenize = ascii
);
`;

export const LEDGER_TABLES = ['backlog', 'totals', 'days', 'search'];

export function hasLedger(database: Database): boolean {
  return database.value("SELECT value FROM baton_meta WHERE name = 'ledger'") !== undefined;
}

/** Whether at least this many runs have yet to be entered. */
export function hasBacklogOf(database: Database, runs: number): boolean {
  const table = hasLedger(database) ? 'baton_backlog' : 'baton_runs';
  return database.value(`SELECT n FROM ${table} LIMIT 1 OFFSET ?`, runs - 1) !== undefined;
}
