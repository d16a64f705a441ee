import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { assistant } from '../../src/language/assist/assistant.ts';
import { crash, gate, isRunning, lines } from '../recovery/scene.ts';
import { baton } from '../support/cli.ts';
import { freePort } from '../support/free-port.ts';
import { commitAll } from '../support/git.ts';
import { httpServer } from '../support/http-server.ts';
import { sh, untilFile } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';
import { get, living, SERVER, serving, visit } from './server.ts';

const logOf = async (ws, runId) => (await (await ws.app()).log(runId, 'main/dev', 0)).text;

/** As a restart of the machine would, without a word to the run. */
async function loseKeeper(ws) {
  const [name] = readdirSync(ws.stored('runs/services'));
  const { keeper } = JSON.parse(readFileSync(ws.stored(`runs/services/${name}`), 'utf8'));
  process.kill(keeper.pid, 'SIGKILL');
  await expect.poll(() => isRunning(keeper.pid)).toBe(false);
}

test('it serves and logs, masked, after the command has left, and ends when another answers', async () => {
  const [ws, port] = [workspace(SERVER, { API_TOKEN: 'first-secret-value' }), await freePort()];
  const url = `http://127.0.0.1:${port}/`;
  const login = sh('login', 'printf later-%s secret-value', { secretOutputs: ['stdout'] });
  const dev = serving(port, { ready: url, command: `setsid sleep 600 & echo $! >> pids; node server.cjs ${port}` });
  ws.define('w', { steps: [dev, login, gate('look'), visit()], finally: [visit('last')] });
  const { stdout } = await baton(ws, ['run', 'w']);
  expect(stdout).toContain(`Service dev: Serving at ${url}`);
  const [{ runId }] = await (await ws.app()).runs();
  const following = baton(ws, ['logs', runId, 'dev', '--follow']);
  expect(await get(`${url}first-secret-value/later-secret-value`)).toContain('hello');
  await expect.poll(() => logOf(ws, runId)).toContain('asked for /***/***\n');
  expect(living(ws)).toHaveLength(2);

  expect((await baton(ws, ['resume', runId, '--json'])).json).toMatchObject({
    status: 'completed',
    services: { dev: { status: 'stopped' } },
    steps: { visit: { status: 'completed' }, last: { status: 'completed' } },
  });
  expect(living(ws)).toEqual([]);
  expect((await following).stdout).toContain('asked for /***/***');
});

describe('it ends with a run that', () => {
  test.for([
    ['fails', { steps: [serving(), sh('bad', 'exit 1')] }, 'failed'],
    ['runs out of time', { steps: [serving(), gate('look', { timeout: 50 })] }, 'failed'],
  ])('%s', async ([, definition, status]) => {
    const ws = workspace(SERVER);
    const runId = await ws.start(definition);
    await expect.poll(async () => (await (await ws.app()).report(runId)).status).toBe(status);
    expect([lines(ws, 'pids').length, living(ws)]).toEqual([1, []]);
  });

  test('another process cancels', async () => {
    const ws = workspace(SERVER);
    const { runId } = await ws.run([serving(), gate('look')]);
    await baton(ws, ['cancel', runId]);
    expect(living(ws)).toEqual([]);
  });

  test('is deleted with all the history', async () => {
    const ws = workspace(SERVER);
    await ws.run([serving(), gate('look')]);
    rmSync(ws.stored(), { recursive: true });
    await expect.poll(() => living(ws)).toEqual([]);
  });
});

describe('it is not ready', () => {
  test('where something else has its address', async () => {
    const [ws, other] = [workspace(SERVER), await httpServer((_, response) => response.end())];
    for (const ready of [other.url, { port: new URL(other.url).port }])
      expect((await ws.run([serving(1, { ready })])).error).toContain('Something else already');
    expect(lines(ws, 'pids')).toEqual([]);
  });

  test('where it ends first, or its time does', async () => {
    const [ws, port] = [workspace(SERVER), await freePort()];
    const errorOf = async (more) => (await ws.run([serving(port, more)])).error;
    expect(await errorOf({ command: 'echo no config; exit 2' })).toMatch(/before it was ready.*code 2:\nno config/);
    expect(await errorOf({ command: 'sleep 600 & echo $! >> pids' })).toContain('stay in the foreground');
    expect(await errorOf({ command: 'nowhere', safe: true, args: [] })).toContain('"nowhere" was not found');
    expect(await errorOf({ ready: { log: 'never' }, timeout: 400 })).toContain('no line that matches /never/');

    const runId = await ws.start([serving(port, { ready: `http://127.0.0.1:${port}/missing` })]);
    await expect.poll(() => logOf(ws, runId)).toMatch(/missing\n.*missing/);
    await (await ws.app()).cancel(runId);
    expect((await (await ws.app()).settled(runId)).steps.dev.status).toBe('cancelled');
    expect(living(ws)).toEqual([]);
  });
});

test('a death shows at once, reaches the waiting run through a window, and counts once', async () => {
  const ws = workspace(SERVER);
  const { runId, services } = await ws.run([serving(), gate('look')]);
  const app = await ws.app();
  await get(`${services.dev.url}die`).catch(() => undefined);
  await expect.poll(async () => (await app.report(runId)).failures).toBe(1);
  expect((await baton(ws, ['status', runId])).stdout).toMatch(/Service dev: Died.*exit code 3:.*asked for \/die/s);
  const window = await ws.open({ recover: true });
  await expect.poll(async () => (await window.runs())[0]).toMatchObject({ status: 'suspended', failures: 1 });
  await app.resume(runId);
  expect(await app.settled(runId)).toMatchObject({
    status: 'completed',
    failures: 1,
    services: { dev: { status: 'died' } },
  });
});

test('a condition, a case and `finally` read a death that no process has seen yet', async () => {
  const ws = workspace(SERVER);
  const tell = sh('tell', 'echo {{steps.dev.error}}');
  const died = '{{steps.dev.failed}}';
  for (const more of [
    { steps: [{ ...tell, condition: died }] },
    { steps: [{ id: 'route', type: 'branch', cases: [{ id: 'down', when: died, runSteps: [tell] }] }] },
    { steps: [], finally: [tell] },
  ]) {
    const { runId, services } = await ws.run({ ...more, steps: [serving(), gate('look'), ...more.steps] });
    const app = await ws.app();
    await get(`${services.dev.url}die`).catch(() => undefined);
    await expect.poll(async () => (await app.report(runId)).failures).toBe(1);
    await app.resume(runId);
    await app.settled(runId);
    expect((await app.step(runId, 'tell'))?.output?.stdout).toContain('exit code 3');
  }
});

test('its input stays open, unless it is given one', async () => {
  const ws = workspace(SERVER);
  const stopsAtEnd = { command: `(node server.cjs &); test -p /dev/stdin; cat; exit 5`, shell: 'bash' };
  const { status, failures } = await ws.run([serving(0, stopsAtEnd), visit()]);
  expect([status, failures, living(ws)]).toEqual(['completed', undefined, []]);
  expect((await ws.run([serving(0, { command: 'cat; exit 5', stdin: 'given' })])).error).toContain('code 5:\ngiven');
});

test('a trial of a later step uses the one of a run that waits, or else starts its own', async () => {
  const [ws, port] = [workspace(SERVER), await freePort()];
  const { runId } = await ws.run([serving(port, { ready: `http://127.0.0.1:${port}` }), visit(), gate('look')]);
  const app = await ws.app();
  const tried = async () => app.settled(await app.tryStep({ workflow: 'test', step: 'visit', source: 'test' }));
  const borrowed = { status: 'completed', steps: { dev: { pinned: true } } };
  expect([await tried(), await tried()]).toMatchObject([borrowed, borrowed]);
  await app.cancel(runId);
  await app.settled(runId);
  expect(await tried()).toMatchObject({ status: 'completed', services: { dev: { status: 'stopped' } } });
  expect([lines(ws, 'pids').length, living(ws)]).toEqual([2, []]);
});

test('one that was lost starts again before the next step, which sees its new address', async () => {
  const ws = workspace(SERVER);
  const { runId } = await ws.run([serving(), gate('look'), visit(), gate('again')]);
  const app = await ws.app();
  await loseKeeper(ws);
  expect((await app.report(runId)).services.dev.status).toBe('lost');
  await app.resume(runId);
  expect(await app.settled(runId)).toMatchObject({
    status: 'suspended',
    services: { dev: { status: 'serving', restarts: 1 } },
  });
  expect(living(ws)).toEqual(lines(ws, 'pids').slice(1));
  await app.resume(runId);
  expect((await app.settled(runId)).failures).toBeUndefined();
  expect(living(ws)).toEqual([]);
});

test('a kill leaves one that is ready serving, and takes one that is not', async () => {
  const ws = workspace(SERVER);
  const slow = sh('slow', `echo $$ >> pids; ${untilFile('go')}; echo up; sleep 600`, {
    background: true,
    ready: { log: '^up$' },
  });
  const { runId } = await crash(ws, [serving(), slow, visit()], () => lines(ws, 'pids').length === 2);
  await expect.poll(() => living(ws)).toEqual(lines(ws, 'pids').slice(0, 1));
  ws.write('go', '');
  expect((await baton(ws, ['resume', runId, '--json'])).json.status).toBe('completed');
  expect([lines(ws, 'pids').length, living(ws)]).toEqual([3, []]);
});

test('a rerun starts it again, and reuses what had finished after it', async () => {
  const [ws, port] = [workspace(SERVER), await freePort()];
  const check = sh('check', 'test -e fixed');
  const { runId } = await ws.run([
    serving(port),
    sh('seed', 'true'),
    check,
    visit('visit', { url: `http://127.0.0.1:${port}` }),
  ]);
  ws.write('fixed', '');
  const app = await ws.app();
  const again = await app.settled(await app.rerun(runId, { source: 'test', inDoubt: 'reuse' }));
  expect(again).toMatchObject({ status: 'completed', services: { dev: { port } }, steps: { seed: { reused: true } } });
  expect([lines(ws, 'pids').length, living(ws)]).toEqual([2, []]);
});

test('a later round or item takes the place of one at its address, and other items keep theirs', async () => {
  const [ws, port] = [workspace(SERVER), await freePort()];
  const each = (id, dev) => ({ id, type: 'iterator', items: [1, 2], runSteps: [dev] });
  const { runId, services } = await ws.run([
    { id: 'rounds', type: 'repeat', max: 2, runSteps: [serving(0, { env: { N: '{{inputs.index}}' } })] },
    each('same', serving(port)),
    each('own', serving(0, { env: { ITEM: '{{inputs.item}}' } })),
    gate('look'),
  ]);
  const statuses = Object.values(services).map(({ status }) => status);
  expect(statuses).toEqual(['stopped', 'serving', 'stopped', 'serving', 'serving', 'serving']);
  expect(living(ws)).toHaveLength(4);
  await (await ws.app()).resume(runId);
  await (await ws.app()).settled(runId);
  expect(living(ws)).toEqual([]);
});

test("a nested workflow's goes on, unless it is in that workflow's own worktree", async () => {
  const ws = workspace(SERVER);
  const dev = serving(0, { env: { PIDS: ws.path('pids') } });
  ws.define('plain', [dev]);
  ws.define('apart', { worktree: true, steps: [dev, visit()] });
  commitAll(ws);
  const { steps } = await ws.run([
    { id: 'plain', type: 'workflow', workflow: 'plain' },
    { id: 'apart', type: 'workflow', workflow: 'apart' },
    gate('look'),
  ]);
  expect(steps.apart.output.result.text).toContain('worktrees');
  expect(living(ws)).toEqual(lines(ws, 'pids').slice(0, 1));
});

test('its log keeps only its end, hides secret outputs, and a flood stops it', async () => {
  const ws = workspace({}, { BATON_MAX_OUTPUT: '12' });
  const command = `echo 'Open http://localhost:1/?key=abcdefghijkl'; ${untilFile('go')}; seq 1500000; ${untilFile('flood')}; yes`;
  const { runId } = await ws.run([
    serving(0, { command, ready: { log: 'Open' }, secretOutputs: ['url'] }),
    gate('look'),
  ]);
  const app = await ws.app();
  await expect.poll(() => logOf(ws, runId)).toBe('Open ***\n');
  ws.write('go', '');
  await expect.poll(async () => (await app.log(runId, 'main/dev', -8)).text).toBe('1500000\n');
  expect(await logOf(ws, runId)).toMatch(/^\[Earlier lines were dropped.*\n\d+\n/);
  expect((await app.log(runId, 'main/dev', 0)).size).toBeLessThan(8 * 2 ** 20);
  ws.write('flood', '');
  await expect.poll(async () => (await app.report(runId)).services.dev.error).toContain('more than 12 MB in a minute');
});

test('it goes on when its folder becomes a repository, which moves the history', async () => {
  const ws = workspace(SERVER);
  ws.define('w', [serving(), gate('look'), visit()]);
  const { runId } = (await baton(ws, ['run', 'w', '--json'])).json;
  commitAll(ws);
  expect((await baton(ws, ['resume', runId, '--anyway', '--json'])).json.status).toBe('completed');
  expect([lines(ws, 'pids').length, living(ws)]).toEqual([1, []]);
});

test.for([
  [{ ready: 'localhost:3000' }, 'Give a URL such as'],
  [{ ready: 'http://localhost:99999' }, 'Give a URL such as'],
  [{ ready: { port: '{{run.id}}' } }, 'number'],
  [{ ready: { port: 3000, log: 'up' } }, 'either "port" or "log"'],
  [{ ready: { log: '(' } }, 'must be a regular expression'],
  [{ background: false }, '"ready" needs "background: true"'],
])('%j is refused', async ([more, why]) => {
  const ws = workspace(SERVER);
  const refusal = await ws.run([serving(0, more)]).then(
    ({ error }) => error,
    ({ message }) => message,
  );
  expect(refusal).toContain(why);
  expect(lines(ws, 'pids')).toEqual([]);
});

test('completion knows its fields and its address', () => {
  const labels = (marked) =>
    assistant.complete(marked.replace('‸', ''), 'yaml', marked.indexOf('‸'), {}).map(({ label }) => label);
  const step = 'steps:\n  - id: dev\n    type: shell\n    command: serve\n    background: true\n';
  expect(labels(`${step}    ready:\n      ‸\n`)).toEqual(['port', 'log']);
  expect(labels(`${step}  - { id: a, type: http, url: "{{steps.dev.‸}}" }\n`)).toContain('url');
});
