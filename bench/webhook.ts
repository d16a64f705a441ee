import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { openApp } from '../src/app/open-app.ts';
import { openFloor } from './floor.ts';
import { emptyStep, scratch, sideBySide, type Suite } from './measure.ts';

/** Gives the last run's id. */
export async function callWebhook(url: string, secret: string, times: number): Promise<string> {
  let runId = '';
  for (let made = 0; made < times; made++) {
    const response = await fetch(url, { method: 'POST', headers: { authorization: `Bearer ${secret}` }, body: '{}' });
    if (response.status !== 202) throw new Error(`${url} answered ${response.status}: ${await response.text()}`);
    ({ runId } = (await response.json()) as { runId: string });
  }
  return runId;
}

export const webhook: Suite = async function* () {
  const root = scratch();
  const file = join(root, 'flows/hook.json');
  mkdirSync(join(root, 'flows'));
  writeFileSync(file, JSON.stringify({ id: 'hook', trigger: { webhook: true }, steps: [{ id: 's', ...emptyStep }] }));
  const settings = { home: scratch(), dirs: ['flows'], webhookPort: 0, webhookRate: 0 };
  const app = await openApp({ root, settings, recover: true });
  await app.enable(file);
  const { url, secret } = await app.webhook('hook');
  const calls = (times: number) => async () => app.settled(await callWebhook(url, secret, times));

  const commit = (await openFloor())(1);
  const bare = createServer((request, response) => {
    void json(request)
      .then(commit)
      .then(() => response.writeHead(202).end('{"runId":""}'));
  });
  await once(bare.listen(0, '127.0.0.1'), 'listening');
  const bareUrl = `http://127.0.0.1:${(bare.address() as AddressInfo).port}`;

  const [few, floor, many] = await sideBySide(3, calls(100), () => callWebhook(bareUrl, secret, 100), calls(1000));
  const beside = '`node:http` with one libSQL commit a call';
  yield { work: '100 webhook calls and their runs', baton: few, baseline: floor, beside };
  yield { work: '1,000 webhook calls and their runs', baton: many, baseline: few, beside: '100 calls', target: 12 };
  bare.close();
  await app.close();
};
