import { cpSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import Libsql from 'libsql';
import { expect, test } from 'vitest';
import { FORMAT_VERSION } from '../../src/store/schema.ts';
import { baton } from '../support/cli.ts';
import { sql as query } from '../support/sql.ts';
import { sh } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';
import { DB, gate, held, isRunning, lines, lock, sql } from './scene.ts';

const recorded = fileURLToPath(new URL('recorded', import.meta.url));
const hello = [sh('hello', 'echo hello >> ran')];

test('a write lock that another process holds past the timeout loses no write', async () => {
  const ws = workspace();
  const first = await ws.start([held('work'), sh('next', 'echo next >> ran', { after: ['work'] })]);
  await expect.poll(() => lines(ws, 'pids')).toHaveLength(1);
  const unlock = await lock(ws);
  ws.write('go', '');
  ws.define('second', [sh('other', 'true')]);
  const second = (await ws.app()).start({ workflow: 'second', source: 'test' });
  await expect.poll(() => isRunning(lines(ws, 'pids')[0])).toBe(false);
  await new Promise((resolve) => setTimeout(resolve, 1500));
  expect(lines(ws), 'nothing runs before it is recorded').toEqual([]);
  await unlock();
  for (const runId of [first, await second]) {
    await (await ws.app()).settled(runId);
    expect((await baton(ws, ['status', runId, '--json'])).json.status).toBe('completed');
  }
  expect(lines(ws)).toEqual(['next']);
});

test('several processes can create the database and the key at once', async () => {
  const ws = workspace();
  ws.define('w', hello);
  const ends = await Promise.all(Array.from({ length: 6 }, () => baton(ws, ['run', 'w'])));
  expect(ends.filter(({ code }) => code !== 0)).toEqual([]);
  expect((await (await ws.app()).runs()).map(({ status }) => status)).toEqual(Array(6).fill('completed'));
});

test('a newer format is refused', async () => {
  const ws = workspace();
  await ws.run(hello);
  sql(ws, `UPDATE baton_meta SET value = '${FORMAT_VERSION + 1}' WHERE name = 'format'`);
  const app = await ws.open();
  await expect(app.runs()).rejects.toThrow(/newer Baton.*Update Baton/);
  await expect(app.start({ workflow: 'test', source: 'test' })).rejects.toThrow('newer Baton');
});

test.each([
  ['text', () => Buffer.from('not a database\n'.repeat(100))],
  ['cut to one byte', (whole) => whole.subarray(0, 1)],
  ['cut within a page', (whole) => whole.subarray(0, 2000)],
  ['cut in half', (whole) => whole.subarray(0, whole.length / 2)],
  ['overwritten after its first page', (whole) => whole.fill(7, 4096)],
])('a file that is %s is refused, and left as it is', async (_how, damage) => {
  const bytes = damage(readFileSync(`${recorded}/1/workflows.db`));
  const ws = workspace({ [DB]: bytes });
  await expect(ws.start(hello)).rejects.toThrow(/is damaged: .*workflows\.db\. .*move it aside/);
  await expect((await ws.app()).runs()).rejects.toThrow('is damaged');
  await (await ws.app()).close();
  expect(readFileSync(ws.path(DB)).equals(bytes)).toBe(true);
});

test("another tool's tables in the file are left alone", async () => {
  const ws = workspace({ [DB]: '' });
  sql(ws, "CREATE TABLE workflow_runs (id TEXT); INSERT INTO workflow_runs VALUES ('old'); PRAGMA user_version = 7");
  expect((await ws.run(hello)).status).toBe('completed');
  const rows = new Libsql(ws.path(DB)).prepare('SELECT * FROM workflow_runs, pragma_user_version').all();
  expect(rows).toEqual([{ id: 'old', user_version: 7 }]);
});

test('a waiting run goes on from a database file of format 1, under a key that was set', async () => {
  const ws = workspace({}, { WORKFLOW_ENCRYPTION_KEY: 'the key of the recorded databases' });
  cpSync(`${recorded}/1/workflows.db`, ws.path(DB));
  const app = await ws.app();
  const [{ runId }] = await app.runs();
  await app.resume(runId, { data: { note: 'fine' } });
  expect(await app.settled(runId)).toMatchObject({ status: 'completed', result: { stdout: '*** got b fine' } });
  expect(lines(ws)).toEqual(['recorded-secret got b fine']);
});

test('format 1 lasts until a new run, which an older Baton that is still running cannot take up', async () => {
  const ws = workspace();
  cpSync(`${recorded}/1/workflows.db`, ws.path(DB));
  const format = () => query(ws, "SELECT value FROM baton_meta WHERE name = 'format'")[0].value;
  const [older] = await (await ws.app()).runs();
  expect(format()).toBe('1');
  const newer = await ws.run([gate('gate')]);
  expect(format()).toBe(String(FORMAT_VERSION));
  query(ws, "INSERT INTO baton_hosts VALUES ('older', '{}', 0)");
  const claim = ({ runId }) =>
    query(ws, "UPDATE baton_runs SET owner = 'older', epoch = epoch + 1 WHERE id = ?", runId);
  expect(claim(older).changes).toBe(1);
  expect(() => claim(newer)).toThrow('A newer Baton started this run');
});
