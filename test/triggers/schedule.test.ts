import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { workspace } from '../support/workspace.ts';
import { causes, openWindow, quick, setClock, until, visit } from './schedule-support.ts';

function scheduled(schedule, timezone = 'UTC', ws = workspace()) {
  return [ws, ws.define('job', { trigger: { schedule, timezone, overlap: 'parallel' }, steps: quick })];
}

test.each([
  ['02:30', '2030-03-10', 'Due 2030-03-10 03:30'],
  ['01:30', '2030-11-03', 'Due 2030-11-03 01:30'],
])('%s in New York fires once on %s', async (at, day, cause) => {
  const [ws, file] = scheduled({ type: 'daily', at }, 'America/New_York');
  await visit(ws, `${day}T04:00Z`, file);
  for (const time of ['05:30', '06:10', '06:30', '07:10', '07:30', '08:30']) await visit(ws, `${day}T${time}Z`);
  expect(await causes(ws)).toEqual([cause]);
});

test('a jump of three days gives one run, and a clock set back repeats nothing', async () => {
  const [ws, file] = scheduled('0 * * * *');
  setClock('2030-01-01T00:30Z');
  const app = await openWindow(ws, file);
  setClock('2030-01-04T00:30Z');
  await until(() => causes(ws)).toEqual(['Catching up on 2030-01-04 00:00']);
  await app.close();
  for (const time of ['01-02T00:30', '01-02T01:00', '01-04T00:00', '01-04T01:00']) await visit(ws, `2030-${time}Z`);
  expect(await causes(ws)).toEqual(['Catching up on 2030-01-04 00:00', 'Due 2030-01-04 01:00']);
});

test('`once` fires once, even late, but not for a time before it was armed', async () => {
  for (const [armedAt, expected] of [
    ['2030-01-01', ['Catching up on 2030-01-02 09:00']],
    ['2030-01-03', []],
  ]) {
    const [ws, file] = scheduled({ type: 'once', at: '2030-01-02T09:00' });
    for (const time of [armedAt, '2030-01-04', '2030-03-01']) await visit(ws, time, file);
    expect(await causes(ws)).toEqual(expected);
  }
});

test('times in a pause never fire, whether or not a window was open', async () => {
  const [ws, file] = scheduled('0 * * * *');
  const app = await ws.app();
  await visit(ws, '2030-01-01T00:30Z', file);
  await app.pause('job', true);
  await visit(ws, '2030-01-01T01:00Z');
  setClock('2030-01-01T05:30Z');
  await app.pause('job', false);
  for (const time of ['05:31', '06:00']) await visit(ws, `2030-01-01T${time}Z`);
  expect(await causes(ws)).toEqual(['Due 2030-01-01 06:00']);
});

test('a schedule that was taken out and put back has missed nothing', async () => {
  const [ws, file] = scheduled('0 * * * *');
  setClock('2030-01-01T00:30Z');
  const app = await openWindow(ws, file);
  rmSync(file);
  expect(await app.firesTriggers()).toBe(false);
  await app.close();
  scheduled('0 * * * *', 'UTC', ws);
  await visit(ws, '2030-01-02T00:30Z', file);
  expect(await causes(ws)).toEqual([]);
});

test('of two windows one fires, and the other takes over', async () => {
  const [ws, file] = scheduled('0 * * * *');
  setClock('2030-01-01T00:59:59.990Z');
  const [first, second] = [await openWindow(ws, file), await openWindow(ws)];
  expect([await first.firesTriggers(), await second.firesTriggers()]).toEqual([true, false]);
  setClock('2030-01-01T01:00Z');
  await until(() => causes(ws)).toHaveLength(1);
  await first.close();
  setClock('2030-01-01T02:00Z');
  await until(() => causes(ws)).toEqual(['Due 2030-01-01 01:00', 'Due 2030-01-01 02:00']);
});

test('a schedule in the home folder fires once for all workspaces', async () => {
  const one = workspace();
  const other = workspace({}, one.env);
  const definition = { trigger: { schedule: '0 * * * *', timezone: 'UTC' }, steps: quick };
  const file = one.write('../home/.opencode/workflows/job.json', JSON.stringify(definition));
  for (const ws of [one, other]) await visit(ws, '2030-01-01T00:30Z', file);
  setClock('2030-01-01T01:00Z');
  const windows = await Promise.all([openWindow(one), openWindow(other)]);
  await Promise.all(windows.map((app) => app.close()));
  expect([...(await causes(one)), ...(await causes(other))]).toEqual(['Due 2030-01-01 01:00']);
});

test('a firing that cannot start warns once', async () => {
  const ws = workspace();
  const trigger = { schedule: '* * * * * *', overlap: 'parallel' };
  const broken = ws.define('broken', { trigger, steps: [{ id: 'call', type: 'workflow', workflow: 'gone' }] });
  const sound = ws.define('sound', { trigger, steps: [{ id: 'ask', type: 'suspend', message: 'Go?' }] });
  setClock('2030-01-01T00:00:00.990Z');
  const app = await openWindow(ws, broken, sound);
  const warnings = [];
  app.watch((change) => change.type === 'error' && warnings.push(change.message));
  for (const second of [1, 2, 3]) {
    setClock(`2030-01-01T00:00:0${second}.990Z`);
    await until(() => app.runs({ workflowId: 'sound' })).toHaveLength(second);
  }
  await until(() => warnings).toEqual([expect.stringContaining('"broken" could not start a run')]);
});
