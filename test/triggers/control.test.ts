import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { workspace } from '../support/workspace.ts';
import { causes, openWindow, quick, runsOf, setClock, statuses, until, visit } from './schedule-support.ts';

const held = [{ id: 'hold', type: 'shell', command: 'until [ -e go ]; do sleep 0.02; done' }];
const hourly = { trigger: { schedule: '0 * * * *', timezone: 'UTC', overlap: 'parallel' }, steps: quick };

/** `tick` makes the schedule due again. It stops the clock just short of the next time, so the alarm looks often. */
async function ticking(overlap, steps = held) {
  const ws = workspace();
  let second = 0;
  const tick = () => setClock(Date.UTC(2030, 0, 1, 0, 0, second++, 990));
  tick();
  const app = await openWindow(ws, ws.define('job', { trigger: { schedule: '* * * * * *', overlap }, steps }));
  tick();
  await until(() => statuses(ws)).toHaveLength(1);
  return { ws, app, tick };
}

test.each([
  ['queue', ['running', 'pending'], ['completed', 'completed']],
  ['parallel', ['running', 'running'], ['completed', 'completed']],
  ['restart', ['cancelled', 'running'], ['cancelled', 'completed']],
])('overlap: %s', async (overlap, during, after) => {
  const { ws, tick } = await ticking(overlap);
  tick();
  await until(() => statuses(ws)).toEqual(during);
  ws.write('go', '');
  await until(() => statuses(ws)).toEqual(after);
});

test('by default a schedule skips a time while its run goes on', async () => {
  const ws = workspace();
  const file = ws.define('job', { trigger: { schedule: '0 * * * *', timezone: 'UTC' }, steps: held });
  for (const time of ['00:30', '01:00']) await visit(ws, `2030-01-01T${time}Z`, file);
  expect(await statuses(ws)).toEqual(['running']);
  await visit(ws, '2030-01-01T02:00Z');
  expect(await causes(ws)).toEqual(['Due 2030-01-01 01:00']);
});

test('a pending run can be cancelled, and the queue goes on', async () => {
  const { ws, app, tick } = await ticking('queue');
  for (const count of [2, 3]) {
    tick();
    await until(() => statuses(ws)).toHaveLength(count);
  }
  await app.cancel((await runsOf(ws))[1].runId);
  expect(await statuses(ws)).toEqual(['running', 'cancelled', 'pending']);
  ws.write('go', '');
  await until(() => statuses(ws)).toEqual(['completed', 'cancelled', 'completed']);
});

test.each(['skip', 'queue'])('a run that waits for a person blocks nothing under %s', async (overlap) => {
  const { ws, tick } = await ticking(overlap, [{ id: 'ask', type: 'suspend', message: 'Go?' }]);
  await until(() => statuses(ws)).toEqual(['suspended']);
  tick();
  await until(() => statuses(ws)).toEqual(['suspended', 'suspended']);
});

test('a clone runs nothing until it is enabled, nor after a change from outside', async () => {
  const ws = workspace();
  const file = ws.define('job', hourly);
  for (const time of ['00:30', '01:00']) await visit(ws, `2030-01-01T${time}Z`);
  expect(ws.exists('.opencode/data')).toBe(false);
  await visit(ws, '2030-01-01T01:30Z', file);
  await visit(ws, '2030-01-01T02:00Z');
  ws.define('job', { ...hourly, name: 'Pulled' });
  await visit(ws, '2030-01-01T03:00Z');
  expect(await causes(ws)).toEqual(['Due 2030-01-01 02:00']);
  expect((await (await ws.app()).check(file)).triggers.state).toBe('disabled');
});

test('a database that comes with a clone brings no consent, queue or missed time', async () => {
  const { ws: origin, app, tick } = await ticking('queue');
  tick();
  await until(() => statuses(origin)).toEqual(['running', 'pending']);
  await app.close();
  const ws = workspace({ go: '' });
  cpSync(origin.path('.opencode'), ws.path('.opencode'), { recursive: true });
  await visit(ws, '2030-01-02');
  const window = await openWindow(ws, ws.path('.opencode/workflows/job.yaml'));
  setClock('2030-01-02T00:00:01Z');
  await until(() => statuses(ws)).toEqual(['running', 'pending', 'completed']);
  await window.close();
});

test('a save in the editor keeps the consent', async () => {
  const ws = workspace();
  const file = ws.define('job', hourly);
  await visit(ws, '2030-01-01T00:30Z', file);
  const before = readFileSync(file, 'utf8');
  writeFileSync(file, `${before}name: Edited\n`);
  await (await ws.app()).saved(file, before, readFileSync(file, 'utf8'));
  await visit(ws, '2030-01-01T01:00Z');
  expect(await causes(ws)).toHaveLength(1);
});

test('an untrusted workspace fires nothing until it is trusted', async () => {
  const ws = workspace();
  await visit(ws, '2030-01-01T00:30Z', ws.define('job', hourly));
  setClock('2030-01-01T01:00Z');
  const app = await ws.open({ recover: true, trusted: false });
  expect([await app.firesTriggers(), await causes(ws)]).toEqual([false, []]);
  await app.trust();
  await until(() => causes(ws)).toHaveLength(1);
});

test('a consent given in one window reaches the one that fires', async () => {
  const ws = workspace();
  const [first, second] = [
    ws.define('first', { ...hourly, trigger: { schedule: '@yearly' } }),
    ws.define('second', hourly),
  ];
  setClock('2030-06-01T00:30Z');
  const leader = await openWindow(ws, first);
  const other = await openWindow(ws, second);
  expect(await other.firesTriggers()).toBe(false);
  let hour = 0;
  await until(async () => {
    setClock(Date.UTC(2030, 5, 1, ++hour, 59, 59, 990));
    return (await leader.runs()).map(({ workflowId }) => workflowId);
  }).toContain('second');
});
