import { expect, test } from 'vitest';
import { RunTree } from '../../src/views/run-tree.ts';
import { crash, shiftable } from '../recovery/scene.ts';
import { sql } from '../support/sql.ts';
import { ECHO, scene, script } from './scene.ts';

const SLEEP = 'const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));';

/** The events of the script's timers. */
async function timersOf(app, runId) {
  const events = (await app.batches(runId, 0)).flatMap(({ events }) => events);
  return events.filter(({ key }) => key?.includes('#timer'));
}

const sleeps = async (app, runId) => (await timersOf(app, runId)).length > 0;

test('timers fire in order with their arguments, can be cleared, and end with the script', async () => {
  const report = await scene().run(`${SLEEP} const seen = [], note = (...all) => seen.push(all.join(''));
    setTimeout(note, 3, 'c'); setTimeout(note, 2, 'b', 1); setTimeout(note, 2, 'b', 2); setTimeout(note, undefined, 'a');
    clearTimeout(setTimeout(note, 1, 'cleared')); clearTimeout(undefined);
    setTimeout(() => clearTimeout(late), 4);
    const late = setTimeout(note, 4, 'late');
    setTimeout(note, 1e12, 'never');
    await sleep(5);
    await new Promise((resolve) => {
      const ticks = setInterval(() => note('tick') === 6 && resolve(clearInterval(ticks)), 1);
    });
    await sleep(5);
    return seen;`);
  expect(report).toMatchObject({ error: null, value: ['a', 'b1', 'b2', 'c', 'tick', 'tick'], log: '', calls: [] });
  expect(report.failures).toBeUndefined();
});

test.each([
  ['await new Promise(() => setTimeout(() => null.x))', /TypeError.*line 1 of/],
  ['setTimeout("code")', /takes a function/],
  ['await new Promise(() => clearTimeout(setTimeout(() => {}, 1e9)))', /never end/],
])('%s fails', async (source, reason) => expect((await scene().run(source)).error).toMatch(reason));

test('a timeout and a cancel end a script that sleeps', async () => {
  const { ws, run, start, settled } = scene();
  expect((await run(`${SLEEP} await sleep(1e9)`, { timeout: 200 })).error).toContain('Timed out');
  const [runId, app] = [await start(`${SLEEP} await sleep(1e9)`), await ws.app()];
  await expect.poll(async () => (await RunTree.read(app, runId)).at('main/s')?.until).toBeDefined();
  await app.cancel(runId);
  expect((await settled(runId)).status).toBe('cancelled');
});

test('a timer keeps its time across a kill, and one that has fired does not wait again in a replay', async () => {
  const { ws, settled, ran } = scene();
  const source = `${SLEEP} ${ECHO} await sleep(3_600_000); await workflow('gate'); return echo('woke')`;
  const { app, runId } = await crash(ws, [script(source)], sleeps);
  shiftable(Date)(3_600_000);
  await app.resume(runId);
  expect((await settled(runId)).status).toBe('suspended');
  await app.resume(runId);
  expect([(await settled(runId)).value, ran()]).toEqual(['woke', ['woke']]);
  expect((await timersOf(app, runId)).map(({ type }) => type)).toEqual(['began', 'settled']);
});

test('after a reboot a timer asks, and may be skipped', async () => {
  const { ws, settled } = scene();
  const { runId } = await crash(ws, [script(`${SLEEP} await sleep(1e9); return 'woke'`)], sleeps);
  sql(ws, "UPDATE baton_runs SET boot = 'earlier'");
  const app = await ws.open({ recover: true });
  expect((await app.settled(runId)).questions).toMatchObject([{ message: expect.stringMatching(/timer.*restarted/) }]);
  await app.resume(runId, { choice: 'skip' });
  expect((await settled(runId)).value).toBe('woke');
});

test("a rerun's plan looks past a timer, and its calls are reused", async () => {
  const { run, rerun, ran } = scene();
  const first = await run(`${SLEEP} ${ECHO} await sleep(1); return Promise.race([sleep(1e9), echo('a')])`);
  expect(await rerun(first)).toMatchObject({ plan: { fate: 'reused' }, value: 'a' });
  expect(ran()).toEqual(['a']);
});
