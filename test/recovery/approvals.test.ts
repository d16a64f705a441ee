import { expect, test } from 'vitest';
import { baton } from '../support/cli.ts';
import { sh, untilFile } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';
import { gate, held, isRunning, lines, shiftable, sql, startElsewhere } from './scene.ts';

const HOUR = 3_600_000;
const next = sh('next', 'echo next >> ran', { after: ['gate'] });

async function waiting(definition) {
  const ws = workspace();
  const { runId, status } = await ws.run(definition);
  expect(status).toBe('suspended');
  return { ws, runId, app: await ws.app() };
}

test('several approvals wait at once, and each is answered once', async () => {
  const { app, runId } = await waiting([gate('a'), gate('b', { after: [] })]);
  await expect(app.resume(runId)).rejects.toThrow('Several steps are waiting: a, b');
  const answers = await Promise.allSettled([1, 2].map((data) => app.resume(runId, { step: 'b', data })));
  expect(answers).toMatchObject([{ status: 'fulfilled' }, { reason: { code: 'already-answered' } }]);
  expect(await app.settled(runId)).toMatchObject({ status: 'suspended', questions: [{ key: 'main/a' }] });
  await expect(app.resume(runId, { step: 'b' })).rejects.toThrow('not waiting');
  await app.resume(runId);
  expect(await app.settled(runId)).toMatchObject({ status: 'completed', steps: { b: { output: { data: 1 } } } });
});

test('of three processes that approve at once, one is heard, and the next step runs once', async () => {
  const { ws, app, runId } = await waiting([gate('gate'), next]);
  await app.close();
  const ends = await Promise.all([0, 1, 2].map((by) => baton(ws, ['resume', runId, JSON.stringify({ by })])));
  const heard = ends.flatMap(({ code }, by) => (code === 0 ? [{ by }] : []));
  const { steps } = await (await ws.open()).settled(runId);
  expect(heard).toEqual([steps.gate.output.data]);
  expect(lines(ws)).toEqual(['next']);
  for (const { stderr } of ends.filter(({ code }) => code !== 0))
    expect(stderr).toContain('"gate" was already approved');
});

test('an answer that comes after the run has gone on or ended is told which stands', async () => {
  const { app, runId } = await waiting([gate('a'), gate('b', { after: ['a'] })]);
  await app.resume(runId);
  await app.settled(runId);
  await expect(app.resume(runId, { step: 'a', choice: 'reject' })).rejects.toThrow('"a" was already approved');
  await app.resume(runId, { choice: 'reject' });
  await app.settled(runId);
  await expect(app.resume(runId)).rejects.toThrow('"b" was already rejected');
});

test('a process whose answer came second does not take up the run, which it would drop as it exits', async () => {
  const { ws, app, runId } = await waiting([gate('gate'), next]);
  await app.close();
  sql(ws, `INSERT INTO baton_signals VALUES (1, 'main/gate', 0, '{"choice":"approve"}')`);
  const second = await ws.open();
  await expect(second.resume(runId, { choice: 'reject' })).rejects.toThrow(/"gate" was already approved.*stands/);
  expect(await second.isStranded(runId)).toBe(true);
  await second.resume(runId);
  expect((await second.settled(runId)).status).toBe('completed');
});

test.each([
  ['short', { count: 'number' }],
  ['JSON Schema', { type: 'object', required: ['count'], properties: { count: { type: 'number' } } }],
])('an answer that does not fit a resumeSchema in %s form leaves the run waiting', async (_form, resumeSchema) => {
  const { app, runId } = await waiting([gate('gate', { resumeSchema })]);
  for (const data of [undefined, {}, { count: 'many' }])
    await expect(app.resume(runId, { data })).rejects.toThrow(/count.*still waits/);
  await app.resume(runId, { data: { count: 2 } });
  expect((await app.settled(runId)).result).toEqual({ resumed: true, data: { count: 2 } });
});

test.each([
  [{ choice: 'reject' }, undefined, 'cancelled', []],
  [{ data: { approved: false } }, undefined, 'cancelled', []],
  [{ choice: 'reject' }, 'continue', 'completed', ['next']],
  [{ data: { approved: false } }, 'continue', 'completed', ['next']],
])('%j with onReject %s leaves the run %s', async (answer, onReject, status, ran) => {
  const steps = [gate('gate', { onReject }), next];
  const { ws, app, runId } = await waiting({ steps, finally: [sh('tidy', 'echo tidy >> ran')] });
  await app.resume(runId, answer);
  expect(await app.settled(runId)).toMatchObject({
    status,
    steps: { gate: { output: { data: { approved: false } } } },
  });
  expect(lines(ws)).toEqual([...ran, 'tidy']);
});

test.each(['no answer', 'a late answer'])(
  'a timeout that passes while the run is parked fails it, with %s',
  async (what) => {
    const { ws, app, runId } = await waiting([gate('gate', { timeout: HOUR }), next]);
    shiftable(Date)(2 * HOUR);
    if (what === 'a late answer') await app.resume(runId);
    await expect.poll(async () => (await app.report(runId)).error, { timeout: 15_000 }).toContain('Timed out');
    expect(lines(ws)).toEqual([]);
  },
);

test('an answer in time counts, though the owner finds it after the deadline', async () => {
  const ws = workspace();
  const runId = await ws.start([gate('gate', { timeout: HOUR }), held('busy', { after: [] })]);
  const app = await ws.app();
  await expect.poll(() => lines(ws, 'pids')).toHaveLength(1);
  await (await ws.open()).resume(runId);
  shiftable(Date)(2 * HOUR);
  await expect.poll(async () => (await app.step(runId, 'gate')).status).toBe('completed');
});

test('a timeout ends what steps left in the background, but not what clean-up started', async () => {
  const ws = workspace();
  const server = (file) => `(${untilFile('go')}) >/dev/null 2>&1 & echo $! > ${file}`;
  const { error } = await ws.run({
    steps: [
      sh('serve', server('server')),
      { id: 'slow', type: 'iterator', items: [1], timeout: 50, runStep: held('busy') },
    ],
    onFailure: [sh('restore', server('restored'))],
  });
  expect(error).toContain('Timed out');
  expect(['server', 'restored'].map((file) => isRunning(lines(ws, file)[0]))).toEqual([false, true]);
  process.kill(Number(lines(ws, 'restored')[0]));
});

test('another process can approve and cancel, and the cancel ends what steps left in the background', async () => {
  const ws = workspace();
  const server = (file) => `(${untilFile('go')}) >/dev/null 2>&1 & echo $! > ${file}`;
  const { app, runId, owner } = await startElsewhere(ws, {
    steps: [sh('serve', server('server')), gate('gate'), next, held('busy', { after: ['serve'] })],
    finally: [sh('restore', server('restored'))],
  });
  await app.resume(runId);
  await expect.poll(() => lines(ws)).toEqual(['next']);
  const running = (...files) => files.map((file) => isRunning(lines(ws, file)[0]));
  expect(running('pids', 'server')).toEqual([true, true]);
  await app.cancel(runId);
  expect((await app.settled(runId)).status).toBe('cancelled');
  expect(running('pids', 'server', 'restored')).toEqual([false, false, true]);
  process.kill(Number(lines(ws, 'restored')[0]));
  expect((await owner).code).not.toBe(0);
});
