import { existsSync, utimesSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Database } from '../../src/store/database.ts';
import { History } from '../../src/store/history.ts';
import { baton } from '../support/cli.ts';
import { age, sql } from '../support/sql.ts';
import { sh } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';

const gate = { id: 'gate', type: 'suspend' };
const ids = (ws) => sql(ws, 'SELECT id FROM baton_runs ORDER BY n').map(({ id }) => id);
const count = (ws, what) => sql(ws, `SELECT count(*) AS n FROM ${what}`)[0].n;
const hasLogs = (ws, { runId }) => ws.exists(`.opencode/data/runs/${runId}`);
const patiently = { timeout: 20_000 };

/** Copies the first run's row. */
const copyRow = (ws, copies) =>
  sql(
    ws,
    `WITH RECURSIVE k(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM k WHERE i < ${copies})
     INSERT INTO baton_runs (id, workflow_id, status, source, started_at, ended_at, definition, origin, boot)
     SELECT printf('%036d', i), 'w' || (i % 7), iif(i % 10, 'completed', 'failed'), source, started_at, ended_at, definition, origin, boot
     FROM k, (SELECT * FROM baton_runs WHERE n = 1)`,
  ) &&
  sql(
    ws,
    `INSERT OR IGNORE INTO baton_batches SELECT n << 32, started_at, '{"inputs":{}}' FROM baton_runs WHERE n > 1`,
  );

test('an old run goes with all that is its own, and recent and waiting runs stay whole', async () => {
  const ws = workspace();
  const app = await ws.app();
  const old = await ws.run([sh('a', 'echo old'), gate]);
  await app.resume(old.runId);
  await app.settled(old.runId);
  const [twin, recent] = [await ws.run([sh('a', 'echo hi')]), await ws.run([sh('a', 'echo hi')])];
  const waiting = await ws.run([sh('a', 'echo waits'), gate]);
  for (const run of [old, twin, waiting]) age(ws, run, 31);
  age(ws, recent, 29);
  expect([count(ws, 'baton_signals'), count(ws, 'baton_definitions')]).toEqual([1, 3]);

  const later = await ws.open({ recover: true });
  await expect.poll(() => ids(ws), patiently).toEqual([recent.runId, waiting.runId]);
  expect([old, twin, recent, waiting].map((run) => hasLogs(ws, run))).toEqual([false, false, true, true]);
  expect([count(ws, 'baton_signals'), count(ws, 'baton_definitions')]).toEqual([0, 2]);
  expect(count(ws, 'baton_batches WHERE id >> 32 NOT IN (SELECT n FROM baton_runs)')).toBe(0);
  expect((await later.report(recent.runId)).result.stdout).toBe('hi');
  await later.resume(waiting.runId);
  expect((await later.settled(waiting.runId)).status).toBe('completed');
});

test.each([
  [{ recover: true, env: { WORKFLOW_MAX_RUN_AGE: '2' } }, 40, 0],
  [{ recover: true, env: { WORKFLOW_MAX_RUN_AGE: '2' } }, 3, 0],
  [{ recover: true, env: { WORKFLOW_MAX_RUN_AGE: '50' } }, 40, 1],
  [{ recover: true, env: { WORKFLOW_MAX_RUN_AGE: '0' } }, 40, 1],
  [{ recover: true, trusted: false }, 40, 1],
  [{}, 40, 1],
])('opened with %j, of one run %d days old, %d are left', async (options, days, left) => {
  const ws = workspace();
  age(ws, await ws.run([sh('a', 'true')]), days);
  await (await ws.open(options)).close();
  expect(ids(ws)).toHaveLength(left);
});

test('`baton run` purges, and `baton runs` does not', async () => {
  const ws = workspace();
  age(ws, await ws.run([sh('a', 'true')]), 31);
  expect((await baton(ws, ['runs', '--json'])).json).toHaveLength(1);
  const { json } = await baton(ws, ['run', 'test', '--json']);
  expect(ids(ws)).toEqual([json.runId]);
});

test('a process that stays up purges again the next day, however many runs there are', async () => {
  const ws = workspace();
  const [first, second] = [await ws.run([sh('a', 'true')]), await ws.run([sh('a', 'true')])];
  age(ws, first, 29.5);
  age(ws, second, 31);
  copyRow(ws, 500);
  vi.useFakeTimers({ toFake: ['Date', 'setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  await ws.open({ recover: true });
  await expect.poll(() => ids(ws).length, patiently).toBe(501);
  vi.advanceTimersByTime(25 * 3_600_000);
  await expect.poll(() => ids(ws), patiently).toEqual([]);
});

test('an id in the database cannot name a folder to delete', async () => {
  const ws = workspace({ 'src/mine.txt': 'mine' });
  age(ws, await ws.run([sh('a', 'echo hi')]), 31);
  sql(ws, "UPDATE baton_runs SET id = '../../../src'");
  await (await ws.open({ recover: true })).close();
  expect([ids(ws), ws.read('src/mine.txt')]).toEqual([[], 'mine']);
});

test('`delete` removes an ended run, and refuses one that waits', async () => {
  const ws = workspace();
  const [ended, waiting] = [await ws.run([sh('a', 'echo hi')]), await ws.run([gate])];
  expect(await baton(ws, ['delete', waiting.runId, '--json'])).toMatchObject({ code: 2, json: { code: 'run-active' } });
  expect((await baton(ws, ['delete', ended.runId.slice(0, 8)])).code).toBe(0);
  expect([ids(ws), hasLogs(ws, ended)]).toEqual([[waiting.runId], false]);
});

test('among 100,000 runs, every page is a walk along an index', async () => {
  const ws = workspace();
  await ws.run([sh('a', 'true')]);
  copyRow(ws, 100_000);
  const database = new Database({ file: ws.path('.opencode/data/workflows.db'), dataDir: ws.path('.opencode/data') });
  onTestFinished(() => database.close());
  const history = new History(database);
  const asked = vi.spyOn(database, 'all');
  const before = '50000'.padStart(36, '0');
  const page = (query) => history.list({ before, limit: 3, ...query }).map(({ id }) => Number(id));

  expect(page({})).toEqual([49_999, 49_998, 49_997]);
  expect(page({ workflowId: 'w0' })).toEqual([49_994, 49_987, 49_980]);
  expect(page({ statuses: ['failed', 'failed', 'running'] })).toEqual([49_990, 49_980, 49_970]);
  expect(page({ statuses: ['completed'], workflowId: 'w0' })).toEqual([49_994, 49_987, 49_973]);
  expect(page({ statuses: ['failed'], workflowId: 'w0' })).toEqual([49_980, 49_910, 49_840]);
  expect(history.endedBefore(Date.now(), history.row(before), 1)[0].id).toMatch(/050001$/);
  for (const [text, ...values] of asked.mock.calls) {
    const plan = sql(ws, `EXPLAIN QUERY PLAN ${text}`, ...values).map(({ detail }) => detail);
    const way = /workflow_id =|status =|ended_at/.test(text) ? /^SEARCH baton_runs USING INDEX/ : /^SEARCH/;
    expect(plan, text).toEqual([expect.stringMatching(way)]);
  }
}, 120_000);

test.each([
  ['0', 1],
  ['50', 1],
  ['35', 0],
])('of a run 40 days old that was started to last %s days, a process on the default leaves %d', async (days, left) => {
  const ws = workspace({}, { WORKFLOW_MAX_RUN_AGE: days });
  age(ws, await ws.run([sh('a', 'true')]), 40);
  await (await ws.open({ recover: true, env: { WORKFLOW_MAX_RUN_AGE: '' } })).close();
  expect(ids(ws)).toHaveLength(left);
});

test("an agent's script goes once it is old and has no run left", async () => {
  const app = await workspace().app();
  const keep = (name) => app.keepScript(`export const meta = { name: '${name}' };`);
  const files = [await keep('ran'), await keep('deleted'), await keep('refused')];
  const runs = [];
  for (const workflow of files.slice(0, 2))
    runs.push(await app.settled(await app.start({ workflow, source: 'agent' })));
  await app.deleteRun(runs[1].runId);
  for (const file of files) utimesSync(file, 0, 0);
  files.push(await keep('asked'), await keep('new'));
  expect(files.map(existsSync)).toEqual([true, false, false, true, true]);
});

test('a run that is deleted while another process reads it is unknown there, and no fault', async () => {
  const ws = workspace();
  const { runId } = await ws.run([sh('a', 'true')]);
  const database = new Database({ file: ws.path('.opencode/data/workflows.db'), dataDir: ws.path('.opencode/data') });
  onTestFinished(() => database.close());
  const history = new History(database);
  const row = history.row(runId);
  await (await ws.app()).deleteRun(runId);
  expect(() => history.record(row)).toThrow(`There is no run "${runId}"`);
});
