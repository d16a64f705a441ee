import { execFile } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { crash, held, lines } from '../recovery/scene.ts';
import { baton } from '../support/cli.ts';
import { sh } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';
import { SERVER, serving } from './server.ts';

const fan = (width, step) => Array.from({ length: width }, (_, index) => ({ ...step, id: `s${index}`, after: [] }));

test('400 commands at once pass with 1,024 descriptors', async () => {
  const ws = workspace();
  ws.define('w', fan(400, sh('', 'echo out; echo err >&2; sleep 0.1')));
  const args = ['--nofile=1024', process.execPath, resolve('dist/cli.js'), 'run', 'w', '--json'];
  const { stdout } = await promisify(execFile)('prlimit', args, { cwd: ws.root, env: ws.env });
  expect(JSON.parse(stdout).status).toBe('completed');
});

test('a command that waits its turn is not timed, and no service or nested workflow holds it up', async () => {
  const ws = workspace(SERVER, { BATON_MAX_PROCESSES: '1' });
  const alone = 'mkdir lock; sleep 0.1; rmdir lock';
  ws.define('inner', fan(3, sh('', alone)));
  const report = await ws.run([
    serving(),
    { id: 'inner', type: 'workflow', workflow: 'inner' },
    sh('long', 'sleep 1.2'),
    sh('short', 'true', { after: ['inner'], timeout: 1000 }),
  ]);
  expect(report).toMatchObject({ status: 'completed' });
});

test('after a kill, only a command that had started is asked about', async () => {
  const ws = workspace({}, { BATON_MAX_PROCESSES: '1' });
  const { runId } = await crash(ws, fan(3, held('')));
  ws.write('go', '');
  const app = await ws.open({ recover: true });
  await expect.poll(async () => (await app.report(runId)).status).toBe('suspended');
  expect((await app.report(runId)).questions).toMatchObject([{ key: 'main/s0#interrupted' }]);
  expect(lines(ws, 'pids')).toHaveLength(3);
});

test('a cancel does not start the commands that wait', async () => {
  const ws = workspace({}, { BATON_MAX_PROCESSES: '2' });
  const runId = await ws.start(fan(5, held('')));
  await expect.poll(() => lines(ws, 'pids')).toHaveLength(2);
  await baton(ws, ['cancel', runId]);
  expect(await (await ws.app()).settled(runId)).toMatchObject({ status: 'cancelled' });
  expect(lines(ws, 'pids')).toHaveLength(2);
  expect(await ws.run([sh('next', 'true')])).toMatchObject({ status: 'completed' });
});

test('a command that prints without end is stopped, and the log does not copy a large output', async () => {
  const ws = workspace({}, { BATON_MAX_OUTPUT: '48' });
  const { runId, error } = await ws.run([sh('flood', 'yes')]);
  expect(error).toContain('printed more than 48 MB');
  const folder = ws.stored(`runs/${runId}`);
  const bytes = readdirSync(folder).reduce((sum, name) => sum + statSync(`${folder}/${name}`).size, 0);
  expect(bytes / 2 ** 20).toBeLessThan(48 + 17);
});
