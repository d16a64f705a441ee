import { setImmediate as nextTurn } from 'node:timers/promises';
import { BatonError, codeOf } from '../model/errors.ts';
import { isInRange } from '../model/history/days.ts';
import { searchableOf } from '../model/history/search.ts';
import { talliesOf } from '../model/history/tally-run.ts';
import { costReportOf, sumsBy, type CostQuery, type CostReport, type Tally } from '../model/history/totals.ts';
import type { Database } from './database.ts';
import type { History, RunRow } from './history.ts';
import { hasLedger, LEDGER } from './ledger-schema.ts';
import { tokensOf } from './search-tokens.ts';

/** A page ends at either, so that neither the thread nor the write lock is held for long. */
const [RUNS_A_PAGE, PAGE_MS] = [250, 40];

const BACKLOG = `SELECT r.*, counted FROM baton_backlog CROSS JOIN baton_runs r USING (n) WHERE ended_at IS NOT NULL`;

const ADD_TALLY = `INSERT INTO baton_totals VALUES (?, ?, ?, ?, (SELECT value FROM baton_meta WHERE name = 'ledger'), ?, ?, ?, ?, ?)
  ON CONFLICT DO UPDATE SET cost = round(cost + excluded.cost, 9), tokens = tokens + excluded.tokens,
    time_ms = time_ms + excluded.time_ms, runs = runs + excluded.runs, failures = failures + excluded.failures`;

const ADD_TO_DAY = `INSERT INTO baton_days VALUES (?1, ?2, ?2)
  ON CONFLICT DO UPDATE SET first = min(first, excluded.first), last = max(last, excluded.last)`;

const SUMS =
  'sum(cost) AS cost, sum(tokens) AS tokens, sum(time_ms) AS timeMs, sum(runs) AS runs, sum(failures) AS failures';
const IN_QUERY = 'day BETWEEN ?1 AND ?2 AND workflow_id = ifnull(?3, workflow_id)';

/** One statement, so that it sees one state of the database. Steps are not shown by day, which spares most rows. */
const TOTALS = `SELECT iif(step = '', day, '') AS day, workflow_id AS workflowId, step, model, ${SUMS}
  FROM baton_totals WHERE ${IN_QUERY} GROUP BY 1, 2, 3, 4`;

type BacklogRow = RunRow & { counted: number };

interface Entry {
  row: RunRow;
  tallies: Tally[];
  indexed?: { day: string; tokens: string };
}

/**
 * Enters ended runs in the totals and in the search index: see `LEDGER`. By then a run's secrets are all known and masked.
 * Any process may do it, and the one that strikes a run from the backlog counts it.
 */
export class Ledger {
  private readonly database: Database;
  private readonly history: History;

  constructor(database: Database, history: History) {
    [this.database, this.history] = [database, history];
  }

  /** Enters every run that has ended. False where there is no history at all. */
  async catchUp(isStopped?: () => boolean): Promise<boolean> {
    if (!(await this.open())) return false;
    for (let rows; (rows = this.database.all<BacklogRow>(`${BACKLOG} LIMIT ${RUNS_A_PAGE}`)).length > 0;) {
      const [entries, began] = [[] as Entry[], performance.now()];
      for (const row of rows) if (performance.now() - began < PAGE_MS || !entries[0]) entries.push(this.entryOf(row));
      await this.enter(entries);
      await nextTurn();
      if (isStopped?.()) break;
    }
    return true;
  }

  /** Call it before runs are deleted. */
  async count(rows: readonly RunRow[]): Promise<void> {
    if (!(await this.open())) return;
    const due = rows.flatMap(({ id }) => this.database.one<BacklogRow>(`${BACKLOG} AND id = ?`, id) ?? []);
    if (due.length > 0) await this.enter(due.map((row) => this.entryOf(row)));
  }

  /** Unfinished runs are read from their journals, if they have spent anything. */
  async report({ from, to, workflowId }: CostQuery): Promise<CostReport> {
    const { database } = this;
    if (!(await this.catchUp())) return costReportOf([], { from, to });
    const sql = `SELECT * FROM baton_runs INDEXED BY baton_runs_by_status
                 WHERE status IN ('running', 'suspended') AND (tokens > 0 OR cost > 0) AND workflow_id = ifnull(?, workflow_id)`;
    // In this order, so that a run which ends meanwhile is not counted twice.
    const stored = database.all<Tally>(TOTALS, from ?? '', to ?? '~', workflowId ?? null);
    const live = database.all<RunRow>(sql, workflowId ?? null).flatMap((row) => this.talliesOf(row));
    return costReportOf([...stored, ...live.filter(({ day }) => isInRange(day, { from, to }))], { from, to });
  }

  private async open(): Promise<boolean> {
    const { database } = this;
    if (hasLedger(database)) return true;
    if (database.value('SELECT n FROM baton_runs LIMIT 1') === undefined) return false;
    await database.writeWithRetry(() => database.exec(LEDGER));
    return true;
  }

  private talliesOf(row: RunRow): Tally[] {
    return talliesOf(this.history.workflow(row), row.started_at, this.history.batches(row, 0));
  }

  private entryOf(row: BacklogRow): Entry {
    try {
      const run = this.history.summary(row);
      const searchable = searchableOf(run, this.history.inputs(row));
      const indexed = { day: searchable.day, tokens: tokensOf(run, searchable) };
      return { row, tallies: row.counted ? [] : this.talliesOf(row), indexed };
    } catch (error) {
      // One damaged run must not keep the others from being counted, or itself from being deleted.
      if (error instanceof BatonError || codeOf(error)) throw error;
      return { row, tallies: [] };
    }
  }

  private enter(entries: Entry[]): Promise<void> {
    const { database } = this;
    const strike = 'DELETE FROM baton_backlog WHERE n = ? AND n IN (SELECT n FROM baton_runs WHERE id = ?)';
    return database.writeWithRetry(() => {
      const ours = entries.filter(({ row }) => database.run(strike, row.n, row.id));
      for (const { row, indexed } of ours) {
        if (!indexed) continue;
        database.run(
          'INSERT OR REPLACE INTO baton_search (rowid, tokens) VALUES (CAST(? AS INTEGER), ?)',
          row.n,
          indexed.tokens,
        );
        database.run(ADD_TO_DAY, indexed.day, row.n);
      }
      const tallies = ours.flatMap((entry) => entry.tallies);
      for (const sum of sumsBy(tallies, 'day', 'workflowId', 'step', 'model')) {
        const { day, workflowId, step, model, cost, tokens, timeMs, runs, failures } = sum;
        database.run(ADD_TALLY, day, workflowId, step, model, cost, tokens, timeMs, runs, failures);
      }
    });
  }
}
