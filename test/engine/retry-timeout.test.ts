import { expect, test } from 'vitest';
import { sh, untilFile } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';

const failsUntil = (n) => `echo x >> tries; [ $(wc -l < tries) -ge ${n} ]`;
const hang = sh('hang', untilFile('never'));

test('retry.attempts counts all tries, and backoff multiplies the delay', async () => {
  const ws = workspace();
  const run = await ws.run([sh('a', failsUntil(9), { retry: { attempts: 3, delay: 60, backoff: 3 } })]);
  expect([run.status, ws.read('tries')]).toEqual(['failed', 'x\nx\nx\n']);
  const { tries } = await (await ws.app()).step(run.runId, 'a');
  expect(tries[1].startedAt - tries[0].startedAt).toBeGreaterThanOrEqual(60);
  expect(tries[2].startedAt - tries[1].startedAt).toBeGreaterThanOrEqual(180);
});

const wrappers = {
  shell: (step, more) => ({ ...step, ...more }),
  iterator: (step, more) => ({ id: 'outer', type: 'iterator', items: [1], runStep: step, ...more }),
  workflow(step, more, ws) {
    ws.define('child', [step]);
    return { id: 'outer', type: 'workflow', workflow: 'child', ...more };
  },
};

test.each(Object.keys(wrappers))('retry, timeout and condition work on a step of type %s', async (type) => {
  const ws = workspace();
  const run = (step, more) => ws.run([wrappers[type](step, more, ws), sh('next', 'true')]);
  expect((await run(sh('a', failsUntil(2)), { retry: { attempts: 5 } })).status).toBe('completed');
  expect(ws.read('tries')).toBe('x\nx\n');
  expect(await run(hang, { timeout: 100 })).toMatchObject({
    status: 'failed',
    error: expect.stringContaining('Timed out after 100 ms'),
  });
  expect(Object.values((await run(hang, { condition: '0' })).steps).map(({ status }) => status)).toEqual([
    'skipped',
    'completed',
  ]);
});

test('a wait and an approval time out too, and a timeout is retried', async () => {
  const ws = workspace();
  const app = await ws.app();
  for (const step of [{ type: 'wait', durationMs: 60_000 }, { type: 'suspend' }]) {
    const runId = await ws.start([{ id: 'a', ...step, timeout: 50, retry: { attempts: 2 } }]);
    await expect.poll(async () => (await app.run(runId)).error, { timeout: 20_000 }).toContain('Timed out after 50 ms');
    expect((await app.step(runId, 'a')).tries).toHaveLength(2);
  }
});

test('a step that ends in time is not held up by its timeout', async () => {
  const run = await workspace().run({
    timeout: 3_000_000_000,
    steps: [
      { id: 'a', type: 'wait', durationMs: 20, timeout: 3_000_000_000 },
      sh('b', 'sleep 0.05', { timeout: 3_000_000_000 }),
    ],
  });
  expect(run.status).toBe('completed');
});

test("a workflow's timeout ends its steps, starts no more, and leaves its clean-up to run", async () => {
  const ws = workspace();
  const run = await ws.run({
    timeout: 100,
    steps: [hang, sh('later', 'touch later')],
    onFailure: [sh('told', 'echo {{inputs.error.message}}')],
  });
  expect(run).toMatchObject({
    status: 'failed',
    steps: { hang: { status: 'cancelled' }, told: { output: { stdout: expect.stringContaining('Timed out') } } },
  });
  expect(ws.exists('later')).toBe(false);
});

test('a cancel ends the delay between tries', async () => {
  const ws = workspace();
  const app = await ws.app();
  const runId = await ws.start([sh('a', 'false', { retry: { attempts: 2, delay: 600_000 } })]);
  await expect.poll(async () => (await app.step(runId, 'a'))?.until, { timeout: 20_000 }).toBeDefined();
  await app.cancel(runId);
  expect((await app.settled(runId)).status).toBe('cancelled');
});

test('onFailure gets the error and runs before finally, whose own failure stops nothing', async () => {
  const ws = workspace();
  const cleanup = {
    onFailure: [
      sh(
        'alert',
        'echo {{inputs.error.stepId}} [{{inputs.error.stack}}] {{steps.a.stderr}} >> log; echo {{inputs.error.message}}',
      ),
    ],
    finally: [sh('breaks', 'echo breaks >> log; false'), sh('last', 'echo last >> log')],
  };
  const failed = await ws.run({ steps: [sh('a', 'echo why >&2; exit 3')], ...cleanup });
  expect(failed).toMatchObject({
    status: 'failed',
    steps: { alert: { output: { stdout: expect.stringContaining('exit code 3') } } },
  });
  expect(ws.read('log')).toBe('a [] why\nbreaks\nlast\n');
  ws.write('log', '');
  const passed = await ws.run({ steps: [sh('a', 'true')], ...cleanup });
  expect([passed.status, Object.keys(passed.steps), ws.read('log')]).toEqual([
    'completed',
    ['a', 'breaks', 'last'],
    'breaks\nlast\n',
  ]);
});
