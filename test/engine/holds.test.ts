import { expect, test, vi } from 'vitest';
import { runWords } from '../../src/views/waiting-words.ts';
import { baton } from '../support/cli.ts';
import { httpServer } from '../support/http-server.ts';
import { sh, untilFile } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';

test('a run is held only while all its work is, and says that it is being cancelled until it has ended', async () => {
  const { url } = await httpServer((_, response) => response.writeHead(429, { 'retry-after': '50' }).end());
  const ws = workspace();
  const runId = await ws.start({
    steps: [{ id: 'get', type: 'http', url, retry: { attempts: 2 } }, sh('other', untilFile('built'), { after: [] })],
    finally: [sh('last', untilFile('cleaned'))],
  });
  const app = await ws.app();
  const says = (words) => vi.waitFor(async () => expect(runWords(await app.run(runId))).toMatch(words), 30_000);
  await vi.waitUntil(async () => (await app.step(runId, 'get'))?.held, 30_000);
  await says('Running');
  ws.write('built', '');
  await says(/^Waiting for a rate limit, until/);
  expect((await baton(ws, ['status', runId])).stdout).toMatch(/is waiting for a rate limit[^]*get +waiting for a rate/);
  await expect(app.say(runId, 'Hello')).rejects.toThrow('No agent is at work');
  await app.cancel(runId);
  await says('Cancelling');
  expect((await baton(ws, ['runs'])).stdout).toContain('cancelling');
  ws.write('cleaned', '');
  for (const run of [await app.settled(runId), await app.run(runId)])
    expect([run.status, run.held, run.cancelling]).toEqual(['cancelled', undefined, undefined]);
});

test('a command with no terminal says once that its step waits for a rate limit', async () => {
  const server = await httpServer((_, response) => response.writeHead(429, { 'retry-after': '600' }).end());
  const ws = workspace();
  ws.define('fetch', [{ id: 'get', type: 'http', url: server.url, retry: { attempts: 2 } }]);
  const run = baton(ws, ['run', 'fetch']);
  let said = '';
  run.child.stderr.on('data', (text) => (said += text));
  await vi.waitUntil(() => said.includes('rate limit'), 30_000);
  run.child.kill('SIGINT');
  expect((await run).stderr.match(/get waiting for a rate limit, until/g)).toHaveLength(1);
});
