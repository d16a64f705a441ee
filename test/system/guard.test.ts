import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { guarded } from '../../src/system/guard.ts';
import { isRunning } from '../opencode/processes.ts';

const QUICK = { relayStdin: true, sigtermAfterMs: 0, sigkillAfterMs: 100 };

function start(script: string, settings = {}, inherited = {}) {
  const { command, args, env } = guarded(
    { ...QUICK, command: ['sh', '-c', script], ...settings },
    { PATH: process.env.PATH, ...inherited },
  );
  const child = spawn(command, args, { env });
  onTestFinished(() => void child.stdin.destroy());
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].on('data', (data) => (output[name] += data));
  return { child, output, ended: once(child, 'close').then(() => output) };
}

test("a guarded program gets its input and variables, and neither the key nor the guard's own", async () => {
  const { child, ended } = start(
    'read line; echo "$line $A $B [$WORKFLOW_ENCRYPTION_KEY$BATON_GUARD$ELECTRON_RUN_AS_NODE]"; exit 3',
    { environment: { B: 'b' } },
    { A: 'a', WORKFLOW_ENCRYPTION_KEY: 'k'.repeat(32) },
  );
  child.stdin.write('hello\n');
  expect(await ended).toEqual({ stdout: 'hello a b []\n', stderr: 'It ended with exit code 3.\n' });
});

test('a program that is missing is named', async () => {
  const { ended } = start('', { command: ['no-such-program'] });
  expect((await ended).stderr).toBe('The program "no-such-program" was not found.\n');
});

test.each([
  ['its stdin closes', (child) => child.stdin.destroy()],
  ['it gets SIGTERM', (child) => child.kill()],
])('when %s, the guard kills a group that ignores SIGTERM', async (_, stop) => {
  const { child, output, ended } = start('trap "" TERM; sleep 600 & echo $$ $!; wait');
  await expect.poll(() => output.stdout).toContain('\n');
  stop(child);
  expect((await ended).stderr).toBe('It ended with SIGKILL.\n');
  await expect.poll(() => output.stdout.split(' ').map(Number).map(isRunning)).toEqual([false, false]);
});

test('the shutdown request is answered before any signal, and Ctrl+C stops nothing', async () => {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const shutdownRequest = { url: `http://127.0.0.1:${server.address().port}/end`, headers: { authorization: 'a' } };
  const settings = { shutdownRequest, sigkillAfterMs: 60_000 };
  const { child, output, ended } = start('read line; echo $$; exec sleep 600', settings);
  child.stdin.write('go\n');
  await expect.poll(() => output.stdout).toContain('\n');
  child.kill('SIGINT');
  child.stdin.destroy();
  const [{ method, url, headers }, response] = await once(server, 'request');
  expect([method, url, headers.authorization, isRunning(Number(output.stdout))]).toEqual(['POST', '/end', 'a', true]);
  response.end();
  expect((await ended).stderr).toBe('It ended with SIGTERM.\n');
});
