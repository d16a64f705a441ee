import { expect, onTestFinished, test } from 'vitest';
import { gate, held, isRunning, lines } from '../recovery/scene.ts';
import { baton } from '../support/cli.ts';
import { sh } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';

/** A step that adds the id of the process that drives its run to `drivers`. */
const driver = (id) => sh(id, 'echo $PPID >> drivers');

function scene(steps, env = {}) {
  const ws = workspace({}, env);
  ws.define('w', steps);
  const ended = () => expect.poll(() => lines(ws, 'drivers').filter(isRunning)).toEqual([]);
  onTestFinished(async () => {
    for (const pid of lines(ws, 'drivers').filter(isRunning)) if (+pid !== process.pid) process.kill(+pid);
  });
  return { ws, ended, working: (count = 1) => expect.poll(() => lines(ws, 'pids')).toHaveLength(count) };
}

test('a detached run outlives its command, has no process while it waits, and goes on apart once answered', async () => {
  const last = sh(
    'last',
    'echo "$STAGE ${ELECTRON_RUN_AS_NODE-none} ${WORKFLOW_ENCRYPTION_KEY-none}" {{inputs.password}}',
  );
  const steps = [driver('first'), gate('gate'), driver('second'), held('held'), last];
  const { ws, ended, working } = scene(steps, { WORKFLOW_ENCRYPTION_KEY: 'k'.repeat(32) });
  const started = await baton(ws, ['run', 'w', '--detach', 'password=hunter2-hunter2'], { env: { STAGE: 'beta' } });
  const runId = started.stdout.trim();
  expect(started).toMatchObject({
    code: 0,
    stderr: expect.stringContaining(`baton logs ${runId.slice(0, 8)} --follow`),
  });
  const app = await ws.app();
  expect(await app.settled(runId)).toMatchObject({ status: 'suspended', background: true });
  await ended();

  expect(await baton(ws, ['resume', runId, '--json'])).toMatchObject({ code: 0, json: { runId, status: 'running' } });
  await working();
  expect(new Set(lines(ws, 'drivers')).size).toBe(2);
  expect((await baton(ws, ['runs'])).stdout).toMatch(/running.*in the background/);
  ws.write('go', '');
  expect(await app.settled(runId)).toMatchObject({ status: 'completed', result: { stdout: 'beta none none ***' } });
  await ended();
});

test('a window that closes leaves the run at work, and the next one leaves it there and can cancel it', async () => {
  const { ws, ended, working } = scene({ steps: [driver('first'), held('held')], finally: [driver('last')] });
  const window = await ws.open({ recover: true });
  const runId = await window.start({ workflow: 'w', background: true, source: 'editor' });
  await working();
  await window.close();
  const next = await ws.open({ recover: true });
  expect([await next.isStranded(runId), lines(ws, 'pids').map(isRunning)]).toEqual([false, [true]]);
  await next.cancel(runId);
  expect((await next.settled(runId)).status).toBe('cancelled');
  const [first, last] = lines(ws, 'drivers');
  expect([last, lines(ws, 'pids').map(isRunning)]).toEqual([first, [false]]);
  await ended();
});

test.for(['SIGKILL', 'SIGTERM'])('after %s, a window gives the run a new process', async (signal) => {
  const { ws, ended, working } = scene([
    { ...held('held'), command: `echo $PPID >> drivers; ${held('held').command}`, idempotent: true },
  ]);
  const window = await ws.open({ recover: true });
  const runId = await window.start({ workflow: 'w', background: true, source: 'editor' });
  await working();
  process.kill(+lines(ws, 'drivers')[0], signal);
  await working(2);
  expect(lines(ws, 'pids').map(isRunning)).toEqual([false, true]);
  expect(new Set([...lines(ws, 'drivers'), String(process.pid)]).size).toBe(3);
  ws.write('go', '');
  expect((await window.settled(runId)).status).toBe('completed');
  await ended();
});

test('a rerun can be detached, and bad inputs are refused before anything is', async () => {
  const { ws, ended } = scene({
    inputs: { n: 'number' },
    steps: [sh('check', 'echo $PPID >> drivers; test {{inputs.n}} = 2')],
  });
  const app = await ws.app();
  expect(await baton(ws, ['run', 'w', '-d', 'n=x'])).toMatchObject({ code: 2, stdout: '' });
  const failed = await app.settled(await app.start({ workflow: 'w', inputs: { n: 1 }, source: 'test' }));
  ws.write('drivers', '');
  const { json } = await baton(ws, ['rerun', failed.runId, 'n=2', '--detach', '--json']);
  expect(await app.settled(json.runId)).toMatchObject({ status: 'completed', background: true, rerunOf: failed.runId });
  await ended();
});

test('where no process can be started, the run goes on in the foreground, and says why', async () => {
  const { ws } = scene([sh('only', 'echo done')]);
  const refusal = ws.write('refuse.cjs', "if (process.send) throw new Error('No room');");
  const ran = await baton(ws, ['run', 'w', '--detach'], {
    env: { NODE_OPTIONS: `--require ${JSON.stringify(refusal)}` },
  });
  expect(ran).toMatchObject({ code: 0, stdout: expect.stringMatching(/completed[^]*done/) });
  expect(ran.stderr).toMatch(/goes on here.*background\.log/);
});
