import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { Worker } from 'node:worker_threads';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../src/vscode/engine/protocol.ts';
import { workspace } from '../support/workspace.ts';

const entry = new URL('../../dist/worker.js', import.meta.url).href;

/** The engine's thread, which also says what scripts it has compiled and what threads and processes it has started. */
const WATCHED = `
const { workerData: { port, entry } } = require('node:worker_threads');
const [session, seen] = [new (require('node:inspector').Session)(), []];
session.connect();
session.on('Debugger.scriptParsed', ({ params }) => seen.push(params.url));
session.post('Debugger.enable');
for (const name of ['worker_threads', 'child_process'])
  require('node:diagnostics_channel').subscribe(name, () => seen.push(name));
port.on('message', () => port.postMessage(seen));
import(entry);`;

// The bundler heads each module's code with its path.
const HEAVY =
  /^\/\/ .*(quickjs|node_modules\/jiti\/|@opencode-ai\/|src\/sandbox\/pool|src\/agents\/opencode\/common\/server-process)/m;

async function activated(ws) {
  const { port1, port2 } = new MessageChannel();
  const workerData = { port: port2, entry };
  const worker = new Worker(WATCHED, { eval: true, env: ws.env, workerData, transferList: [port2] });
  onTestFinished(() => worker.terminate());
  const calls = connect(worker, { changed() {}, logged() {} });
  await calls.open({ root: ws.root, settings: {}, trusted: true });
  return {
    call: (method, ...args) => calls.call(ws.root, method, args),
    async heavy() {
      port1.postMessage('');
      const [seen] = await once(port1, 'message');
      const files = seen.filter((url) => url.startsWith('file:'));
      const started = seen.filter((name) => name === 'worker_threads' || name === 'child_process');
      return [...started, ...files.flatMap((url) => HEAVY.exec(readFileSync(new URL(url), 'utf8'))?.[0] ?? [])];
    },
  };
}

test('activation loads no sandbox, jiti or OpenCode, and a run loads what it needs', async () => {
  const ws = workspace({ '.opencode/workflows/coded.ts': "export default { id: 'coded', steps: [] };" });
  await ws.run([{ id: 'pause', type: 'wait', durationMs: 0 }]);
  ws.define('sum', [{ id: 'sum', type: 'eval', script: 'return 1 + 1' }]);
  ws.define('ask', [{ id: 'ask', type: 'agent', agent: 'build', prompt: 'Hello' }]);
  const { call, heavy } = await activated(ws);
  expect((await call('workflows')).map(({ id }) => id)).toEqual(['ask', 'coded', 'sum', 'test']);
  expect(await call('runs', {})).toHaveLength(1);
  expect(await heavy()).toEqual([]);

  await call('settled', await call('start', { workflow: 'sum', source: 'test' }));
  expect(await heavy()).toEqual(expect.arrayContaining(['worker_threads', '// src/sandbox/pool']));
  await call('close');
});

test('other calls are answered while many workflows are parsed', async () => {
  const ws = workspace();
  for (let index = 0; index < 50; index++) ws.define(`flow${index}`, [{ id: 'pause', type: 'wait', durationMs: 0 }]);
  const app = await ws.app();
  const listing = app.workflows();
  const otherWork = new Promise((resolve) => setImmediate(resolve, 'other work'));
  expect(await Promise.race([listing, otherWork])).toBe('other work');
  expect(await listing).toHaveLength(50);
});
