import { LRUCache } from 'lru-cache';
import { BatonError } from '../model/errors.ts';
import { runTitleOf } from '../model/history/title.ts';
import { parseJson, type JsonObject } from '../model/json.ts';
import type { RunEvent, RunStatus } from '../model/run/events.ts';
import type { OpenQuestion } from '../model/run/fold-run.ts';
import type { RunAbout, RunQuery, RunRecord, RunSummary } from '../model/run/summary.ts';
import type { Widths } from '../model/steps/script-turn.ts';
import type { Workflow } from '../model/workflow/workflow.ts';
import type { Preparation } from '../model/workflow/worktree.ts';
import type { Database } from './database.ts';

/** An event as it is stored: masked for anyone to read, with the true one encrypted beside it where replay needs that. */
export type StoredEvent = RunEvent & { sealed?: string };

export interface RunRow {
  n: number;
  id: string;
  workflow_id: string;
  status: RunStatus;
  source: string;
  started_at: number;
  ended_at: number | null;
  error: string | null;
  questions: string;
  definition: string;
  origin: string;
  owner: string | null;
  epoch: number;
  boot: string;
  wake_at: number | null;
  tokens: number;
  cost: number;
  /** The queue of a triggered run. */
  lane: string | null;
  about: string;
}

/** What a run was started with. `sealed` holds the true inputs, `env` and presets. */
export interface StoredStart {
  file?: string;
  inputs: JsonObject;
  sealed?: string;
  /** `WORKFLOW_TIMEOUT`, for a workflow that sets no timeout itself. */
  timeout?: number;
  /** `WORKFLOW_MAX_RUN_AGE`, where that was set. */
  keepDays?: number;
  disposable?: boolean;
  baseline?: { inheritFrom?: string };
  checkpoints?: boolean;
  goesOn?: { workOf: string; rerunOf: string; isTrial?: true };
  preparation?: Preparation;
  widths?: Widths;
  revision?: number;
  /** The id of the variables that its commands see. */
  environment?: string;
}

export interface StoredBatch {
  seq: number;
  at: number;
  events: StoredEvent[];
  bytes: number;
}

export function summaryOf(row: RunRow): RunSummary {
  const { title, ...about } = JSON.parse(row.about) as RunAbout;
  return {
    ...about,
    ...(title && { title }),
    runId: row.id,
    workflowId: row.workflow_id,
    status: row.status,
    source: row.source,
    startedAt: row.started_at,
    endedAt: row.ended_at ?? undefined,
    error: row.error === null ? undefined : (parseJson(row.error) as string),
    tokens: row.tokens,
    cost: row.cost,
    questions: JSON.parse(row.questions) as OpenQuestion[],
  };
}

export function isRunId(text: string): boolean {
  return /^[\da-f-]{36}$/.test(text);
}

/** Reads runs from the database, whoever owns them. */
export class History {
  private readonly database: Database;
  private readonly definitions = new LRUCache<string, Workflow>({ max: 50 });

  constructor(database: Database) {
    this.database = database;
  }

  /** By id, or by a start of it that is unique. */
  row(runId: string): RunRow {
    const [row, other] = this.startingWith(runId);
    if (!row) throw new BatonError('unknown-run', `There is no run "${runId}". "baton runs" lists them.`);
    if (other) throw new BatonError('unknown-run', `Several runs start with "${runId}". Give more of the id.`);
    return row;
  }

  /** Undefined where `row` would throw. */
  find(runId: string): RunRow | undefined {
    const [row, other] = this.startingWith(runId);
    return other ? undefined : row;
  }

  private startingWith(runId: string): RunRow[] {
    const id = runId.trim().toLowerCase();
    const exact = isRunId(id) && this.database.one<RunRow>('SELECT * FROM baton_runs WHERE id = ?', id);
    if (exact) return [exact];
    return id
      ? this.database.all<RunRow>('SELECT * FROM baton_runs WHERE id >= ? AND id < ? LIMIT 2', id, `${id}~`)
      : [];
  }

  fullId(runId: string): string {
    return isRunId(runId) ? runId : this.row(runId).id;
  }

  list(query: Omit<RunQuery, 'search'>): RunRow[] {
    return this.listBefore(query.before === undefined ? Number.MAX_SAFE_INTEGER : this.row(query.before).n, query);
  }

  /** The runs with a lower number than `last`. */
  listBefore(last: number, { workflowId, statuses, limit = 50 }: Omit<RunQuery, 'search' | 'before'>): RunRow[] {
    // One query for each status, since each then reads its index in order and stops at the limit.
    const pages = [...new Set(statuses ?? [undefined])].flatMap((status) => {
      const filters = Object.entries({ status, workflow_id: workflowId }).filter(
        (entry): entry is [string, string] => entry[1] !== undefined,
      );
      const where = filters.map(([column]) => ` AND ${column} = ?`).join('');
      const index = status && status !== 'completed' && !workflowId ? 'INDEXED BY baton_runs_by_status' : '';
      const sql = `SELECT * FROM baton_runs ${index} WHERE n < CAST(? AS INTEGER)${where} ORDER BY n DESC LIMIT ?`;
      return this.database.all<RunRow>(sql, last, ...filters.map(([, value]) => value), limit);
    });
    return pages.sort((one, other) => other.n - one.n).slice(0, limit);
  }

  /** A queue's unfinished runs with this status, oldest first. */
  inQueue(queue: string, status: RunStatus, limit = -1): RunRow[] {
    const sql = 'SELECT * FROM baton_runs WHERE lane = ? AND status = ? AND ended_at IS NULL ORDER BY n LIMIT ?';
    return this.database.all<RunRow>(sql, queue, status, limit);
  }

  /** The oldest run of a queue that has begun, and that one which is to run `alone` must wait for too if it waits for a person. */
  holderOf(queue: string, alone: boolean): RunRow | undefined {
    const sql =
      "SELECT * FROM baton_runs WHERE lane = ? AND status IN ('running', ?) AND ended_at IS NULL ORDER BY n LIMIT 1";
    return this.database.all<RunRow>(sql, queue, alone ? 'suspended' : 'running')[0];
  }

  /** The pending run to start next, unless the queue is held. It is read first, so one that another process starts meanwhile holds it. */
  nextInQueue(queue: string): RunRow | undefined {
    const [next] = this.inQueue(queue, 'pending', 1);
    return next && !this.holderOf(queue, summaryOf(next).queued !== undefined) ? next : undefined;
  }

  /** The runs that ended before a time, in the order that they ended, from `after` on. */
  endedBefore(time: number, after: RunRow | undefined, limit: number): RunRow[] {
    const sql = 'SELECT * FROM baton_runs WHERE ended_at < ? AND (ended_at, n) > (?, ?) ORDER BY ended_at, n LIMIT ?';
    return this.database.all<RunRow>(sql, time, after?.ended_at ?? 0, after?.n ?? 0, limit);
  }

  /** It reads every run's start. */
  filesStartedFrom(): string[] {
    const sql = "SELECT DISTINCT body ->> 'file' AS file FROM baton_runs CROSS JOIN baton_batches b ON b.id = n << 32";
    return this.database.all<{ file: string | null }>(sql).flatMap(({ file }) => file ?? []);
  }

  /** Another process may have deleted the run since its row was read. */
  private partOf(row: RunRow, sql: string, key: string | number): string {
    const body = this.database.value<string>(sql, key);
    if (body === undefined) this.row(row.id);
    return body!;
  }

  start(row: RunRow): StoredStart {
    const body = this.partOf(row, 'SELECT body FROM baton_batches WHERE id = ? << 32', row.n);
    return JSON.parse(this.database.relocate(body)) as StoredStart;
  }

  /** Masked. */
  inputs({ n }: RunRow): JsonObject {
    const sql = "SELECT body -> 'inputs' FROM baton_batches WHERE id = ? << 32 AND json_valid(body)";
    return JSON.parse(this.database.relocate(this.database.value<string>(sql, n) ?? '{}')) as JsonObject;
  }

  /** As `summaryOf`, but a run that an earlier Baton stored gets a title too. */
  summary(row: RunRow): RunSummary {
    const run = summaryOf(row);
    if (row.about.includes('"title":')) return run;
    const inputs = this.inputs(row);
    const title = Object.keys(inputs).length > 0 && runTitleOf(this.workflow(row), inputs, run.source);
    return title ? { ...run, title } : run;
  }

  lastWrittenAt({ n }: RunRow): number {
    const sql = 'SELECT at FROM baton_batches WHERE id < (? + 1) << 32 ORDER BY id DESC LIMIT 1';
    return this.database.value<number>(sql, n)!;
  }

  workflow(row: RunRow): Workflow {
    const hash = row.definition;
    let workflow = this.definitions.get(hash);
    if (workflow) return workflow;
    workflow = JSON.parse(this.partOf(row, 'SELECT body FROM baton_definitions WHERE hash = ?', hash)) as Workflow;
    this.definitions.set(hash, workflow);
    return workflow;
  }

  record(row: RunRow): RunRecord {
    const { file, inputs } = this.start(row);
    return { ...this.summary(row), file, inputs, workflow: this.workflow(row) };
  }

  /** The batches after `seq`; all of them unless a number is given. */
  batches({ n }: RunRow, seq: number, most = -1): StoredBatch[] {
    const range = 'FROM baton_batches WHERE id > (?1 << 32 | ?2) AND id < (?1 + 1) << 32 ORDER BY id LIMIT ?3';
    const rows = this.database.all<{ seq: number; at: number; body: string }>(
      `SELECT id & 4294967295 AS seq, at, body ${range}`,
      n,
      seq,
      most,
    );
    return rows.map(({ body, ...row }) => ({
      ...row,
      events: JSON.parse(this.database.relocate(body)) as StoredEvent[],
      bytes: body.length,
    }));
  }
}
