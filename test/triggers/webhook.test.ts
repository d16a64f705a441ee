import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { cpSync } from 'node:fs';
import { connect } from 'node:net';
import { promisify } from 'node:util';
import { expect, onTestFinished, test, vi } from 'vitest';
import { baton } from '../support/cli.ts';
import { freePort } from '../support/free-port.ts';
import { isSoak } from '../support/soak.ts';
import { sql } from '../support/sql.ts';
import { workspace } from '../support/workspace.ts';
import { bearer, holdPort, post, quick, scene, sign, stamped } from './webhook-scene.ts';

const patiently = { timeout: 20_000 };
const github = (secret, body) => ({ 'x-hub-signature-256': sign(secret, body) });

function rawCall(port, rest) {
  const socket = connect(port, '127.0.0.1').on('error', () => undefined);
  onTestFinished(() => void socket.destroy());
  socket.write(`POST /workflows/hook HTTP/1.1\r\nHost: localhost\r\n${rest}`);
  return socket;
}

test('each kind of auth starts a stored run, and only with the right secret', async () => {
  const { app, call, secret } = await scene();
  const body = '{"text": "привет"}';
  for (const auth of [bearer, (key) => ({ 'x-open-cowork-webhook-secret': key }), stamped, github]) {
    expect((await call(body, auth('wrong', body))).status).toBe(401);
    const { status, runId } = await call(body, auth(secret, body));
    expect(status).toBe(202);
    expect(await app.run(runId)).toMatchObject({ source: 'webhook', inputs: { payload: { text: 'привет' } } });
  }
  for (const auth of [stamped, github]) expect((await call('{"a":2}', auth(secret, '{"a":1}'))).status).toBe(401);
  expect(await app.runs()).toHaveLength(4);
});

test('an unknown id is refused exactly as a wrong secret is', async () => {
  const { url, secret } = await scene();
  const reply = async (...call) => {
    const { headers, ...rest } = await post(...call);
    return { ...rest, headers: [...headers].filter(([name]) => name !== 'date') };
  };
  const wrong = await reply(url, 'not JSON', {});
  expect(wrong.status).toBe(401);
  for (const ending of ['2', '%E0%A4%A']) expect(await reply(url + ending, '{}', bearer(secret))).toEqual(wrong);
  expect((await fetch(url)).status).toBe(405);
  expect((await post(new URL('/', url), '{}')).status).toBe(404);
});

test('a timestamp is good for five minutes either way', async () => {
  const { status, secret } = await scene();
  const at = (minutes) => new Date(Date.now() + minutes * 60_000).toISOString();
  for (const stamp of [at(-4), at(4), String(Date.now()), String(Math.floor(Date.now() / 1000))])
    expect(await status('{}', stamped(secret, '{}', stamp))).toBe(202);
  for (const stamp of [at(-6), at(6), 'now', '']) expect(await status('{}', stamped(secret, '{}', stamp))).toBe(401);
});

test('a signature is good once: at the same moment, in capitals and after a restart', async () => {
  const { app, open, status, secret } = await scene();
  const signed = [stamped(secret, '{}'), github(secret, '{}')];
  for (const headers of signed)
    expect((await Promise.all([1, 2, 3].map(() => status('{}', headers)))).sort()).toEqual([202, 401, 401]);
  await app.close();
  const next = await open();
  for (const headers of signed) {
    const capitals = Object.fromEntries(Object.entries(headers).map(([name, text]) => [name, text.toUpperCase()]));
    expect([await status('{}', headers), await status('{}', capitals)]).toEqual([401, 401]);
  }
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 86_400_000 });
  onTestFinished(() => void vi.useRealTimers());
  expect(await status('{}', { ...signed[1], 'x-github-delivery': 'another' })).toBe(401);
  expect(await next.runs()).toHaveLength(2);
});

test("GitHub's ping is answered and runs nothing", async () => {
  const { app, status, secret } = await scene();
  const body = '{"zen":"Be brief.","hook_id":1}';
  expect(await status(body, { ...github(secret, body), 'x-github-event': 'ping' })).toBe(200);
  expect(await status(body, github(secret, body))).toBe(200);
  expect(await status(body, { 'x-github-event': 'ping' })).toBe(401);
  expect(await app.runs()).toEqual([]);
});

test('the body is a JSON object whose keys fill declared inputs only', async () => {
  const inputs = { count: 'integer', note: { type: 'string', default: 'none' } };
  const { app, call, status } = await scene({ inputs });
  const deep = `{"count":1,"a":${'['.repeat(50_000)}${']'.repeat(50_000)}}`;
  for (const body of ['', '[]', 'null', '{', 'count=1', '{"count":"x"}', deep]) expect(await status(body)).toBe(400);
  expect(await call('{}')).toMatchObject({ status: 400, error: expect.stringContaining('Missing input: count') });
  const payload = { count: '3', note: null, other: 1, payload: 'inner' };
  const { runId } = await call(`\uFEFF${JSON.stringify(payload)}`);
  expect((await app.run(runId)).inputs).toEqual({ count: 3, note: 'none', payload });
});

test('a secret of any type is masked in the payload, wherever that goes', async () => {
  const secrets = { flag: true, pin: 4711, options: { dry: false } };
  const { ws, app, call } = await scene({
    inputs: { flag: 'boolean', pin: 'number', options: 'object' },
    secrets: Object.keys(secrets),
    steps: [
      { id: 'copy', type: 'eval', script: 'return inputs.payload' },
      { id: 'say', type: 'shell', command: 'echo {{steps.copy.result.flag}} {{inputs.pin}} | tee used' },
    ],
  });
  const { runId } = await call(JSON.stringify({ ...secrets, flag: 'yes', open: true }));
  const { steps } = await app.settled(runId);
  const masked = { flag: '***', pin: '***', options: '***', open: true };
  expect([(await app.run(runId)).inputs.payload, steps.copy.output.result]).toEqual([masked, masked]);
  expect([steps.say.output.stdout, ws.read('used')]).toEqual(['*** ***', 'true 4711\n']);
});

test('a secret input reaches its step and is masked in the payload too', async () => {
  const { ws, app, call, secret } = await scene({
    inputs: { token: 'string', pin: 'number' },
    secrets: ['token', 'pin'],
    steps: [{ id: 'use', type: 'shell', command: 'echo {{inputs.payload.token}} | tee used' }],
  });
  const { runId } = await call('{"token":"hush-hush-hush","pin":"7.654321e6"}');
  await app.settled(runId);
  expect(ws.read('used')).toBe('hush-hush-hush\n');
  const stored = ['', '-wal'].map((ending) => ws.read(`.opencode/data/workflows.db${ending}`)).join();
  for (const text of ['hush-hush', '654321', secret]) expect(stored.includes(text), text).toBe(false);
});

test('409 while paused, which spends no signature, and when overlap skips', async () => {
  const { app, status, secret } = await scene({
    trigger: { webhook: true, overlap: 'skip' },
    steps: [{ id: 'long', type: 'wait', durationMs: 600_000 }],
  });
  await app.pause('hook', true);
  expect([await status('{}', github(secret, '{}')), await status('{}', {})]).toEqual([409, 401]);
  await app.pause('hook', false);
  expect([await status('{}', github(secret, '{}')), await status()]).toEqual([202, 409]);
});

test('413 comes before a large body has ended, and stalled or broken clients hold nothing up', async () => {
  const { status, port } = await scene();
  const limit = 1024 * 1024;
  rawCall(port, 'Content-Length: 10\r\n\r\n{');
  rawCall(port, 'Content-Length: 10\r\n\r\n{').end();
  rawCall(port, 'no header\r\n\r\n');
  for (const rest of [
    `Content-Length: ${limit + 1}\r\n\r\n`,
    `Content-Length: ${limit + 1}\r\nExpect: 100-continue\r\n\r\n`,
    `Transfer-Encoding: chunked\r\n\r\n${(limit + 1).toString(16)}\r\n${' '.repeat(limit + 1)}\r\n`,
  ])
    expect(String(await once(rawCall(port, rest), 'data'))).toMatch(/^HTTP\/1.1 413/);
  expect(await status('{}'.padEnd(limit))).toBe(202);
});

test('429 past the rate, which strangers and replays do not use up', async () => {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const { call, status, secret } = await scene({}, { BATON_WEBHOOK_RATE: '2' });
  expect(await status('{}', github(secret, '{}'))).toBe(202);
  for (const headers of [{}, {}, github(secret, '{}'), github(secret, '{}')])
    expect(await status('{}', headers)).toBe(401);
  expect((await Promise.all([status(), status()])).sort()).toEqual([202, 429]);
  vi.advanceTimersByTime(45_000);
  expect((await call()).headers.get('retry-after')).toBe('15');
  vi.advanceTimersByTime(15_000);
  expect(await status()).toBe(202);
});

test('the curl example works in sh', async () => {
  const inputs = { who: { default: `it's "$HOME"` }, size: { enum: ['s', 'm'] }, count: 'integer', tags: 'array' };
  const { ws, app, curl } = await scene({ inputs: { ...inputs, key: { default: 'private' } }, secrets: ['key'] });
  const { stdout } = await promisify(execFile)('sh', ['-c', curl], { env: ws.env });
  const payload = { who: `it's "$HOME"`, size: 's', count: 1, tags: [] };
  expect((await app.run(JSON.parse(stdout).runId)).inputs).toMatchObject({ ...payload, payload });
  expect(curl).not.toContain('private');
});

test('another process with another setting gives the live address, and regenerates at once', async () => {
  const { ws, app, status, url, secret } = await scene();
  expect((await app.webhook('hook')).secret).toBe(secret);
  const env = { BATON_WEBHOOK_PORT: String(await freePort()) };
  const { json } = await baton(ws, ['webhook', 'hook', '--regenerate', '--json'], { env });
  expect(json.url).toBe(url);
  expect([await status(), await status('{}', bearer(json.secret))]).toEqual([401, 202]);
});

test('a secret that the key cannot open is refused, and not silently replaced', async () => {
  const { app, open, status, warnings } = await scene({}, { WORKFLOW_ENCRYPTION_KEY: 'a'.repeat(32) });
  await app.close();
  const next = await open({ env: { WORKFLOW_ENCRYPTION_KEY: 'b'.repeat(32) } });
  expect([await status(), await status('{}', {})]).toEqual([401, 401]);
  await expect.poll(() => warnings, patiently).toEqual([expect.stringContaining('regenerate')]);
  await expect(next.webhook('hook')).rejects.toThrow('another key');
  expect(await status('{}', bearer((await next.webhook('hook', { regenerate: true })).secret))).toBe(202);
});

test('two workspaces keep ports and secrets of their own, in whichever order they open', async () => {
  const first = await scene();
  expect(String(first.port)).toBe(first.ws.env.BATON_WEBHOOK_PORT);
  const second = await scene({}, first.ws.env);
  expect(second.port).toBeGreaterThan(first.port);
  await Promise.all([first.app.close(), second.app.close()]);
  for (const { open, url, status } of [second, first]) {
    expect((await (await open()).webhook('hook')).url).toBe(url);
    expect(await status()).toBe(202);
  }
  expect(await second.status('{}', bearer(first.secret))).toBe(401);
});

test('a copy of a workspace does not take its secret along', async () => {
  const { ws, app, secret } = await scene();
  await app.close();
  const copy = workspace({}, ws.env);
  cpSync(ws.root, copy.root, { recursive: true });
  const other = await copy.open({ recover: true });
  await other.enable(copy.path('.opencode/workflows/hook.yaml'));
  expect((await post((await other.webhook('hook')).url, '{}', bearer(secret))).status).toBe(401);
});

test('a taken port is reported once, and used when it is free', async () => {
  const { port, release } = await holdPort();
  const { app, status, warnings } = await scene({}, { BATON_WEBHOOK_PORT: String(port) });
  await expect.poll(() => warnings.join(), patiently).toContain(`Port ${port} is taken`);
  await app.firesTriggers();
  await release();
  await expect.poll(() => status().catch(() => 0), patiently).toBe(202);
  expect(warnings).toHaveLength(1);
});

test('each accepted call gives exactly one run, across a kill', { timeout: 180_000 }, async () => {
  const [before, after] = isSoak ? [600, 400] : [120, 80];
  const ws = workspace({}, { BATON_WEBHOOK_PORT: String(await freePort()) });
  ws.define('hook', { trigger: { webhook: true }, steps: quick });
  const { url, secret } = await (await ws.app()).webhook('hook');
  const accepted = [];
  async function serve(calls) {
    const served = baton(ws, ['serve']);
    await expect.poll(() => post(url, '{}').catch(() => ({})), patiently).toMatchObject({ status: 401 });
    const caller = async () => {
      while (calls-- > 0) accepted.push((await post(url, '{}', bearer(secret))).runId);
    };
    await Promise.all(Array.from({ length: 20 }, caller));
    return () => (served.child.kill('SIGKILL'), served);
  }
  const kill = await serve(before);
  await kill();
  const stop = await serve(after);
  const unfinished = () => sql(ws, "SELECT status FROM baton_runs WHERE status != 'completed' LIMIT 3");
  await expect.poll(unfinished, { timeout: 90_000, interval: 250 }).toEqual([]);
  await stop();
  expect(sql(ws, 'SELECT id FROM baton_runs ORDER BY id').map(({ id }) => id)).toEqual(accepted.sort());
  expect(accepted).toHaveLength(before + after);
});
