import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openApp } from '../../src/package/index.ts';
import { baton } from '../support/cli.ts';
import { httpServer } from '../support/http-server.ts';
import { js, sh } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';
import { scene } from '../triggers/webhook-scene.ts';
import { scalars, travel } from './travel.ts';

const ID = '1234567890123456789';

test('a value arrives as it left, from every source at every destination', async () => {
  const ws = workspace();
  const app = await ws.app();
  const arrives = fc.asyncProperty(scalars, (json) => travel(ws, app, json));
  await fc.assert(arrives, { numRuns: 10, examples: [[ID], ['3.10']], endOnFailure: true });
});

test('numbers in a file are used as they are written, and in JSON are numbers where JSON can spell them', async () => {
  const server = await httpServer();
  const { steps } = await workspace().run(`
steps:
  - { id: each, type: iterator, items: [3.9, 3.10, 007, 1.0, 0x1F], runStep: { type: shell, command: 'echo {{inputs.item}}' } }
  - { id: fallback, type: shell, command: 'echo {{inputs.none ?? 3.10}}', timeout: 6.0e4 }
  - id: post
    type: http
    method: POST
    url: ${server.url}
    body: { price: 1.50, zip: 01234, phone: +4915, colour: 0xff, 3.10: key }
`);
  expect(steps.each.output.results.map(({ stdout }) => stdout)).toEqual(['3.9', '3.10', '007', '1.0', '0x1F']);
  expect(steps.fallback.output.stdout).toBe('3.10');
  expect(server.requests[0].body).toBe('{"price":1.50,"zip":"01234","phone":"+4915","colour":255,"3.10":"key"}');
});

test('conditions tell long ids apart, and take a respelt number for its value', async () => {
  const ws = workspace();
  const conditions = [
    `inputs.v.id == ${ID}`,
    'inputs.v.id != 1234567890123456788',
    'inputs.v.id > 1234567890123456788',
  ];
  conditions.push('inputs.v.one == 1', '!inputs.v.zero');
  ws.define(
    'w',
    conditions.map((condition, index) => sh(`s${index}`, 'true', { condition: `{{${condition}}}` })),
  );
  const { json } = await baton(ws, ['run', 'w', `v={"id":${ID},"one":1.0,"zero":0.0}`, '--json']);
  expect(Object.values(json.steps).map(({ status }) => status)).toEqual(conditions.map(() => 'completed'));
});

test('the command line takes and prints them whole, in inputs, answers, mocks and results', async () => {
  const ws = workspace({ 'mock.yaml': `get: { body: { id: ${ID} } }` });
  const gate = { id: 'gate', type: 'suspend', resumeSchema: { id: 'integer' } };
  const all = js('all', 'return [inputs.id, inputs.n, steps.get.body.id, steps.gate.data.id]');
  const steps = [{ id: 'get', type: 'http', url: 'http://localhost' }, gate, all];
  ws.define('w', { inputs: { id: 'integer', n: 'number' }, steps });
  const { json } = await baton(ws, ['run', 'w', `id=${ID}`, 'n=2.50', '--mock', 'mock.yaml', '--json']);
  const { stdout } = await baton(ws, ['resume', json.runId, `{"id": ${ID}}`, '--json']);
  expect(stdout.replace(/\s/g, '')).toContain(`"result":[${ID},2.50,${ID},${ID}]`);
  expect(stdout + (await baton(ws, ['status', json.runId])).stdout).not.toContain('$baton');
});

test("a webhook's payload keeps them, and one that is not UTF-8 is refused", async () => {
  const { app, call } = await scene({ steps: [sh('a', 'echo {{inputs.payload.id}}')] });
  expect((await app.settled((await call(`{"id":${ID}}`)).runId)).result.stdout).toBe(ID);
  expect(await call(Buffer.from('{"id":"Zürich"}', 'latin1'))).toMatchObject({
    status: 400,
    error: expect.stringContaining('UTF-8'),
  });
});

test('JavaScript has a long whole number as a BigInt, and any other as a number', async () => {
  const ws = workspace();
  const script = 'const { id, n, all } = inputs.v; return [typeof id, `${id}`, id + 1n, n + 1, all]';
  ws.define(
    'w',
    `steps: [{ id: a, type: eval, script: '${script}' }]\ninputs: { v: { default: { id: ${ID}, n: 1.0, all: [3.1, 3.10] } } }`,
  );
  const { stdout } = await baton(ws, ['run', 'w', '--json']);
  expect(stdout.replace(/\s/g, '')).toContain(`["bigint","${ID}",1234567890123456790,2,[3.1,3.10]]`);

  ws.define('echo', [
    js('a', 'return [...inputs.v, 7n]'),
    sh('b', `echo ${ID}`),
    js('c', 'return [...steps.a.result, JSON.parse(steps.b.stdout)]'),
  ]);
  const app = await openApp({ root: ws.root, env: ws.env });
  const runId = await app.start({ workflow: 'echo', inputs: { v: [BigInt(ID), 1.5] }, source: 'test' });
  expect((await app.settled(runId).finally(() => app.close())).result).toEqual([BigInt(ID), 1.5, 7, BigInt(ID)]);
});

test('a script that would have to guess between two spellings of a number fails', async () => {
  const steps = 'steps: [{ id: a, type: eval, script: "return inputs.v.filter(Boolean)" }]';
  const { error } = await workspace().run(`inputs: { v: { default: [3.1, 3.10] } }\n${steps}`);
  expect(error).toContain('cannot tell 3.1 from 3.10');
});
