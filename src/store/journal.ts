import { createHash } from 'node:crypto';
import { runTitleOf } from '../model/history/title.ts';
import { failuresAddedBy } from '../model/run/events.ts';
import type { OpenQuestion } from '../model/run/fold-run.ts';
import { isInLoop, parentOf } from '../model/run/keys.ts';
import type { RunAbout } from '../model/run/summary.ts';
import { NO_USAGE, plus } from '../model/run/usage.ts';
import type { Workflow } from '../model/workflow/workflow.ts';
import type { RunStatusUpdate } from '../runtime/platform.ts';
import type { Database } from './database.ts';
import type { RunRow, StoredBatch, StoredEvent, StoredStart } from './history.ts';
import type { LeaseOwners } from './lease-owners.ts';
import { FENCE, FORMAT_VERSION } from './schema.ts';
import type { StoredSignal } from './vault.ts';

/** The right to write one run's journal. */
export interface Lease {
  n: number;
  epoch: number;
}

/** What the run's row is to say after a commit. */
type RowUpdate = RunStatusUpdate & { questions: OpenQuestion[]; error?: string };

export interface NewRun {
  runId: string;
  startedAt: number;
  source: string;
  origin: string;
  workflow: Workflow;
  start: StoredStart;
  about?: RunAbout;
  queue?: string;
  /** Decides, in the transaction that would store the run, whether it runs now, waits in its queue or is not stored. It may add to `about`. */
  admit?: (about: RunAbout) => 'running' | 'pending' | undefined;
  /** Stores what the run's start refers to, in the same transaction. */
  keep?: () => void;
}

/** A null in the patch removes its field. A hold is replaced whole, where a patch alone would merge it with the last. */
const SET_STANDING = `UPDATE baton_runs
  SET about = json_patch(iif(json_type(?1, '$.held') IS NULL, about, json_remove(about, '$.held')), ?1) WHERE n = ?2`;

/** What these events change of whether the run is held or being cancelled. */
function standingAfter(events: StoredEvent[]): object | undefined {
  let patch: object | undefined;
  for (const event of events)
    if (event.type === 'cancelling') patch = { ...patch, cancelling: true };
    else if (event.type === 'held' && event.key === '') patch = { ...patch, held: event.hold ?? null };
    else if (event.type === 'ended') patch = { held: null, cancelling: null };
  return patch;
}

const ADD_FAILURES = `UPDATE baton_runs
  SET about = json_set(about, '$.failures', ifnull(json_extract(about, '$.failures'), 0) + CAST(? AS INTEGER)) WHERE n = ?`;

const SET_WORKTREE = "UPDATE baton_runs SET about = json_set(about, '$.worktree', json(?)) WHERE n = ?";

const hashes = new WeakMap<Workflow, string>();

/** Writes runs, their batches and their signals. `History` reads them. */
export class Journal {
  private readonly database: Database;
  private readonly owners: LeaseOwners;

  constructor(database: Database, owners: LeaseOwners) {
    this.database = database;
    this.owners = owners;
  }

  /** Stores a run. Unless it is queued, this process owns it from the start. */
  create(run: NewRun): Promise<Lease | 'pending' | undefined> {
    const { runId, startedAt, source, origin, workflow, start, about = {}, queue = null, admit } = run;
    const { database, owners } = this;
    return owners.asOwner(() => {
      const status = admit ? admit(about) : 'running';
      if (!status) return undefined;
      this.raiseFormat();
      run.keep?.();
      const owner = status === 'running' ? owners.id : null;
      const n = database.insert(
        `INSERT INTO baton_runs (id, workflow_id, status, source, started_at, definition, origin, owner, boot, lane, about)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
        ...[
          runId,
          workflow.id,
          status,
          source,
          startedAt,
          this.storeDefinition(workflow),
          origin,
          owner,
          owners.self.boot,
        ],
        ...[queue, JSON.stringify({ ...about, title: runTitleOf(workflow, start.inputs, source) })],
      );
      database.run('INSERT INTO baton_batches VALUES (? << 32, ?, ?)', n, startedAt, JSON.stringify(start));
      return owner ? { n, epoch: 1 } : 'pending';
    });
  }

  /** Takes a run's lease, if its epoch is still that of `row`. Undefined where another process was quicker. */
  claim({ n, epoch }: RunRow): Promise<Lease | undefined> {
    const sql = `UPDATE baton_runs SET owner = ?, epoch = epoch + 1, status = 'running', wake_at = NULL
                 WHERE n = ? AND epoch = ? AND ended_at IS NULL`;
    return this.owners.asOwner(() =>
      this.database.run(sql, this.owners.id, n, epoch) ? { n, epoch: epoch + 1 } : undefined,
    );
  }

  /** Makes a background run an ordinary one. */
  async leaveBackground({ n }: Lease): Promise<void> {
    const sql = "UPDATE baton_runs SET about = json_remove(about, '$.background') WHERE n = ?";
    await this.database.writeWithRetry(() => this.database.run(sql, n));
  }

  /** Cancels a run that has not begun, so not even its `finally` runs. False where it has begun. */
  withdraw({ n }: RunRow): Promise<boolean> {
    const { database } = this;
    const ended = { type: 'ended', key: '', status: 'cancelled', error: 'Cancelled before it began.' };
    return database.writeWithRetry(() => {
      const sql =
        "UPDATE baton_runs SET status = 'cancelled', error = ?, ended_at = ? WHERE n = ? AND status = 'pending'";
      if (!database.run(sql, JSON.stringify(ended.error), Date.now(), n)) return false;
      database.run('INSERT INTO baton_batches VALUES (? << 32 | 1, ?, ?)', n, Date.now(), JSON.stringify([ended]));
      return true;
    });
  }

  /** One commit. Undefined, with nothing written, where the lease has passed to another process. */
  append(
    { n, epoch }: Lease,
    seq: number,
    at: number,
    events: StoredEvent[],
    update?: RowUpdate,
  ): StoredBatch | undefined {
    const { database, owners } = this;
    const body = JSON.stringify(events);
    return database.write(() => {
      const sql =
        'INSERT INTO baton_batches SELECT n << 32 | ?, ?, ? FROM baton_runs WHERE n = ? AND epoch = ? AND owner = ?';
      if (!database.run(sql, seq, at, body, n, epoch, owners.id)) return undefined;
      // Where the loop is a phase of another, the verifier of that one still has the last word.
      if (events.some((event) => event.type === 'detail' && event.name === 'unverified' && !isInLoop(event.key)))
        database.run("UPDATE baton_runs SET about = json_set(about, '$.unverified', json('true')) WHERE n = ?", n);
      for (const event of events)
        if (event.type === 'detail' && event.name === 'worktree' && !parentOf(event.key))
          database.run(SET_WORKTREE, JSON.stringify(event.value), n);
      const standing = standingAfter(events);
      if (standing) database.run(SET_STANDING, JSON.stringify(standing), n);
      const failures = events.reduce((sum, event) => sum + failuresAddedBy(event), 0);
      if (failures > 0) database.run(ADD_FAILURES, failures, n);
      if (update) this.updateRow({ n, epoch }, at, events, update);
      return { seq, at, events, bytes: body.length };
    });
  }

  /** Stores a run's status, with no new events. */
  updateStatus(lease: Lease, update: RowUpdate): void {
    this.database.write(() => this.updateRow(lease, Date.now(), [], update));
  }

  /** Any process may send signals. Returns how many of them were the first for their key. */
  send({ n }: RunRow, signals: Omit<StoredSignal, 'at'>[]): Promise<number> {
    const { database } = this;
    return database.writeWithRetry(() => {
      if (!database.run('UPDATE baton_runs SET wake_at = 0 WHERE n = ? AND ended_at IS NULL', n)) return 0;
      const sql = 'INSERT OR IGNORE INTO baton_signals VALUES (?, ?, ?, ?)';
      return signals.reduce((count, { key, body }) => count + database.run(sql, n, key, Date.now(), body), 0);
    });
  }

  signals(n: number): StoredSignal[] {
    return this.database.all<StoredSignal>('SELECT key, at, body FROM baton_signals WHERE run = ? ORDER BY at', n);
  }

  private updateRow({ n, epoch }: Lease, at: number, events: StoredEvent[], update: RowUpdate): void {
    const { database, owners } = this;
    const { status, questions, error, release, deadline, signalsRead } = update;
    const { tokens, cost } = events.reduce((sum, event) => (event.type === 'spent' ? plus(sum, event) : sum), NO_USAGE);
    const ended = status !== 'running' && status !== 'suspended';
    database.run(
      `UPDATE baton_runs SET status = ?, questions = ?, error = ?, ended_at = ?, owner = ?, boot = ?,
         tokens = tokens + ?, cost = round(cost + ?, 9), wake_at = iif((SELECT count(*) FROM baton_signals WHERE run = n) > ?, 0, ?) WHERE n = ? AND epoch = ?`,
      ...[status, JSON.stringify(questions), error === undefined ? null : JSON.stringify(error), ended ? at : null],
      ...[release ? null : owners.id, owners.self.boot, tokens, cost, signalsRead, deadline ?? null, n, epoch],
    );
  }

  /** Only a new run shuts out an older Baton. Until then, both can use the database. */
  private raiseFormat(): void {
    const sql =
      "UPDATE baton_meta SET value = ?1 WHERE name = 'format' AND CAST(value AS INTEGER) < CAST(?1 AS INTEGER)";
    if (this.database.run(sql, String(FORMAT_VERSION))) this.database.run(FENCE);
  }

  /** Runs that share a definition store it once. */
  private storeDefinition(workflow: Workflow): string {
    const known = hashes.get(workflow);
    if (known && this.database.value('SELECT 1 FROM baton_definitions WHERE hash = ?', known)) return known;
    const body = JSON.stringify(workflow);
    const hash = createHash('sha256').update(body).digest('base64url').slice(0, 22);
    this.database.run('INSERT OR IGNORE INTO baton_definitions VALUES (?, ?)', hash, body);
    hashes.set(workflow, hash);
    return hash;
  }
}
