import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createSecureServer, createServer } from 'node:http2';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { specOf } from '../../src/triggers/schedule/calendars.ts';
import { workspace } from '../support/workspace.ts';

const steps = [{ id: 'say', type: 'shell', command: 'true' }];

/** Listens as a cluster would, keeps the headers of each call, and refuses it. */
async function doorman(server) {
  const calls = [];
  server.on('stream', (stream, headers) => {
    calls.push(headers);
    const refusal = { 'content-type': 'application/grpc', 'grpc-status': '16', 'grpc-message': 'no entry' };
    stream.respond({ ':status': 200, ...refusal }, { endStream: true });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { calls, address: `127.0.0.1:${server.address().port}` };
}

test('TLS and the API key reach the connection', async () => {
  const ws = workspace();
  const [key, cert] = [join(ws.base, 'key.pem'), join(ws.base, 'cert.pem')];
  const request = ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-subj', '/CN=localhost'];
  execFileSync('openssl', [...request, '-keyout', key, '-out', cert], { stdio: 'ignore' });
  const { calls, address } = await doorman(createSecureServer({ key: readFileSync(key), cert: readFileSync(cert) }));
  Object.assign(ws.env, {
    BATON_TEMPORAL_ADDRESS: address,
    TEMPORAL_TLS_SERVER_CA_CERT_PATH: cert,
    TEMPORAL_TLS_SERVER_NAME: 'localhost',
    TEMPORAL_API_KEY: 'sesame',
  });
  await expect(ws.start(steps)).rejects.toThrow(/cannot reach Temporal at .*no entry/);
  expect(calls[0].authorization).toBe('Bearer sesame');
});

test('an untrusted workspace contacts nothing', async () => {
  const { calls, address } = await doorman(createServer());
  const ws = workspace({}, { BATON_TEMPORAL_ADDRESS: address });
  const app = await ws.open({ trusted: false, recover: true });
  await Promise.all([app.runs(), app.firesTriggers()]);
  expect(calls).toEqual([]);
  await (await ws.open()).runs();
  expect(calls).not.toEqual([]);
});

test('without the SDK it says where to add it, and finds it there', async () => {
  const server = createServer();
  const { address } = await doorman(server);
  await once(server.close(), 'close');
  const ws = workspace({}, { BATON_TEMPORAL_ADDRESS: address });
  ws.define('test', steps);
  const copy = join(ws.base, 'baton');
  for (const name of ['dist', 'package.json']) cpSync(resolve(name), join(copy, name), { recursive: true });
  const link = (name, into) => {
    mkdirSync(join(into, 'node_modules'), { recursive: true });
    symlinkSync(resolve('node_modules', name), join(into, 'node_modules', name), 'junction');
  };
  link('@libsql', copy);
  const run = () =>
    spawnSync(process.execPath, [join(copy, 'dist/cli.js'), 'run', 'test'], {
      cwd: ws.root,
      env: ws.env,
      encoding: 'utf8',
    });
  expect(run().stderr).toContain(`npm install --prefix "${ws.env.BATON_HOME}" @temporalio/`);
  link('@temporalio', ws.env.BATON_HOME);
  expect(run().stderr).toMatch(/^[^\n]*cannot reach Temporal[^\n]*\n$/);
}, 60_000);

test.each([
  ['0 9 L * *', [28]],
  ['0 9 * * 2#2', [12]],
  ['0 9 1 * 1', [1, 4, 11, 18, 25]],
])('the days of "%s" are listed for Temporal', (cron, days) => {
  const { calendars } = specOf({ kind: 'schedule', overlap: 'skip', cron }, Date.UTC(2030, 0, 15));
  expect(calendars[1]).toEqual({
    year: 2030,
    month: 'FEBRUARY',
    dayOfMonth: days,
    hour: [9],
    minute: [0],
    second: [0],
  });
});

test('plain cron is one calendar', () => {
  expect(specOf({ kind: 'schedule', overlap: 'skip', cron: '*/30 9-10 * DEC 6-7', timezone: 'UTC' }, 0)).toMatchObject({
    calendars: [{ minute: [0, 30], hour: [9, 10], month: ['DECEMBER'], dayOfWeek: ['SUNDAY', 'SATURDAY'] }],
  });
});
