import { expect, test } from 'vitest';
import { baton } from '../support/cli.ts';
import { sh, untilFile } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';
import { scene } from './webhook-scene.ts';

const gate = [{ id: 'gate', type: 'suspend' }];
const patiently = { timeout: 30_000 };

test('with skip, nothing starts while a run waits for a person, but a step can be tried', async () => {
  const { app, status } = await scene({ overlap: 'skip', steps: [sh('first', 'true'), ...gate] });
  const start = () => app.start({ workflow: 'hook', source: 'editor' });
  const [one, other] = await Promise.allSettled([start(), start()]);
  expect([one.status, other.status].sort()).toEqual(['fulfilled', 'rejected']);
  const { runId } = await app.settled(one.value ?? other.value);
  await expect(start()).rejects.toThrow(`Run ${runId.slice(0, 8)} of "hook" waits for an answer`);
  expect(await status()).toBe(409);
  const tried = await app.tryStep({ workflow: 'hook', step: 'first', source: 'editor' });
  expect((await app.settled(tried)).status).toBe('completed');
  await app.cancel(runId);
  await app.settled(runId);
  const { runId: called } = await app.settled(await start());
  await expect(app.rerun(runId, { source: 'editor' })).rejects.toThrow(called.slice(0, 8));
});

test("with queue, a webhook's run waits for one that a person started", async () => {
  const { app, call } = await scene({ overlap: 'queue', steps: gate });
  const first = await app.settled(await app.start({ workflow: 'hook', source: 'editor' }));
  const { runId } = await call();
  expect(await app.run(runId)).toMatchObject({ status: 'pending', queued: { behind: first.runId } });
  await app.resume(first.runId, {});
  expect((await app.settled(runId)).status).toBe('suspended');
});

test('with restart, the earlier run has cleaned up before the new one starts', async () => {
  const ws = workspace();
  const definition = {
    overlap: 'restart',
    steps: [sh('a', 'echo start >> log'), ...gate],
    finally: [sh('z', 'sleep 0.1; echo {{run.status}} >> log')],
  };
  await ws.run(definition);
  expect((await ws.run(definition)).status).toBe('suspended');
  expect(ws.read('log')).toBe('start\ncancelled\nstart\n');
});

test('commands take turns, each with its own credentials, and one that is killed holds up no other', async () => {
  const ws = workspace();
  const work = `echo "$A_TOKEN" >> log; ${untilFile('go')}; echo end >> log`;
  ws.define('deploy', { overlap: 'queue', steps: [sh('a', work)] });
  const app = await ws.app();
  async function queued(A_TOKEN, runs) {
    const command = baton(ws, ['run', 'deploy'], { env: { A_TOKEN } });
    await expect.poll(async () => (await app.runs({})).length, patiently).toBe(runs);
    return { command };
  }
  const commands = [await queued('first-token', 1), await queued('second-token', 2)];
  const { command: killed } = await queued('third-token', 3);
  commands.push(await queued('fourth-token', 4));
  killed.child.kill('SIGKILL');
  await killed;
  ws.write('go', '');
  const ended = await Promise.all(commands.map(({ command }) => command));
  expect(ended.map(({ code }) => code)).toEqual([0, 0, 0]);
  expect(ended[1].stderr).toContain('Waiting its turn behind run');
  expect(ws.read('log').split('\nend\n')).toEqual(['first-token', 'second-token', 'fourth-token', 'fourth-token', '']);
});

test.each([
  [
    'test.yaml',
    'overlap: Skip\ntriggers: [{ webhook: true }, { schedule: "0 9 * * *" }, { event: file.save, pattern: a }]\nsteps: [{ id: a, type: wait, durationMs: 1 }]',
  ],
  ['test.js', "export const meta = { name: 'test', overlap: 'skip', timeout: '5m' };\nreturn 1;"],
])('%s has an overlap, which its triggers take', async (name, text) => {
  const app = await workspace({ [`.opencode/workflows/${name}`]: text }).app();
  const workflow = await app.definition('test');
  expect(new Set([workflow, ...(workflow.triggers ?? [])].map(({ overlap }) => overlap))).toEqual(new Set(['skip']));
});

test('a trigger cannot run in parallel what runs alone', async () => {
  const definition = { overlap: 'queue', trigger: { webhook: true, overlap: 'parallel' }, steps: gate };
  await expect(workspace().run(definition)).rejects.toThrow('lets no two runs go on at once');
});
