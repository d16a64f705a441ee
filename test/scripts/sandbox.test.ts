import { afterAll, expect, test } from 'vitest';
import { sh, untilFile } from '../support/steps.ts';
import { ECHO, scene, threadCount } from './scene.ts';

const { ws, run, value, start, settled, calls } = scene({}, afterAll);
ws.define('stall', [sh('wait', untilFile('never'))]);
ws.define('broken', [sh('fail', 'exit 7')]);

test('args are the inputs, or what the step gives, and log and phase write to the log', async () => {
  expect(await value('return args', { inputs: { a: 1 } })).toEqual({ a: 1 });
  expect(await value('return args', { inputs: { args: 'text' } })).toBe('text');
  expect(await value('return args', { args: ['{{inputs.a}}'], inputs: { a: 2 } })).toEqual([2]);
  const report = await run(
    `phase('One'); log('hi', { a: 1 }); return [budget.total, budget.spent(), budget.remaining() > 1e99]`,
  );
  expect(report).toMatchObject({ log: 'Phase: One\nhi {"a":1}\n', value: [null, 0, true] });
});

test('what throws in parallel or pipeline gives null, and its reason still shows', async () => {
  const report =
    await run(`const all = await parallel([() => workflow('echo', { x: 1 }).then(() => 1), () => workflow('broken')]);
    return [all, await pipeline(['a', 'b'], (x) => { if (x === 'a') throw new Error('no a'); return 'B'; }, (...given) => given)];`);
  expect(report.value).toEqual([
    [1, null],
    [null, ['B', 'b', 1]],
  ]);
  expect(report.log).toMatch(/Function 1 of parallel.* 7.*line 1 [^]*Item 0 of pipeline.*no a \(line 2 /);
  expect(report.calls).toMatchObject([{}, { status: 'failed', error: expect.stringContaining('7') }]);
});

test('a pipeline has no barrier between its stages', async () => {
  ws.define('slow', [sh('wait', untilFile('second-stage'))]);
  ws.define('touch', [sh('touch', 'touch second-stage')]);
  const source = `${ECHO} return pipeline([0, 1], (n) => n ? echo(n) : workflow('slow'), async (_, n) => (await workflow('touch'), n))`;
  expect(await value(source)).toEqual([0, 1]);
});

test.each([
  ['Date.now()', /Date.now.*args/],
  ['new Date()', /new Date.*args/],
  ['Math.random()', /Math.random.*args/],
  ['require("fs")', /no modules/],
  ['null.x', /TypeError/],
  ['await parallel([Promise.resolve()])', /list of functions/],
  ['await parallel([() => workflow(7)])', /name of a workflow/],
  ['await waitSession("x")', /no such session/],
  ['const f = () => f() + 1; f()', /too deeply/],
])('%s fails at its line', async (line, reason) => {
  const { error } = await run(`new Date(0);\n${line}`);
  expect(error).toMatch(reason);
  expect(error).toContain('line 2 of');
});

test.each([
  'while (true) {}',
  'for (;;) try { for (;;); } catch {}',
  'await parallel([async () => { for (;;); }])',
  '/(a+)+$/.test("a".repeat(60) + "!")',
])('%s is stopped, and the error says where', async (line) => {
  const { error } = await run(`log('first');\nlog('second');\n${line}`, { scriptTimeout: 300 });
  expect(error).toMatch(/more than 300 ms.*at or after line [23] of/);
});

test.each(['for (;;) await null', 'const again = () => Promise.resolve().then(again); await again()'])(
  '%s is stopped, though it may be between two of its promises',
  async (line) => expect((await run(line, { scriptTimeout: 300 })).error).toContain('more than 300 ms'),
);

test.each([
  ['let let', /syntax error/],
  ['await import("fs")', /import|module/],
])('%s is refused before the run', (source, reason) => expect(start(source)).rejects.toThrow(reason));

test('runaway memory ends only its own run', async () => {
  const hog = await start(`const all = [];\nawait parallel([() => { for (;;) all.push(new Uint8Array(1e7)); }])`);
  expect(await value(`${ECHO} return echo('fine')`)).toBe('fine');
  expect((await settled(hog)).error).toMatch(/more memory.*line 2 of/);
});

test('a call that nobody awaits may fail, or is cancelled at the end, and both show', async () => {
  const report = await run(`const failing = workflow('broken'); failing.then(() => 1);
    workflow('stall'); await Promise.allSettled([failing]); return 'done'`);
  expect([report.value, ...report.calls.map(({ status }) => status)]).toEqual(['done', 'failed', 'cancelled']);
  expect(report.log).toContain('without waiting for workflow() (line 2');
});

test.each([
  '[1].forEach(async () => { await null; null.x; })',
  'async function inner() { await null; null.x; } async function outer() { return inner(); } outer()',
  '({ async method() { null.x; } }).method()',
  'merge([]).then(() => null.x)',
  'new Promise(() => null.x).finally(() => 1)',
  'new Promise(() => null.x)',
  'Promise.all([Promise.reject(new TypeError())])',
])('%s fails the script, though nothing awaits it', async (line) => {
  const { error } = await run(`await merge([]);\n${line};\nawait merge([]); return 'green'`);
  expect(error).toMatch(/Nothing awaited a promise that failed: TypeError.*line 2 of/);
});

test('watching for those changes neither what a script computes nor its order', async () => {
  const source = `const seen = [], note = (x) => void seen.push(x);
    const late = (async () => { throw 'late'; })();
    class Base { word() { return 'base'; } }
    class Kind extends Base { static async of(a = null.x) {} async #own() { return super.word(); } async ['as' + 'ync']
      () { return this.#own(); } }
    async function/* ( */old(a, { b } = { b: 2 })
    { var a = a + b; return [a, arguments.length, this]; }
    const curried = async a => async function (b) { return a + b; }, short = { async async() { return 1; }, async *many() { yield 2; } };
    const all = [Kind.of().catch(() => 'default'), new Kind().async(), old.call('me', 1), curried(1).then((add) => add(2)),
      short.async(), short.many().next(), Promise.resolve(Promise.resolve(3)), Promise.race([4, Promise.reject(5)]),
      new Promise((resolve) => resolve(old(2))), Promise.reject(6).finally(() => 7).catch((x) => x), (async () => ({ a: await 8 }))()];
    await Promise.all(all.map(async (each) => note(await each)));
    await merge([]);
    try { await late; } catch (error) { note(error); }
    const bare = async (x, { y }, z = 1, ...more) => { note([x, y, z, more]) }
    [[1, { y: 2 }], [3, {}, 4, 5]].forEach((given) => bare(...given))
    class Fields { one = 1
      async ['two']() { return 2 } }
    const lengths = [bare, old, Kind.of, curried].map(({ length }) => length);
    return [seen, late.constructor === Promise, old.name, curried.name, lengths, await new Fields().two()];`;
  const plain = new (async () => {}).constructor('merge', `'use strict';${source}`);
  expect(await value(source)).toEqual(JSON.parse(JSON.stringify(await plain(() => null))));
});

test('no thread is left by a script that fails, times out or is cancelled', async () => {
  expect((await run('await new Promise(() => {})')).error).toContain('never end');
  expect((await run(`await workflow('stall')`, { timeout: 500 })).error).toContain('Timed out after 500 ms');
  const [waiting, busy] = [await start(`await parallel([() => workflow('stall')])`), await start('for (;;);')];
  await expect.poll(() => calls(waiting), { timeout: 20_000 }).toHaveLength(1);
  for (const runId of [waiting, busy]) await (await ws.app()).cancel(runId);
  expect(await settled(waiting)).toMatchObject({ status: 'cancelled', calls: [{ status: 'cancelled' }] });
  expect((await settled(busy)).status).toBe('cancelled');
  await expect.poll(threadCount, { timeout: 10_000 }).toBe(0);
});

test('a loop of calls that do nothing is stopped', async () => {
  expect((await run('for (;;) await merge([])')).error).toMatch(/nothing to do.*line 1 of/);
});
