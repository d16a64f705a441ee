import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { History } from '../../src/store/history.ts';
import { sh, untilFile } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';

test('WORKFLOW_DB_PATH moves the database and the logs', async () => {
  const ws = workspace({}, { WORKFLOW_DB_PATH: 'var/runs.db' });
  const { runId } = await ws.run([sh('a', 'echo hi')]);
  expect(['var/runs.db', `var/runs.db.data/runs/${runId}`, '.opencode/data'].map(ws.exists)).toEqual([
    true,
    true,
    false,
  ]);
});

test('WORKFLOW_TIMEOUT bounds a run, unless the workflow has a timeout of its own', async () => {
  const ws = workspace({}, { WORKFLOW_TIMEOUT: '50' });
  expect(await ws.run([sh('a', untilFile('never'))])).toMatchObject({
    status: 'failed',
    error: expect.stringContaining('50 ms'),
  });
  expect((await ws.run({ timeout: 60_000, steps: [sh('a', 'sleep 0.2')] })).status).toBe('completed');
});

test.each([
  ['1', true],
  ['2', false],
])('with WORKFLOW_MAX_COMPLETED_RUNS=%s, the older of two runs is read again: %s', async (most, readAgain) => {
  const ws = workspace({}, { WORKFLOW_MAX_COMPLETED_RUNS: most });
  const first = await ws.run([sh('a', 'echo 1')]);
  await ws.run([sh('a', 'echo 2')]);
  const reads = vi.spyOn(History.prototype, 'batches');
  onTestFinished(() => reads.mockRestore());
  expect(await (await ws.app()).report(first.runId)).toEqual(first);
  expect(reads.mock.calls.some(([, seq]) => seq === 0)).toBe(readAgain);
});

test('BATON_SHELL runs the commands', async () => {
  const ws = workspace({ 'my-shell': '#!/bin/sh\nVIA=mine exec /bin/sh "$@"\n' });
  chmodSync(ws.path('my-shell'), 0o755);
  ws.env.BATON_SHELL = ws.path('my-shell');
  expect((await ws.run([sh('a', 'echo $VIA')])).result.stdout).toBe('mine');
});

test('BATON_OPENCODE names the program for agent steps', async () => {
  const ws = workspace({}, { BATON_OPENCODE: './absent' });
  await expect(ws.run([{ id: 'a', type: 'agent', prompt: 'Hi' }])).rejects.toThrow('not found at "./absent"');
});

test('BATON_HOME holds the key', async () => {
  const ws = workspace();
  await ws.run([sh('a', 'true')]);
  expect(existsSync(join(ws.env.BATON_HOME, 'key'))).toBe(true);
});

test('a given setting wins over the environment, and a bad number is refused', async () => {
  const ws = workspace({}, { WORKFLOW_DB_PATH: 'env.db' });
  ws.define('w', [sh('a', 'true')]);
  const app = await ws.open({ settings: { dbPath: 'given.db' } });
  await app.settled(await app.start({ workflow: 'w', source: 'test' }));
  expect(['given.db', 'env.db'].map(ws.exists)).toEqual([true, false]);
  await expect(ws.open({ env: { WORKFLOW_MAX_RUN_AGE: '30d' } })).rejects.toThrow('WORKFLOW_MAX_RUN_AGE is "30d"');
});
