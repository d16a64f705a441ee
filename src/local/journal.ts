import { createHash } from 'node:crypto';
import type { RunStatus } from '../model/events.ts';
import type { OpenQuestion } from '../model/fold-run.ts';
import type { Key } from '../model/keys.ts';
import type { Workflow } from '../model/workflow.ts';
import type { Database } from './database.ts';
import type { RunRow, StoredStart } from './history.ts';
import type { Hosts } from './hosts.ts';
import type { StoredEvent } from './vault.ts';

/** The right to write one run's journal. */
export interface Lease {
  n: number;
  epoch: number;
}

/** What the run's row is to say after a commit. */
export interface Standing {
  status: RunStatus;
  questions: OpenQuestion[];
  error?: string;
  /** Give up the lease. */
  release: boolean;
  deadline?: number;
  /** How many signals the owner has read. With more than that, the run needs an owner at once. */
  signalsRead: number;
}

export interface StoredSignal {
  key: Key;
  at: number;
  body: string;
}

export interface NewRun {
  runId: string;
  startedAt: number;
  source: string;
  origin: string;
  workflow: Workflow;
  start: StoredStart;
}

const hashes = new WeakMap<Workflow, string>();

/** All that is written about runs. */
export class Journal {
  private readonly database: Database;
  private readonly hosts: Hosts;

  constructor(database: Database, hosts: Hosts) {
    this.database = database;
    this.hosts = hosts;
  }

  /** Stores a run that this host owns from the start. */
  create({ runId, startedAt, source, origin, workflow, start }: NewRun): Promise<Lease> {
    const { database, hosts } = this;
    return hosts.asOwner(() => {
      const n = database.value<number>('SELECT coalesce(max(n), 0) + 1 FROM baton_runs')!;
      database.run(
        `INSERT INTO baton_runs (n, id, workflow_id, status, source, started_at, definition, origin, owner, boot)
         VALUES (?, ?, ?, 'running', ?, ?, ?, ?, ?, ?)`,
        ...[n, runId, workflow.id, source, startedAt, this.pin(workflow), origin, hosts.id, hosts.self.boot],
      );
      database.run('INSERT INTO baton_batches VALUES (? << 32, ?, ?)', n, startedAt, JSON.stringify(start));
      return { n, epoch: 1 };
    });
  }

  /** Takes a run that is still as `row` found it. Undefined where another process was quicker. */
  claim({ n, epoch }: RunRow): Promise<Lease | undefined> {
    const sql = `UPDATE baton_runs SET owner = ?, epoch = epoch + 1, status = 'running', wake_at = NULL
                 WHERE n = ? AND epoch = ? AND ended_at IS NULL`;
    return this.hosts.asOwner(() =>
      this.database.run(sql, this.hosts.id, n, epoch) ? { n, epoch: epoch + 1 } : undefined,
    );
  }

  /** One commit. Returns false, having written nothing, where the lease has passed to another process. */
  append({ n, epoch }: Lease, seq: number, at: number, events: StoredEvent[], standing?: Standing): boolean {
    const { database, hosts } = this;
    return database.write(() => {
      const sql =
        'INSERT INTO baton_batches SELECT n << 32 | ?, ?, ? FROM baton_runs WHERE n = ? AND epoch = ? AND owner = ?';
      if (!database.run(sql, seq, at, JSON.stringify(events), n, epoch, hosts.id)) return false;
      if (!standing) return true;
      const { status, questions, error, release, deadline, signalsRead } = standing;
      const ended = status !== 'running' && status !== 'suspended';
      database.run(
        `UPDATE baton_runs SET status = ?, questions = ?, error = ?, ended_at = ?, owner = ?, boot = ?,
         wake_at = iif((SELECT count(*) FROM baton_signals WHERE run = n) > ?, 0, ?) WHERE n = ?`,
        ...[status, JSON.stringify(questions), error === undefined ? null : JSON.stringify(error), ended ? at : null],
        ...[release ? null : hosts.id, hosts.self.boot, signalsRead, deadline ?? null, n],
      );
      return true;
    });
  }

  /** Any process may send signals. Returns how many of them were the first for their key. */
  send({ n }: RunRow, signals: Omit<StoredSignal, 'at'>[]): Promise<number> {
    const { database } = this;
    return database.writePatiently(() => {
      if (!database.run('UPDATE baton_runs SET wake_at = 0 WHERE n = ? AND ended_at IS NULL', n)) return 0;
      const sql = 'INSERT OR IGNORE INTO baton_signals VALUES (?, ?, ?, ?)';
      return signals.reduce((count, { key, body }) => count + database.run(sql, n, key, Date.now(), body), 0);
    });
  }

  signals(n: number): StoredSignal[] {
    return this.database.all<StoredSignal>('SELECT key, at, body FROM baton_signals WHERE run = ? ORDER BY at', n);
  }

  /** Runs that share a definition store it once. */
  private pin(workflow: Workflow): string {
    const known = hashes.get(workflow);
    if (known && this.database.value('SELECT 1 FROM baton_definitions WHERE hash = ?', known)) return known;
    const body = JSON.stringify(workflow);
    const hash = createHash('sha256').update(body).digest('base64url').slice(0, 22);
    this.database.run('INSERT OR IGNORE INTO baton_definitions VALUES (?, ?)', hash, body);
    hashes.set(workflow, hash);
    return hash;
  }
}
