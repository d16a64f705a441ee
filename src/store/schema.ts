/** Raise it, with a migration and recorded runs to test that on, whenever stored data changes its meaning. */
export const FORMAT_VERSION = 2;

/**
 * Format 2 adds only this. A Baton reads the format when it opens the file, so an older one that is still running would
 * otherwise take up a newer run, and replay it another way.
 */
export const FENCE = `
CREATE TRIGGER IF NOT EXISTS baton_runs_fence BEFORE UPDATE OF epoch ON baton_runs
WHEN (SELECT body ->> 'revision' FROM baton_batches WHERE id = NEW.n << 32)
   > (SELECT ifnull(process ->> 'revision', 1) FROM baton_hosts WHERE id = NEW.owner)
BEGIN SELECT RAISE(ABORT, 'A newer Baton started this run. Update Baton, and restart it.'); END;
`;

/**
 * A run is a row, its pinned definition, and a journal of batches of events. The row repeats what lists need of the
 * journal, and holds the lease: `owner` is a row of `baton_hosts`, and `epoch` rises with each claim. `wake_at` is when a run that has
 * no owner needs one. A signal is an answer or a cancel from any process, and the first for a key wins.
 * A run that a trigger started, or whose workflow has `overlap`, has a queue, named in `lane`, in which it may have to wait as `pending`.
 * `baton_state` holds what belongs to no run, such as pauses, the lease on triggers and the environments that runs share.
 * Another tool keeps its tables in the same file, so ours have a prefix, and the version is not in `user_version`.
 */
export const SCHEMA = `
CREATE TABLE IF NOT EXISTS baton_meta (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT OR IGNORE INTO baton_meta VALUES ('format', '${FORMAT_VERSION}');

CREATE TABLE IF NOT EXISTS baton_definitions (hash TEXT PRIMARY KEY, body TEXT NOT NULL);

CREATE TABLE IF NOT EXISTS baton_runs (
  n INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  workflow_id TEXT NOT NULL,
  status TEXT NOT NULL,
  source TEXT NOT NULL,
  started_at INTEGER NOT NULL,
  ended_at INTEGER,
  error TEXT,
  questions TEXT NOT NULL DEFAULT '[]',
  definition TEXT NOT NULL,
  origin TEXT NOT NULL,
  owner TEXT,
  epoch INTEGER NOT NULL DEFAULT 1,
  boot TEXT NOT NULL,
  wake_at INTEGER,
  tokens INTEGER NOT NULL DEFAULT 0,
  cost REAL NOT NULL DEFAULT 0,
  lane TEXT,
  about TEXT NOT NULL DEFAULT '{}'
);
CREATE INDEX IF NOT EXISTS baton_runs_by_workflow ON baton_runs (workflow_id);
CREATE INDEX IF NOT EXISTS baton_runs_by_status ON baton_runs (status);
CREATE INDEX IF NOT EXISTS baton_runs_by_both ON baton_runs (workflow_id, status);
CREATE INDEX IF NOT EXISTS baton_runs_by_end ON baton_runs (ended_at) WHERE ended_at IS NOT NULL;
CREATE INDEX IF NOT EXISTS baton_runs_by_lane ON baton_runs (lane, status) WHERE lane IS NOT NULL AND ended_at IS NULL;
CREATE INDEX IF NOT EXISTS baton_runs_by_definition ON baton_runs (definition);

-- The id is the run's n in the high 32 bits and the batch's seq in the low ones, so that a commit touches one tree.
-- Seq 0 holds what the run was started with.
CREATE TABLE IF NOT EXISTS baton_batches (id INTEGER PRIMARY KEY, at INTEGER NOT NULL, body TEXT NOT NULL);

CREATE TABLE IF NOT EXISTS baton_signals (
  run INTEGER NOT NULL, key TEXT NOT NULL, at INTEGER NOT NULL, body TEXT NOT NULL, PRIMARY KEY (run, key)
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS baton_state (name TEXT PRIMARY KEY, value TEXT NOT NULL, expires INTEGER) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS baton_state_by_expiry ON baton_state (expires) WHERE expires IS NOT NULL;

CREATE TABLE IF NOT EXISTS baton_hosts (id TEXT PRIMARY KEY, process TEXT NOT NULL, beat INTEGER NOT NULL) WITHOUT ROWID;
${FENCE}`;
