import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { lock } from '../recovery/scene.ts';
import { never } from '../support/model.ts';
import { offlineOpenCode } from '../support/opencode.ts';
import { isSoak } from '../support/soak.ts';
import { sql } from '../support/sql.ts';
import { workspace } from '../support/workspace.ts';
import { hireClerk } from './clerk.ts';
import { buildWindow, openWindow, processesOf } from './windows.ts';

const HOUR = 3_600_000;
const ROTA = ['locks', 'clockJumps', 'fullDisks'];
const PATIENCE = { timeout: 120_000, interval: 100 };
const mostKills = Number(process.env.BATON_SOAK_KILLS ?? 12);
const mostMs = Number(process.env.BATON_SOAK_MINUTES ?? Infinity) * 60_000;

/** The seed fixes the faults, their victims and the pauses. Where each lands in a run is up to the machine. */
const dice = fc.sample(fc.noBias(fc.nat(9999)), 10_007);
let thrown = 0;
const below = (n) => dice[thrown++ % dice.length] % n;

test('four processes lose and repeat nothing, whatever befalls them', { timeout: isSoak ? 0 : 400_000 }, async () => {
  const opencode = isSoak ? await offlineOpenCode() : undefined;
  onTestFinished(() => opencode?.close());
  const ws = workspace({}, opencode?.env);
  await buildWindow();
  const faults = [];
  const counts = { kills: 0, locks: 0, fullDisks: 0, clockJumps: 0, deadServers: 0 };
  let clock = 0;
  const another = () => openWindow(ws, clock, (fault) => faults.push(fault));
  const windows = Array.from({ length: 4 }, another);
  onTestFinished(async () => {
    await Promise.all(windows.map((window) => window.kill()));
    for (const { pid } of processesOf(ws)) process.kill(pid, 'SIGKILL');
  });
  const all = (act) => Promise.all(windows.map(act));
  let turn = 0;
  const clerk = await hireClerk(ws, () => windows[turn++ % 4], faults);

  async function work() {
    void clerk.start();
    await clerk.tend();
    await sleep(below(120));
  }
  async function replace(index) {
    await windows[index].kill();
    windows[index] = another();
  }
  async function kill() {
    const index = below(4);
    await windows[index].ready;
    await work();
    await replace(index);
    counts.kills++;
  }

  const troubles = {
    async locks() {
      const unlock = await lock(ws);
      await work();
      await kill();
      await sleep(300);
      await unlock();
    },
    async fullDisks() {
      await all((window) => window.ready);
      await work();
      const bytes = [0, 40_000][below(2)];
      await all((window) => window.limitFiles(bytes));
      for (let n = 0; n < 3; n++) await work();
      await kill();
      await all((window) => window.limitFiles('unlimited'));
    },
    async clockJumps() {
      clock = (below(7) - 3) * HOUR;
      await all((window) => window.call('setClock', clock));
    },
    async deadServers() {
      const prompt = `Think ${counts.deadServers}.`;
      opencode.model.on(prompt, { until: never }, 'Done.');
      ws.define('agent', [{ id: 'ask', type: 'agent', prompt, retry: { attempts: 2, delay: 0 } }]);
      const { value: runId } = await windows[0].call('start', { workflow: 'agent', source: 'test' });
      await expect.poll(() => opencode.model.requests(prompt), PATIENCE).toHaveLength(1);
      for (const { pid, args } of processesOf(ws)) if (args[0] === ws.env.BATON_OPENCODE) process.kill(pid, 'SIGKILL');
      expect((await windows[0].call('settled', runId)).value).toMatchObject({ status: 'completed' });
    },
  };

  await Promise.all(windows.map(() => clerk.start()));
  const began = performance.now();
  for (let round = 0; counts.kills < mostKills && performance.now() - began < mostMs; round++) {
    await kill();
    const name = isSoak && round % 200 === 10 ? 'deadServers' : ROTA[round % (isSoak ? 9 : 4)];
    if (name) {
      await troubles[name]();
      counts[name]++;
    }
    expect(faults).toEqual([]);
    if (isSoak && round % 50 === 0) console.log(counts);
  }

  // The clock ends later than it ever was, so that every wait is due.
  clock = 4 * HOUR;
  ws.write('calm', '');
  await all((_, index) => replace(index));
  for (const last of [() => {}, clerk.start]) {
    await last();
    await expect.poll(clerk.tend, PATIENCE).toEqual([]);
    await clerk.quiet();
  }
  expect(await all((window) => window.call('close'))).toMatchObject(Array(4).fill({ ok: true }));
  await all((window) => window.kill());

  await expect.poll(() => processesOf(ws), PATIENCE).toEqual([]);
  expect(faults).toEqual([]);
  expect(sql(ws, 'SELECT * FROM pragma_integrity_check')).toEqual([{ integrity_check: 'ok' }]);
  const account = await clerk.audit();
  expect(Math.min(account.completed, account.approvals)).toBeGreaterThan(0);
  if (isSoak) console.log({ ...counts, ...account });
});
