import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { onTestFinished } from 'vitest';
import { freePort } from '../support/free-port.ts';
import { workspace } from '../support/workspace.ts';

export const quick = [{ id: 'rest', type: 'wait', durationMs: 0 }];

/** Holds a port that the system chose, until it is released. */
export async function holdPort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return { port: server.address().port, release: () => once(server.close(), 'close') };
}

export async function post(url, body, headers) {
  const response = await fetch(url, { method: 'POST', body, headers: { connection: 'close', ...headers } });
  return { status: response.status, headers: response.headers, ...(await response.json()) };
}

export const bearer = (secret) => ({ authorization: `Bearer ${secret}` });
export const sign = (secret, text) => `sha256=${createHmac('sha256', secret).update(text).digest('hex')}`;

export const stamped = (secret, body, stamp = new Date().toISOString()) => ({
  'x-open-cowork-timestamp': stamp,
  'x-open-cowork-signature': sign(secret, `${stamp}.${body}`),
});

/** A workspace whose workflow `hook` is enabled, in an app that fires. */
export async function scene(definition = {}, env = {}) {
  const ws = workspace({}, { BATON_WEBHOOK_PORT: String(await freePort()), ...env });
  const file = ws.define('hook', { trigger: { webhook: true }, steps: quick, ...definition });
  const warnings = [];
  async function open(options = {}) {
    const app = await ws.open({ recover: true, ...options });
    app.watch((change) => change.type === 'error' && warnings.push(change.message), { workflows: false });
    await app.enable(file);
    await app.firesTriggers();
    return app;
  }
  const app = await open();
  const address = await app.webhook('hook');
  const call = (body = '{}', headers = bearer(address.secret)) => post(address.url, body, headers);
  const status = async (body, headers) => (await call(body, headers)).status;
  return { ws, app, open, warnings, call, status, ...address, port: Number(new URL(address.url).port) };
}
