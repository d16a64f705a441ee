import { cpSync } from 'node:fs';
import { expect, test } from 'vitest';
import { baton } from '../support/cli.ts';
import { sh } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';
import { crash, gate, held, isRunning, lines, lock, shiftable, sql, startElsewhere, stateOf } from './scene.ts';

const HOUR = 3_600_000;
const wait = { id: 'pause', type: 'wait', durationMs: HOUR, after: [] };
const flaky = sh('flaky', 'echo try >> ran; test -e go', { retry: { attempts: 2, delay: HOUR }, after: [] });
const failedOnce = async (app, runId) => (await app.step(runId, 'flaky'))?.tries[0]?.outcome;
const reboot = (ws) => sql(ws, "UPDATE baton_runs SET boot = 'earlier'");
const takeovers = async (app, runId) =>
  (await app.batches(runId, 0)).flatMap(({ events }) => events.filter((event) => 'idleMs' in event)).length;

/** Looks at the run as often as a window would in that many seconds. */
async function seemsLostAfter(seconds, app, runId, pass) {
  for (let left = seconds; left > 0; left -= 2) {
    await app.isStranded(runId);
    pass(2000);
  }
  return app.isStranded(runId);
}

test.each([
  ['again', 'completed', 'completed', 2],
  ['skip', 'completed', 'skipped', 1],
  ['cancel', 'cancelled', 'cancelled', 1],
])('a killed step is ended and asked about, and %s is an answer', async (choice, status, stepStatus, starts) => {
  const ws = workspace();
  const { runId } = await crash(ws, [held('work')]);
  expect(isRunning(lines(ws, 'pids')[0])).toBe(true);
  const app = await ws.open({ recover: true });
  expect(await app.settled(runId)).toMatchObject({ status: 'suspended', questions: [{ kind: 'interrupted' }] });
  expect(isRunning(lines(ws, 'pids')[0])).toBe(false);
  ws.write('go', '');
  await app.resume(runId, { choice });
  expect(await app.settled(runId)).toMatchObject({ status, steps: { work: { status: stepStatus } } });
  expect(lines(ws, 'pids')).toHaveLength(starts);
});

test('`baton resume` runs the killed item again, and no item before it', async () => {
  const ws = workspace();
  const work = held('work', { condition: '{{inputs.item == 2}}', after: ['count'] });
  const runSteps = [sh('count', 'echo {{inputs.item}} >> ran'), work];
  const { runId } = await crash(ws, [{ id: 'each', type: 'iterator', items: [1, 2, 3], runSteps }]);
  ws.write('go', '');
  expect((await baton(ws, ['resume', runId])).code).toBe(0);
  expect([lines(ws), lines(ws, 'pids').length]).toEqual([['1', '2', '3'], 2]);
});

test('two windows take up a run once, and its idempotent step runs again unasked', async () => {
  const ws = workspace();
  const { app, runId } = await crash(ws, [held('work', { idempotent: true })]);
  await Promise.all([ws.open({ recover: true }), ws.open({ recover: true })]);
  await expect.poll(() => lines(ws, 'pids').map(isRunning)).toEqual([false, true]);
  ws.write('go', '');
  expect((await app.settled(runId)).status).toBe('completed');
  expect(await takeovers(app, runId)).toBe(1);
});

test('rejecting a run that lost its process cancels it, even at a harmless step', async () => {
  const ws = workspace();
  const { app, runId } = await crash(ws, [held('work', { idempotent: true })]);
  await app.resume(runId, { choice: 'reject' });
  expect((await app.settled(runId)).status).toBe('cancelled');
  expect(lines(ws, 'pids').map(isRunning)).toEqual([false]);
});

test('after a reboot even an idempotent step, a wait and a retry ask', async () => {
  const ws = workspace();
  const ready = async (app, runId) => lines(ws, 'pids').length > 0 && failedOnce(app, runId);
  const { runId } = await crash(ws, [held('work', { idempotent: true }), wait, flaky], ready);
  reboot(ws);
  const { questions } = await (await ws.open({ recover: true })).settled(runId);
  expect(questions.map(({ message }) => /"(\w+)".*machine restarted/.exec(message)[1]).sort()).toEqual([
    'flaky',
    'pause',
    'work',
  ]);
});

test("a wait's deadline and a retry's delay go on from where they were", async () => {
  const ws = workspace();
  const { app, runId } = await crash(ws, [wait, flaky], failedOnce);
  const pass = shiftable(Date);
  ws.write('go', '');
  pass(0.6 * HOUR);
  await ws.open({ recover: true });
  await expect.poll(() => takeovers(app, runId)).toBe(1);
  expect(lines(ws)).toEqual(['try']);
  expect((await app.step(runId, 'pause')).status).toBe('running');
  pass(0.6 * HOUR);
  expect((await app.settled(runId)).status).toBe('completed');
  expect(lines(ws)).toEqual(['try', 'try']);
});

test('WORKFLOW_TIMEOUT counts work, but neither downtime nor a wait for a person', async () => {
  const ws = workspace({}, { WORKFLOW_TIMEOUT: String(HOUR) });
  const steps = [held('work'), gate('gate', { after: ['work'] }), sh('end', 'sleep 0.1', { after: ['gate'] })];
  const { app, runId } = await crash(ws, steps);
  const pass = shiftable(Date);
  ws.write('go', '');
  for (const status of ['suspended', 'completed']) {
    pass(2 * HOUR);
    await app.resume(runId);
    expect((await app.settled(runId)).status).toBe(status);
  }
  expect((await workspace({}, { WORKFLOW_TIMEOUT: '50' }).run([wait])).error).toContain('Timed out after 50 ms');
});

test('a copied database, another user and an untrusted workspace recover nothing', async () => {
  const ws = workspace();
  const { app, runId } = await crash(ws, [held('work', { idempotent: true })]);
  ws.write('go', '');
  const copy = workspace({}, { BATON_HOME: ws.env.BATON_HOME });
  cpSync(ws.path('.opencode'), copy.path('.opencode'), { recursive: true });
  const untrusted = await ws.open({ recover: true, trusted: false });
  const stranger = await ws.open({ recover: true, env: { BATON_HOME: `${ws.base}/other` } });
  const copied = await copy.open({ recover: true });
  // An app looks for lost runs as it opens, so that is over by the time it has run something.
  expect((await copy.run([{ ...wait, durationMs: 300 }])).status).toBe('completed');
  for (const each of [untrusted, stranger, copied]) expect(await each.isStranded(runId)).toBe(true);
  await expect(untrusted.resume(runId)).rejects.toThrow('not trusted');
  await untrusted.trust();
  expect((await app.settled(runId)).status).toBe('completed');
});

test('a stopped owner is replaced only once its heartbeat was watched to stand still, and then writes nothing', async () => {
  const ws = workspace();
  const { app, runId, owner } = await startElsewhere(ws, [
    held('work'),
    sh('next', 'echo next >> ran', { after: ['work'] }),
  ]);
  const [passDay, pass] = [shiftable(Date), shiftable(performance)];
  const unlock = await lock(ws);
  owner.child.kill('SIGSTOP');
  await expect.poll(() => stateOf(owner.child.pid)).toMatch(/^T/);
  expect(await seemsLostAfter(36, app, runId, pass), 'while nobody can write').toBe(false);
  await unlock();
  for (const jump of [passDay, pass]) jump(72 * HOUR);
  expect(await seemsLostAfter(4, app, runId, pass), 'after a jump of the clock').toBe(false);
  expect(await seemsLostAfter(30, app, runId, pass)).toBe(true);

  await app.resume(runId, { choice: 'skip' });
  expect((await app.settled(runId)).status).toBe('completed');
  const journal = await app.batches(runId, 0);
  owner.child.kill('SIGCONT');
  await owner;
  expect(await app.batches(runId, 0)).toEqual(journal);
  expect(lines(ws)).toEqual(['next']);
});

test('a journal that does not match its workflow fails the run, and nothing more runs', async () => {
  const ws = workspace();
  const { runId } = await ws.run([sh('first', 'echo first >> ran'), gate('gate', { after: ['first'] })]);
  sql(ws, `UPDATE baton_definitions SET body = replace(body, '"first"', '"other"')`);
  const app = await ws.open();
  await app.resume(runId);
  expect(await app.settled(runId)).toMatchObject({
    status: 'failed',
    error: expect.stringMatching(/does not match.*main\/first/),
  });
  expect(lines(ws)).toEqual(['first']);
});
