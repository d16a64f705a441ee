import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { toPlain } from '../../src/model/json.ts';
import { baton } from '../support/cli.ts';
import { js, sh } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';

const TOKEN = 'tok-1234567890';
const space = workspace({}, { TOKEN, WORKFLOW_ENCRYPTION_KEY: 'k'.repeat(32) }, afterAll);
const one = async (script, inputs = {}, more = {}) => (await space.run([js('a', script, more)], inputs)).steps.a;
const logOf = async (runId) => (await (await space.app()).log(runId, 'main/a', 0)).text;

test.each([
  ['return await Promise.all([1, Promise.resolve(2)]) // done', [1, 2]],
  ['', null],
  ['return { at: new Date(0), gone: undefined }', { at: '1970-01-01T00:00:00.000Z' }],
  ['const steps = ["{{inputs.x}}"]; return steps', ['{{inputs.x}}']],
  ['return [typeof require, typeof process, typeof fetch].join()', 'undefined,undefined,undefined'],
  ['const down = (n) => n && 1 + down(n - 1); return down(3000)', 3000],
  ['return new Uint8Array(150e6).length', 150e6],
])('%s gives its result', async (script, result) => {
  expect((await one(`${script};`)).output).toEqual({ result });
});

test('any JSON passes through a script unchanged', async () => {
  const values = fc.sample(fc.jsonValue({ stringUnit: 'binary' }), 200);
  const v = JSON.parse(JSON.stringify([...values, 'a\0b', '\ud800']));
  expect(toPlain((await one('return inputs.v', { v })).output.result)).toEqual(v);
});

test.each([
  ['\n\nnull.x', /TypeError.*line 3 of the script/],
  ['throw { code: 7 }', /"code":7/],
  ['inputs.v.list.push(1)', /frozen/],
  ['inputs.v.list[0].n = 2', /frozen/],
  ['steps.x = 1', /frozen/],
  ['env.TOKEN = "x"', /frozen/],
  ['require("fs")', /file step/],
  ['await import("fs")', /file step/],
  ['process.exit()', /shell step/],
  ['fetch("x")', /http step/],
  ['setTimeout(() => {})', /wait step/],
  ['const a = {}; a.a = a; return a', /JSON.*circular/],
  ['let a = []; for (let i = 0; i < 600; i++) a = [a]; return a', /500 deep/],
  ['await new Promise(() => {})', /never end/],
  ['const f = () => f() + 1;\nf()', /too deeply.*line 1/],
  ['return JSON.parse("[".repeat(1e6))', /too deeply/],
  ['const all = []; for (;;) all.push(new Uint8Array(1e6))', /256 MB/],
  ['let a; for (;;) a = { a, pad: new ArrayBuffer(2000) }', /256 MB/],
])('%s fails clearly, and the next script runs', async (script, message) => {
  expect((await one(script, { v: { list: [{ n: 1 }] } })).error).toMatch(message);
  expect((await one('return 1')).output.result).toBe(1);
});

test('nothing passes from one script to the next', async () => {
  const { steps } = await space.run([
    js('a', 'globalThis.x = Object.prototype.y = 1; JSON.stringify = Array.prototype.map = null; return Math.random()'),
    js('b', 'return [typeof x, typeof {}.y, typeof [].map, Math.random() === steps.a.result]'),
  ]);
  expect(steps.b.output.result).toEqual(['undefined', 'undefined', 'function', false]);
});

test('a script that takes much memory after an await does not harm the next', async () => {
  const big = js('a', 'await 0; return new Uint8Array(30e6).length');
  const { steps } = await workspace().run([big, js('b', 'return steps.a.result')]);
  expect(steps.b.output).toEqual({ result: 30e6 });
});

test('a script sees the steps that it waits for, and no others', async () => {
  const { steps } = await space.run([
    js('a', 'return 1'),
    js('other', 'return 2'),
    js('b', 'return 3', { after: ['a'] }),
    js('c', 'return [Object.keys(steps).sort(), steps.a.result]'),
  ]);
  expect(steps.c.output.result).toEqual([['a', 'b'], 1]);
});

test('onFailure gets the stack in the lines of the script', async () => {
  await space.run({
    steps: [js('a', 'function boom() {\n  throw new Error("no");\n}\nboom();')],
    onFailure: [{ id: 'save', type: 'file', action: 'write', path: 'stack', content: '{{inputs.error.stack}}' }],
  });
  expect(space.read('stack')).toMatch(/^Error: no\n +at boom \(script:2:\d+\)\n +at .*script:4:\d+\)$/);
});

test('what is read from env is masked in the log and the result, and true for later steps', async () => {
  const script = `console.log('is', env.TOKEN, { n: 1 }); console.warn('w'); console.error(new Error('e'));
    return [env.TOKEN, typeof env.WORKFLOW_ENCRYPTION_KEY]`;
  const runId = await space.start([js('a', script), sh('b', 'echo {{steps.a.result}} > seen')]);
  expect(JSON.stringify(await (await space.app()).settled(runId))).not.toContain(TOKEN);
  expect(await logOf(runId)).toBe('is *** {"n":1}\nwarning: w\nerror: Error: e\n');
  expect(space.read('seen')).toBe(`${TOKEN} undefined\n`);
});

test.each([
  ['for (;;);', { scriptTimeout: 200 }, /200 ms.*scriptTimeout/],
  ['for (;;) await 0;', { scriptTimeout: 200 }, /scriptTimeout/],
  ['for (;;) console.log("x");', { scriptTimeout: 200 }, /scriptTimeout/],
  ['for (;;);', { timeout: 200, scriptTimeout: 600_000 }, /timed out/i],
])('%s is stopped by %j', async (script, limit, message) => {
  expect((await one(script, {}, limit)).error).toMatch(message);
});

test('a fan of endless loops holds up no other run, and a cancel ends it', async () => {
  const app = await space.app();
  const loop = (id) => js(id, 'console.log("in"); for (;;);', { after: [], scriptTimeout: 600_000 });
  const runId = await space.start([loop('a'), ...Array.from({ length: 40 }, (_, n) => loop(`s${n}`))]);
  await expect.poll(() => logOf(runId)).toBe('in\n');
  expect((await one('return 1')).output.result).toBe(1);
  await app.cancel(runId);
  expect((await app.settled(runId)).status).toBe('cancelled');
});

test('a wide fan shares a few threads', async () => {
  let threads = 0;
  const count = () => threads++;
  process.on('worker', count);
  const fan = Array.from({ length: 200 }, (_, n) => js(`s${n}`, `return ${n}`, { after: [] }));
  const { steps } = await workspace().run(fan);
  process.off('worker', count);
  expect(fan.map(({ id }) => steps[id].output.result)).toEqual(fan.map((_, n) => n));
  expect(threads).toBeGreaterThan(0);
  expect(threads).toBeLessThanOrEqual(8);
});

test('a result past 16 MB is kept on disk, and fails only the script that reads it', async () => {
  const { steps } = await space.run([
    js('a', 'return "x".repeat(17e6)'),
    js('b', 'return Object.keys(steps)'),
    js('c', 'try { return steps.a.result.length } catch { return 0 }'),
  ]);
  expect(readFileSync(steps.a.output.result.file).length).toBe(17e6);
  expect(steps.b.output.result).toEqual(['a']);
  expect(steps.c.error).toMatch(/steps\.a\.result is .* 16 MB/);
});

test('the built CLI runs a script, and then exits', async () => {
  space.define('cli', [js('a', 'return 6 * 7')]);
  const { code, json } = await baton(space, ['run', 'cli', '--json']);
  expect([code, json.steps.a.output.result]).toEqual([0, 42]);
});

test('an error in a promise that nothing awaits fails the step', async () => {
  const { error } = await one('[1].forEach(async () => null.x); return 1');
  expect(error).toMatch(/Nothing awaited a promise that failed: TypeError.*line 1 of/);
});
