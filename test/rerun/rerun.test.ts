import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { labelOf } from '../../src/model/run/keys.ts';
import { js, sh } from '../support/steps.ts';
import { each, noted, scene } from './scene.ts';

const [a, b, c] = ['a', 'b', 'c'].map((id) => noted(id));
const gate = { id: 'gate', type: 'suspend' };

test('earlier steps run once however often the last fails, and old runs stay or may be deleted', async () => {
  const { ws, rerun } = scene();
  const app = await ws.app();
  const first = await ws.run([noted('a', 'echo one'), b, noted('c', 'test -e ok && echo {{steps.a.stdout}}')]);
  const second = await rerun(first);
  expect(await app.report(first.runId)).toEqual(first);
  await app.deleteRun(first.runId);
  const third = await rerun(second);
  ws.write('ok', '');
  const last = await rerun(third);
  expect([second.ran, third.ran, last.ran]).toEqual(['c', 'c', 'c']);
  expect(last).toMatchObject({ status: 'completed', rerunOf: third.runId, result: { stdout: 'one' } });
});

test.each([
  ['edited', [a, noted('b', ':'), c], 'b c'],
  ['added', [a, noted('new'), b, c], 'new b c'],
  ['removed', [a, c], ''],
  ['renamed', [a, { ...b, id: 'other' }, c], 'b c'],
  ['moved', [b, a, c], ''],
  ['given more time', [{ ...a, timeout: 50_000 }, b, c], ''],
  ['skipped now', [a, { ...b, condition: 'false' }, c], 'c'],
])('a step that is %s', async (_, steps, ran) => {
  const { ws, rerun } = scene();
  expect(await rerun(await ws.run([a, b, c]), steps)).toMatchObject({ status: 'completed', ran });
});

test('changed inputs and variables run the steps that read them, and flip conditions', async () => {
  const { ws, ran, rerun } = scene({ MODE: 'one' });
  const steps = [
    a,
    noted('b', ': {{env.MODE}}'),
    noted('c', ': {{inputs.x}}'),
    noted('d', ':', { condition: '{{inputs.on}}' }),
  ];
  const first = await ws.run({ inputs: { x: 'string', on: 'boolean' }, steps }, { x: '1', on: false });
  expect((await rerun(first, undefined, { inputs: { on: true } })).ran).toBe('d');
  expect((await rerun(first, undefined, { typed: { x: '2' } })).ran).toBe('c');
  const other = await ws.open({ env: { MODE: 'two' } });
  const { doubts } = await other.planRerun(first.runId, { source: 'test' });
  expect(doubts.steps).toEqual(['a']);
  const { runId } = await other.settled(await other.rerun(first.runId, { source: 'test', inDoubt: 'reuse' }));
  expect([(await other.report(runId)).steps.a.reused, ran()]).toEqual([true, 'b c']);
});

test('an iterator keeps its finished items, also when a step in it is edited or named', async () => {
  const { ws, rerun } = scene();
  const flow = (command) => [each('each', [1, 2, 3], [a, noted('b', command)]), c];
  const first = await ws.run(flow('test {{inputs.item}} != 3 -o -e ok'));
  ws.write('ok', '');
  const second = await rerun(first);
  expect(second).toMatchObject({ ran: 'b c', plan: { steps: [{ fate: 'runs', reused: 5 }, { fate: 'runs' }] } });
  expect((await rerun(second, undefined, { from: 'each[1]/a' })).ran).toBe('a b c');
  expect((await rerun(second, undefined, { from: 'each/b' })).ran).toBe('b b b c');
  const edited = await rerun(first, flow(':'));
  expect([edited.ran, edited.plan.steps[0].reused]).toEqual(['b b b c', 3]);
});

test('an iterator that finished at its second try is reused', async () => {
  const { ws, rerun } = scene();
  const flaky = noted('b', 'test -e ok || { touch ok; false; }');
  const first = await ws.run([each('each', [1], [a, flaky], { retry: { attempts: 2 } }), c]);
  expect(await rerun(first)).toMatchObject({ status: 'completed', ran: '' });
});

test('a nested workflow is read as it is now, and clean-up always runs but spoils nothing after it', async () => {
  const { ws, rerun } = scene();
  ws.define('inner', { steps: [a, b], finally: [noted('tidy')] });
  const first = await ws.run({
    steps: [{ id: 'sub', type: 'workflow', workflow: 'inner' }, c],
    finally: [noted('end')],
  });
  expect((await rerun(first)).ran).toBe('tidy end');
  ws.define('inner', [a, noted('b', ':')]);
  expect((await rerun(first, undefined, { inDoubt: 'reuse' })).ran).toBe('b c end');
});

test('an approval is asked again after a step before it ran, an input changed, or a cancel', async () => {
  const { ws, rerun } = scene();
  const app = await ws.app();
  const first = await ws.run(
    { inputs: { to: 'string' }, steps: [a, gate, noted('b', ': {{inputs.to}}')] },
    { to: 'test' },
  );
  await expect(rerun(first)).rejects.toMatchObject({ code: 'run-active' });
  await app.resume(first.runId);
  await app.settled(first.runId);
  expect(await rerun(first, undefined, { from: 'b' })).toMatchObject({ status: 'completed', ran: 'b' });
  expect(await rerun(first, undefined, { inputs: { to: 'live' } })).toMatchObject({ status: 'suspended', ran: '' });
  const again = await rerun(first, undefined, { from: 'a' });
  expect(again).toMatchObject({ status: 'suspended', ran: 'a' });
  await app.cancel(again.runId);
  expect(await rerun(await app.settled(again.runId))).toMatchObject({ status: 'suspended', ran: '' });
});

test('a secret in a reused output is true for later steps and stored nowhere, even once the input has changed', async () => {
  const { ws, rerun } = scene();
  const secret = 'hunter2-hunter2';
  const flow = (last) => ({ inputs: { token: 'string' }, secrets: ['token'], steps: [sh('a', 'cat in'), last] });
  ws.write('in', secret);
  const first = await ws.run(flow(sh('b', 'false')), { token: secret });
  const last = await rerun(first, flow(sh('b', 'echo {{steps.a.stdout}} | tee out')), {
    inputs: { token: 'another-one' },
  });
  expect(ws.read('out')).toBe(`${secret}\n`);
  expect(last.steps).toMatchObject({
    a: { reused: true, output: { stdout: '***' } },
    b: { output: { stdout: '***' } },
  });
  const files = readdirSync(ws.stored(), { recursive: true, withFileTypes: true }).filter((f) => f.isFile());
  expect(files.filter((f) => readFileSync(`${f.parentPath}/${f.name}`).includes(secret))).toEqual([]);
});

test('pinned data never passes for real, in a rerun or in a later trial', async () => {
  const { ws, ran, rerun } = scene();
  const app = await ws.app();
  const request = { workflow: 'test', source: 'test' };
  const trial = async (more) => app.settled(await app.tryStep({ ...request, step: 'b', ...more }));
  ws.define('test', [noted('a', 'echo real'), noted('b', 'echo {{steps.a.stdout}}'), c]);
  const mocked = await app.settled(await app.start({ ...request, pinned: { a: { stdout: 'fake' } } }));
  expect([mocked.pinned, ran()]).toEqual([true, 'b c']);
  await expect(trial()).rejects.toMatchObject({ code: 'no-outputs' });
  expect((await trial({ runId: mocked.runId })).result.stdout).toBe('fake');
  await expect(trial()).rejects.toMatchObject({ code: 'no-outputs' });
  const real = await rerun(mocked);
  expect([real.ran, real.pinned]).toEqual(['a b c', undefined]);
  const tried = await trial();
  expect([tried.tried, tried.result.stdout, ran()]).toEqual(['b', 'real', 'b']);
  expect((await rerun(tried)).ran).toBe('a b c');
});

test('a script whose workflow had a pinned step is not reused', async () => {
  const { ws, rerun } = scene();
  const app = await ws.app();
  ws.define('test', [js('make', `return { workflow: ${JSON.stringify({ id: 'made', steps: [a] })} }`)]);
  const mocked = await app.settled(
    await app.start({ workflow: 'test', source: 'test', pinned: { 'make/main/a': {} } }),
  );
  const real = await rerun(mocked);
  expect([mocked.status, real.ran]).toEqual(['completed', 'a']);
  expect((await rerun(real, undefined, { from: 'make/main/a' })).ran).toBe('a');
});

test('a pin that was made in one try of an iterator holds in every try, and the most specific wins', async () => {
  const { ws, ran } = scene();
  const app = await ws.app();
  const flaky = noted('b', 'test -e ok || { touch ok; false; }');
  const inner = each('in', [1, 2], [noted('a~2', 'echo real')]);
  ws.define('test', [each('out', [1, 2], [inner, flaky], { retry: { attempts: 2 } })]);
  await app.pin('test', 'out~2[0]/in/a~2', { stdout: 'first' });
  await app.pin('test', 'out/in[1]/a~2', { stdout: 'second' });
  const pinned = await app.livePins('test');
  const { result } = await app.settled(await app.start({ workflow: 'test', source: 'test', pinned }));
  const printed = result.results.flatMap((item) => item.in.results.map((steps) => steps['a~2'].stdout));
  expect([printed.join(), ran()]).toEqual(['first,first,real,second', 'b b a~2 b']);
});

test('a step of a workflow that a script calls can be pinned', async () => {
  const { ws, ran } = scene();
  const app = await ws.app();
  ws.define('inner', [a]);
  const first = await ws.run([{ id: 's', type: 'script', source: "await workflow('inner')" }]);
  await app.pin('test', labelOf((await app.step(first.runId, 'a')).key), {});
  const pinned = await app.livePins('test');
  const second = await app.settled(await app.start({ workflow: 'test', source: 'test', pinned }));
  expect([second.status, ran()]).toEqual(['completed', 'a']);
});

test('a trigger runs the real step, whatever is pinned', async () => {
  const { ws, ran } = scene();
  const file = ws.define('test', { trigger: { schedule: '* * * * * *' }, steps: [noted('a', 'echo real')] });
  const app = await ws.open({ recover: true });
  await app.pin('test', 'a', { stdout: 'fake' });
  await app.enable(file);
  await expect.poll(async () => (await app.runs()).length).toBeGreaterThan(0);
  const report = await app.settled((await app.runs()).at(-1).runId);
  expect(report).toMatchObject({ source: 'schedule', result: { stdout: 'real' } });
  expect(report.pinned).toBeUndefined();
  expect([ran()[0], await app.pins('test')]).toEqual(['a', { a: { stdout: 'fake' } }]);
});

test('in any graph, exactly the edited steps and their dependants run', async () => {
  const { ws, rerun } = scene();
  const node = fc.record({ needs: fc.uniqueArray(fc.nat(7), { maxLength: 3 }), edit: fc.nat(3) });
  const property = fc.asyncProperty(fc.array(node, { minLength: 1, maxLength: 9 }), async (nodes) => {
    const after = (index) => nodes[index].needs.filter((need) => need < index);
    const runs = (index) => nodes[index].edit === 0 || after(index).some(runs);
    const flow = (edited) =>
      nodes.map(({ edit }, index) => ({
        id: `s${index}`,
        type: 'wait',
        durationMs: edited && edit === 0 ? 1 : 0,
        after: after(index).map((need) => `s${need}`),
      }));
    const { runId } = await rerun(await ws.run(flow(false)), flow(true));
    for (const index of nodes.keys())
      expect((await (await ws.app()).step(runId, `s${index}`)).tries.length).toBe(Number(runs(index)));
  });
  await fc.assert(property, { numRuns: 25 });
});

test('a merge step tells which branches it was given', async () => {
  const { ws } = scene();
  execFileSync('git', ['init', '-q'], { cwd: ws.root });
  const who = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  execFileSync('git', [...who, 'commit', '-q', '--allow-empty', '-m', 'First'], { cwd: ws.root, env: ws.env });
  const { runId } = await ws.run([
    sh('a', 'echo topic'),
    { id: 'land', type: 'merge', branches: ['{{steps.a.stdout}}'] },
  ]);
  expect((await (await ws.app()).step(runId, 'land')).tries[0].summary).toBe('merge topic');
});

test('a pin that does not fit its step is refused when it is saved', async () => {
  const { ws } = scene();
  ws.define('test', [a]);
  const app = await ws.app();
  await expect(app.pin('test', 'a', { stdot: 'x' })).rejects.toThrow('has no output "stdot"');
  await expect(app.pin('test', 'a', { exitCode: 'none' })).rejects.toThrow('must be a number');
  await expect(app.pin('test', 'z', {})).rejects.toThrow('There is no step "z"');
  expect(await app.pins('test')).toEqual({});
});

test('trials remember the run that they are of, and a plan names its run and its masked inputs', async () => {
  const { ws } = scene();
  const app = await ws.app();
  const steps = [noted('a'), noted('b'), noted('c', 'false')];
  const definition = { inputs: { env: 'string', word: 'string' }, secrets: ['word'], steps };
  const { runId } = await ws.run(definition, { env: 'staging', word: 'open-sesame' });
  await ws.run(definition, { env: 'prod', word: 'open-sesame' });
  const tryStep = async (step, runId) =>
    app.settled(await app.tryStep({ workflow: 'test', step, runId, source: 'test' }));
  const second = await tryStep('c', (await tryStep('a', runId)).runId);
  expect(second).toMatchObject({ trialOf: runId, inputs: { env: 'staging' } });
  const plan = await app.planRerun(runId, { source: 'test' });
  expect(plan).toMatchObject({ rerunOf: runId, inputs: { env: 'staging', word: '***' } });
});
