import { cpSync } from 'node:fs';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { addDays, dayOf } from '../../src/model/history/days.ts';
import { gate } from '../recovery/scene.ts';
import { baton } from '../support/cli.ts';
import { commitAll } from '../support/git.ts';
import { call, never } from '../support/model.ts';
import { offlineOpenCode, VERSIONS } from '../support/opencode.ts';
import { backdate, sql } from '../support/sql.ts';
import { sh } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';

vi.setConfig({ testTimeout: 180_000 });

const HOUR = 3_600_000;
const today = dayOf(Date.now());
const countsOf = ({ steps }) => Object.fromEntries(steps.map(({ step, runs, failures }) => [step, [runs, failures]]));

test('with no history, nothing is counted and nothing is written', async () => {
  const ws = workspace();
  expect((await baton(ws, ['cost'])).stdout).toContain('Nothing was spent, and no run ended');
  expect(ws.exists('.opencode/data')).toBe(false);
});

test('each step counts once, in items, nested workflows, tries and reruns, and a wait for a person is no time', async () => {
  const ws = workspace();
  const app = await ws.app();
  ws.define('inner', [sh('deep', 'test -e fixed', { retry: { attempts: 2 } })]);
  const { runId } = await ws.run([
    { id: 'each', type: 'iterator', items: [1, 2, 3], runStep: { id: 'nap', type: 'wait', durationMs: 20 } },
    sh('never', 'true', { condition: '{{false}}' }),
    gate('gate'),
    { id: 'sub', type: 'workflow', workflow: 'inner' },
  ]);
  sql(ws, 'UPDATE baton_batches SET at = at - ?', 5 * HOUR);
  await app.resume(runId);
  expect((await app.settled(runId)).status).toBe('failed');
  ws.write('fixed', '');
  const rerun = await app.settled(await app.rerun(runId, { source: 'test', inDoubt: 'reuse' }));
  if (rerun.status === 'suspended') await app.cancel(rerun.runId);
  await app.settled(rerun.runId);

  const report = await app.cost();
  expect(countsOf(report)).toMatchObject({ 'each/nap': [3, 0], 'sub/main/deep': [expect.any(Number), 1] });
  expect(Object.keys(countsOf(report)).sort()).toEqual(['each/nap', 'gate', 'sub/main/deep']);
  expect(report.workflows).toMatchObject([{ workflowId: 'test', runs: 2, failures: 1 }]);
  expect(report.steps.find(({ step }) => step === 'each/nap').timeMs).toBeGreaterThanOrEqual(50);
  for (const { timeMs } of [report.total, ...report.steps]) expect(timeMs).toBeLessThan(HOUR);
});

test('totals outlast deletion, the purge and a move, and several processes count each run once', async () => {
  const ws = workspace({ 'a.txt': '' });
  const runs = [];
  for (const command of ['true', 'false', 'true', 'true']) runs.push(await ws.run([sh('a', command)]));
  backdate(ws, runs[0], 50);
  await (await ws.app()).deleteRun(runs[1].runId);
  await (await ws.app()).close();

  const window = await ws.open({ recover: true });
  await expect.poll(() => window.runs()).toHaveLength(2);
  const others = await Promise.all([ws.open(), ws.open()]);
  for (const { total } of await Promise.all([window, ...others].map((app) => app.cost())))
    expect(total).toMatchObject({ runs: 4, failures: 1 });
  await window.settled(await window.start({ workflow: 'test', inputs: { env: 'last' }, source: 'test' }));
  await Promise.all([window, ...others].map((app) => app.close()));

  // Another tool's table keeps the file where it is, so its rows are copied.
  sql(ws, 'CREATE TABLE theirs (id TEXT)');
  // libSQL keeps a closed database open until it is collected, which would hold the move up.
  const copy = workspace({ 'a.txt': '' });
  cpSync(ws.path('.opencode'), copy.path('.opencode'), { recursive: true });
  commitAll(copy);
  const moved = await copy.open();
  expect((await moved.cost()).total).toMatchObject({ runs: 5, failures: 1 });
  expect(await moved.runs({ search: 'completed' })).toHaveLength(3);
  expect(sql(copy, 'SELECT DISTINCT ledger FROM baton_totals')).toHaveLength(2);

  const totalOf = async (...args) => (await baton(copy, ['cost', ...args, '--json'])).json.total.runs;
  const asked = [[], ['--all'], ['--since', addDays(today, -60), '--until', addDays(today, -2)], ['other']];
  expect(await Promise.all(asked.map((args) => totalOf(...args)))).toEqual([4, 5, 1, 0]);
  expect((await baton(copy, ['cost', '--by', 'step'])).stdout).toMatch(
    /4 runs and 1 failure from .*\n\nStep +Cost +Tokens +Time +Runs +Failures\ntest › a +\$0\.00 +0 +.* 4 +1\n$/,
  );
  expect((await baton(copy, ['cost', 'misspelt'])).stderr).toContain('There is no workflow "misspelt"');
  expect(await baton(copy, ['cost', '--since', 'May'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('needs a date'),
  });
});

describe.each(VERSIONS)('OpenCode %i', async (version) => {
  const opencode = await offlineOpenCode(
    { agent: { helper: { mode: 'subagent', model: 'mock/m2', description: 'Helps' } } },
    version,
  );
  const { model } = opencode;
  afterAll(() => opencode.close());
  const TURN = { tokens: 110, cost: 0.00045 };

  test('spending goes to its step and its model, once, also where a reload cut a turn off', async () => {
    const ws = workspace({}, opencode.env);
    model.on('Delegate', call('task', { description: 'Look', prompt: 'child', subagent_type: 'helper' }), 'Done.');
    model.on(
      'Second turn',
      call('bash', { command: 'true', description: 'Try' }),
      { text: 'Half ', until: never },
      'Whole.',
    );
    model.on('First turn', { text: 'Half ', until: never }, 'Whole.');
    const agent = (id, prompt, more = {}) => ({ id, type: 'agent', agent: 'build', prompt, idempotent: true, ...more });
    ws.define('inner', [agent('ask', 'Delegate')]);
    const lost = await ws.app();
    const first = await ws.run([{ id: 'sub', type: 'workflow', workflow: 'inner' }, gate('gate')]);
    const whileWaiting = await lost.cost();
    expect(whileWaiting.total).toMatchObject({ tokens: 330, runs: 0 });
    expect(whileWaiting.models).toMatchObject([
      { model: 'mock/m1', tokens: 220 },
      { model: 'mock/m2', ...TURN },
    ]);
    await lost.resume(first.runId);
    await lost.settled(first.runId);
    await lost.settled(await lost.rerun(first.runId, { source: 'test', inDoubt: 'reuse' }));
    const { total, steps } = await lost.cost();
    expect([total, steps[0]]).toMatchObject([
      { tokens: 330, cost: 0.00135 },
      { step: 'sub/main/ask', tokens: 330, runs: 1 },
    ]);

    const prompt = `First turn ${'word '.repeat(400)}`;
    ws.define('cut', [agent('second', 'Second turn'), agent('first', prompt, { after: [] })]);
    const runId = await lost.start({ workflow: 'cut', source: 'test' });
    for (const key of ['main/second', 'main/first'])
      await expect.poll(async () => (await lost.log(runId, key, 0)).text, { timeout: 100_000 }).toContain('Half');
    await lost.close();
    const app = await ws.open();
    await app.resume(runId);
    const ended = await app.settled(runId);
    const report = await app.cost({ workflowId: 'cut' });
    expect(report.total).toMatchObject({ tokens: ended.tokens, cost: ended.cost, runs: 1 });
    const spentBy = Object.fromEntries(report.steps.map((row) => [row.step, row]));
    expect(spentBy.second).toMatchObject({ tokens: 330, cost: 0.00135 });
    expect(spentBy.first.tokens).toBeGreaterThan(TURN.tokens + 500);
    expect(spentBy.first.cost).toBeGreaterThan(TURN.cost + 500 * 3e-6);
    expect(report.models).toMatchObject([{ model: 'mock/m1' }]);
    expect((await app.log(runId, 'main/first', 0)).text.match(/is counted at an estimate/g)).toHaveLength(1);

    model.on('Stalls', call('glob', { pattern: '*' }), { text: 'Half ', until: never });
    ws.define('stall', [agent('ask', 'Stalls')]);
    const stalled = await app.start({ workflow: 'stall', source: 'test' });
    await expect.poll(async () => (await app.log(stalled, 'main/ask', 0)).text, { timeout: 100_000 }).toContain('Half');
    await app.cancel(stalled);
    await app.settled(stalled);
    expect((await app.cost({ workflowId: 'stall' })).total).toMatchObject({ tokens: 220, cost: 0.0009 });
  });
});
