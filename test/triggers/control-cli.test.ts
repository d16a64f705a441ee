import { expect, test } from 'vitest';
import { baton, killedAfterCommit } from '../support/cli.ts';
import { workspace } from '../support/workspace.ts';
import { causes, openWindow, quick, runsOf, setClock, statuses, until, visit } from './schedule-support.ts';

const everySecond = { trigger: { schedule: '* * * * * *', overlap: 'parallel' }, steps: quick };

async function serve(ws) {
  const served = baton(ws, ['serve']);
  let told = '';
  served.child.stderr.on('data', (chunk) => (told += chunk));
  await until(() => told).toContain('Serving.');
  return { served, told };
}

test('of two servers one fires, and the other takes over from a kill', async () => {
  const ws = workspace();
  ws.define('job', everySecond);
  const [first, second] = [await serve(ws), await serve(ws)];
  expect([first.told, second.told].map((told) => told.includes('Another Baton'))).toEqual([false, true]);
  await until(() => statuses(ws)).toContain('completed');
  first.served.child.kill('SIGKILL');
  await first.served;
  const { length } = await causes(ws);
  await until(async () => (await statuses(ws)).slice(length)).toContain('completed');
  second.served.child.kill('SIGINT');
  expect((await second.served).code).toBe(0);
  const times = (await causes(ws)).map((cause) => cause.replace(/^\D+/, ''));
  expect(times).toEqual([...new Set(times)]);
});

test('serve fires the trigger of a definition in TypeScript', async () => {
  const code = `export default { id: 'job', ...${JSON.stringify(everySecond)} } as object;`;
  const ws = workspace({ '.opencode/workflows/job.ts': code });
  const { served, told } = await serve(ws);
  expect(told).toContain('Every second');
  await until(() => statuses(ws)).toContain('completed');
  served.child.kill('SIGINT');
  await served;
});

test('a window hears of a pause from the command line, which shows states and causes', async () => {
  const ws = workspace({}, { TZ: 'UTC' });
  const file = ws.define('job', { trigger: { schedule: '0 2 * * *', timezone: 'UTC' }, steps: quick });
  const printed = async (...args) => (await baton(ws, args)).stdout;
  expect(await printed('list')).toContain('Every day at 02:00 (UTC): not enabled');
  // In the past, because the command line's own clock is real.
  setClock('2020-01-01T01:00Z');
  const app = await openWindow(ws, file);
  expect(await printed('pause', 'job')).toBe('Paused job.\n');
  expect((await app.check(file)).triggers.state).toBe('paused');
  setClock('2020-01-01T02:00Z');
  await printed('unpause', 'job');
  expect(await printed('show', 'job')).toMatch(/Triggers\n.*: enabled, next [\d-]+ 02:00:00/);
  setClock('2100-01-01T03:00Z');
  await until(() => statuses(ws)).toEqual(['completed']);
  const cause = 'schedule: Catching up on 2100-01-01 02:00';
  expect(await printed('runs')).toContain(cause);
  expect(await printed('status', (await runsOf(ws))[0].runId)).toContain(cause);
});

test('a schedule in the home folder fires once, after whichever commit its process is killed', async () => {
  const definition = { trigger: { schedule: { type: 'once', at: '2020-01-02T00:00Z' } }, steps: quick };
  async function killedAfter(commit) {
    const ws = workspace();
    const file = ws.write('../home/.opencode/workflows/job.json', JSON.stringify(definition));
    await visit(ws, '2020-01-01', file);
    expect((await baton(ws, ['serve'], killedAfterCommit(commit))).signal).toBe('SIGKILL');
    const stored = (await causes(ws)).length;
    // Long after a firing's own name has expired.
    for (const time of ['2100-01-01', '2101-01-01']) await visit(ws, time);
    expect(await causes(ws), `commit ${commit}`).toEqual([expect.stringContaining('Catching up on 2020-01-0')]);
    return stored > 0;
  }
  for (let commit = 1; !(await killedAfter(commit));) commit++;
});
