import { execFileSync } from 'node:child_process';
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test, vi } from 'vitest';
import { gate, held, isRunning, lines } from '../recovery/scene.ts';
import { sh } from '../support/steps.ts';
import { startTemporal } from '../support/temporal.ts';
import { workspace } from '../support/workspace.ts';

vi.setConfig({ testTimeout: 180_000, maxConcurrency: 3 });

const temporal = await startTemporal();
afterAll(() => temporal.close());

const until = (check) => vi.waitFor(check, { timeout: 90_000, interval: 100 });
const KEY = 'the key that all the machines share';

/** Checkouts, each with a home of its own, that share a task queue, a key and a store. */
function checkouts(count, atEnd) {
  const env = { ...temporal.env(), WORKFLOW_ENCRYPTION_KEY: KEY };
  const all = Array.from({ length: count }, () => workspace({}, env, atEnd));
  for (const ws of all) ws.env.BATON_TEMPORAL_STORE = join(all[0].base, 'store');
  return all.map((ws) => ({
    ...ws,
    async worker(options = {}) {
      const worker = await temporal.worker(ws, options);
      atEnd(() => worker.stop());
      return worker;
    },
  }));
}

/** It outlives its worker for as long as the test takes. */
const lasting = (id, more = {}) => ({ ...held(id, more), command: 'echo $$ >> pids; [ -e go ] || sleep 600' });
const LOST = [
  sh('first', 'echo first >> ran'),
  lasting('lost'),
  lasting('safe', { after: ['first'], idempotent: true }),
];

test.concurrent(
  'one of two workers is killed: nothing finished repeats, and its checkout takes the run up',
  async (context) => {
    const both = checkouts(2, context.onTestFinished);
    const workers = await Promise.all(both.map((ws) => ws.worker()));
    const app = await both[0].app();
    const runId = await both[0].start([...LOST, sh('last', 'echo last >> ran', { after: ['lost', 'safe'] })]);
    await until(() => expect(both.flatMap((ws) => lines(ws, 'pids'))).toHaveLength(2));
    const at = both.findIndex((ws) => ws.exists('pids'));
    const [ws, other, pids] = [both[at], both[1 - at], lines(both[at], 'pids')];
    await workers[at].stop('SIGKILL');
    expect(pids.filter(isRunning)).toHaveLength(2);

    ws.write('go', '');
    await ws.worker();
    const asked = await app.settled(runId);
    expect(asked.questions).toMatchObject([{ kind: 'interrupted', message: expect.stringContaining('"lost"') }]);
    expect([asked.steps.safe.status, pids.filter(isRunning)]).toEqual(['completed', []]);
    await app.resume(runId, { choice: 'again' });
    expect((await app.settled(runId)).status).toBe('completed');
    expect([lines(ws), lines(ws, 'pids').length, other.exists('ran')]).toEqual([['first', 'last'], 4, false]);
  },
);

test.concurrent('a worker that is told to stop ends its steps, which count as interrupted', async (context) => {
  const [ws] = checkouts(1, context.onTestFinished);
  const [worker, app] = await Promise.all([ws.worker(), ws.app()]);
  const runId = await ws.start(LOST);
  await until(() => expect(lines(ws, 'pids')).toHaveLength(2));
  expect(await worker.stop('SIGTERM')).toEqual({ code: 0, signal: null });
  expect(lines(ws, 'pids').filter(isRunning)).toEqual([]);

  ws.write('go', '');
  await ws.worker();
  expect((await app.settled(runId)).questions).toMatchObject([{ kind: 'interrupted' }]);
  await app.resume(runId, { choice: 'skip' });
  expect(await app.settled(runId)).toMatchObject({ status: 'completed', steps: { lost: { status: 'skipped' } } });
  expect(lines(ws)).toEqual(['first']);
});

test.concurrent("a worker's credential and a secret output stay out of the mirror and the store", async (context) => {
  const [ws] = checkouts(1, context.onTestFinished);
  const app = await ws.app();
  ws.env.WORKER_TOKEN = 'only-the-worker-has-it';
  await ws.worker();
  const steps = [
    sh('own', 'printenv WORKER_TOKEN'),
    sh('get', 'echo made-$((6 * 7))-up', { secretOutputs: ['stdout'] }),
    sh('big', "head -c 17000000 /dev/zero | tr '\\0' x; echo {{steps.get.stdout}}"),
    sh('use', 'tail -c 11 {{steps.big.stdout.file}} | tee seen; echo {{steps.own.stdout}} | tee -a seen'),
  ];
  const { result } = await app.settled(await ws.start(steps));
  expect([result.stdout, lines(ws, 'seen')]).toEqual(['***\n***', ['made-42-up', 'only-the-worker-has-it']]);
  const stored = ['-rlaF', '-e', 'made-42-up', '-e', 'only-the-worker', ws.env.BATON_TEMPORAL_STORE, ws.stored()];
  expect(spawnSync('grep', stored, { encoding: 'utf8' })).toMatchObject({ stdout: '', status: 1 });
});

test.concurrent('a waiting run whose key is lost is ended on the cluster too', async (context) => {
  const [ws] = checkouts(1, context.onTestFinished);
  await ws.worker();
  const { runId } = await ws.run(
    { inputs: { token: 'string' }, secrets: ['token'], steps: [gate('gate')] },
    { token: 'abc' },
  );
  const app = await ws.open({ env: { WORKFLOW_ENCRYPTION_KEY: 'x'.repeat(32), BATON_HOME: ws.path('other-home') } });
  await app.cancel(runId);
  expect((await app.report(runId)).status).toBe('cancelled');
  expect(JSON.stringify(await temporal.cli('workflow', 'describe', '-w', runId))).toContain('STATUS_TERMINATED');
});

test.concurrent("a secret is in neither Temporal's history nor the store", async (context) => {
  const [ws] = checkouts(1, context.onTestFinished);
  const token = 'hunter2-very-secret';
  const [worker, app] = await Promise.all([ws.worker(), ws.app()]);
  const steps = [
    sh('large', 'yes {{inputs.token}} | head -500 | tee seen'),
    gate('gate', { message: 'Use {{inputs.token}}?', resumeSchema: { note: 'string' } }),
    sh('fail', 'echo {{steps.gate.data.note}} >&2; exit 1'),
  ];
  const { runId } = await ws.run({ inputs: { token: 'string' }, secrets: ['token'], steps }, { token });
  await app.resume(runId, { data: { note: token } });
  expect([(await app.settled(runId)).error, lines(ws, 'seen')[0]]).toEqual([expect.stringContaining('***'), token]);

  const known = await Promise.all(['show', 'describe'].map((verb) => temporal.cli('workflow', verb, '-w', runId)));
  const history = JSON.stringify(known);
  const decoded = history.match(/[\w+/]{16,}/g).map((word) => Buffer.from(word, 'base64').toString('latin1'));
  const files = readdirSync(ws.env.BATON_TEMPORAL_STORE, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1'));
  expect([history.includes('ACTIVITY_TASK_COMPLETED'), files.length > 1]).toEqual([true, true]);
  const unpacked = files.map((text) => Buffer.from(text, 'base64').toString('latin1'));
  const texts = [history, ...decoded, ...files, ...unpacked, worker.output()];
  expect(texts.filter((text) => text.includes(token))).toEqual([]);
});

test.concurrent.for([
  ['key', { WORKFLOW_ENCRYPTION_KEY: 'another key, of the right length too' }, 'WORKFLOW_ENCRYPTION_KEY'],
  ['store', { BATON_TEMPORAL_STORE: 'elsewhere' }, 'BATON_TEMPORAL_STORE'],
])('a worker with another %s says so at both ends, and does nothing', async ([, env, remedy], context) => {
  const [ws] = checkouts(1, context.onTestFinished);
  const [worker, app] = await Promise.all([ws.worker({ env }), ws.app()]);
  const errors = [];
  app.watch(({ message }) => message && errors.push(message), { workflows: false });
  await ws.start([sh('a', 'touch ran')], { large: 'x'.repeat(5000) });
  await until(() => expect([worker.output(), errors.join()]).toEqual(Array(2).fill(expect.stringContaining(remedy))));
  expect(ws.exists('ran')).toBe(false);
});

test.concurrent("an activity's exception reaches the user, and not Temporal", async (context) => {
  const [ws] = checkouts(1, context.onTestFinished);
  await ws.worker();
  ws.write('../store/runs', 'in the way');
  const { runId, error } = await ws.run([sh('a', 'true')]);
  const history = JSON.stringify(await temporal.cli('workflow', 'show', '-w', runId));
  expect(error).toContain(ws.base);
  expect([history.includes('ACTIVITY_TASK_FAILED'), history.includes(ws.base)]).toEqual([true, false]);
});

test.concurrent('a cancel waits for a worker that is only busy', async (context) => {
  const [ws] = checkouts(1, context.onTestFinished);
  const [worker, app] = await Promise.all([ws.worker(), ws.app()]);
  const warnings = [];
  app.watch(({ message }) => message && warnings.push(message), { workflows: false });
  const { runId } = await ws.run([gate('gate')]);
  worker.child.kill('SIGSTOP');
  const cancelled = app.cancel(runId);
  await ws.start([sh('later', 'true')]);
  await Promise.race([cancelled, until(() => expect(warnings).toEqual([expect.stringContaining('are busy')]))]);
  worker.child.kill('SIGCONT');
  await cancelled;
  expect((await app.settled(runId)).status).toBe('cancelled');
});

test.concurrent('a worker at another commit refuses, and names both', async (context) => {
  const [here, there] = checkouts(2, context.onTestFinished);
  const commits = [here, there].map(({ root, env, base }) => {
    const git = (...words) => execFileSync('git', words, { cwd: root, env, encoding: 'utf8' });
    git('init', '-q', '-b', 'main');
    git('-c', 'user.name=T', '-c', 'user.email=t@example.com', 'commit', '-q', '--allow-empty', '-m', base);
    return git('rev-parse', 'HEAD').slice(0, 10);
  });
  await there.worker();
  const { error } = await here.run([sh('a', 'touch ran')]);
  expect(error).toContain(`is at commit ${commits[1]}, and this run needs ${commits[0]}`);
  expect(there.exists('ran')).toBe(false);
});
