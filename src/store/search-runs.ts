import { setImmediate as nextTurn } from 'node:timers/promises';
import { dayOf } from '../model/history/days.ts';
import { matches, parseSearch, searchableOf, type Search } from '../model/history/search.ts';
import { hasEnded, runStatuses } from '../model/run/events.ts';
import type { RunQuery } from '../model/run/summary.ts';
import type { Database } from './database.ts';
import type { History, RunRow } from './history.ts';
import type { Ledger } from './ledger.ts';
import { tokenQueryOf } from './search-tokens.ts';

const [SMALLEST_PAGE, LARGEST_PAGE] = [50, 200];

const BY_TOKENS = `SELECT r.* FROM baton_search s CROSS JOIN baton_runs r ON r.n = s.rowid
  WHERE s.rowid >= CAST(?1 AS INTEGER) AND s.rowid < CAST(?2 AS INTEGER) AND baton_search MATCH ?4 ORDER BY s.rowid DESC LIMIT ?3`;
const BY_NUMBER =
  'SELECT * FROM baton_runs WHERE n >= CAST(?1 AS INTEGER) AND n < CAST(?2 AS INTEGER) ORDER BY n DESC LIMIT ?3';

interface Parts {
  database: Database;
  history: History;
  ledger: Ledger;
}

/** The numbers between which all ended runs of the search's days lie. */
function boundsOf(database: Database, { from, to }: Search): { first: number; last: number } {
  if (!(from ?? to)) return { first: 0, last: Number.MAX_SAFE_INTEGER };
  const sql =
    'SELECT ifnull(min(first), 1) AS first, ifnull(max(last), 0) AS last FROM baton_days WHERE day BETWEEN ? AND ?';
  return database.one(sql, from ?? '', to ?? '~')!;
}

/** The newest runs that match `query.search`. Ended runs are found by the index, and the others are each read. */
export async function searchRuns({ database, history, ledger }: Parts, query: RunQuery): Promise<RunRow[]> {
  const { workflowId, statuses = [...runStatuses], before, limit = 50 } = query;
  const search = parseSearch(query.search ?? '', dayOf(Date.now()));
  const end = before === undefined ? Number.MAX_SAFE_INTEGER : history.row(before).n;
  const size = Math.min(Math.max(limit, SMALLEST_PAGE), LARGEST_PAGE);
  const isMatch = (row: RunRow): boolean =>
    statuses.includes(row.status) &&
    row.workflow_id === (workflowId ?? row.workflow_id) &&
    matches(search, searchableOf(history.summary(row), history.inputs(row)));

  async function scan(pageBefore: (n: number) => RunRow[]): Promise<RunRow[]> {
    const found: RunRow[] = [];
    for (let page = pageBefore(end); ; page = pageBefore(page.at(-1)!.n)) {
      for (const row of page) if (found.length < limit && isMatch(row)) found.push(row);
      if (found.length === limit || page.length < size) return found;
      await nextTurn();
    }
  }

  // In this order, so that a run which ends meanwhile is found twice and not never.
  const unfinished = { workflowId, statuses: statuses.filter((status) => !hasEnded(status)), limit: size };
  const found = await scan((n) => history.listBefore(n, unfinished));
  if (statuses.some(hasEnded) && (await ledger.catchUp())) {
    const { first, last } = boundsOf(database, search);
    const tokens = tokenQueryOf(search, query);
    const [sql, ...more] = tokens ? [BY_TOKENS, tokens] : [BY_NUMBER];
    found.push(...(await scan((n) => database.all<RunRow>(sql, first, Math.min(n, last + 1), size, ...more))));
  }
  const distinct = new Map(found.map((row) => [row.n, row]));
  return [...distinct.values()].sort((one, other) => other.n - one.n).slice(0, limit);
}
