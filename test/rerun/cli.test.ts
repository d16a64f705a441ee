import { expect, test } from 'vitest';
import { readMock } from '../../src/cli/commands/mock-file.ts';
import { baton, killedAfterCommit } from '../support/cli.ts';
import { each, noted, scene } from './scene.ts';

test('rerun shows its plan, marks what it reused, and leads to the logs', async () => {
  const { ws, ran, rerun } = scene();
  const steps = [noted('a', 'echo first'), noted('b', 'test {{inputs.x}} = 2')];
  const first = await ws.run({ inputs: { x: 'string' }, steps }, { x: '1' });
  const { runId } = await rerun(first);
  const agent = { env: { BATON_AGENT: '1' } };
  expect((await baton(ws, ['rerun', runId, '--json'], agent)).json.code).toBe('needs-person');
  const dry = await baton(ws, ['rerun', runId, '--from', 'a', '--dry-run'], agent);
  expect([dry.stdout, ran()]).toEqual([expect.stringMatching(/To run: +a, b/), '']);
  const { code, stderr, json } = await baton(ws, ['rerun', runId, 'x=2', '--json']);
  expect([code, json.rerunOf, json.steps.a.reused, ran()]).toEqual([0, runId, true, 'b']);
  expect(stderr).toMatch(/Reused: +a\n +To run: +b\n[^]*✓ a reused/);
  expect((await baton(ws, ['status', json.runId])).stdout).toMatch(/rerun of [^]*a +completed +reused/);
  const logs = await baton(ws, ['logs', json.runId, 'a']);
  expect(logs).toMatchObject({ stdout: 'first\n', stderr: expect.stringContaining(first.runId.slice(0, 8)) });
  await (await ws.app()).deleteRun(first.runId);
  expect(await baton(ws, ['logs', json.runId, 'a'])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('gone'),
  });
});

test('a rerun that is killed goes on without the old run, and repeats nothing', async () => {
  const { ws, ran } = scene();
  const flow = (last) => [
    noted('a', 'echo kept'),
    { id: 'rest', type: 'wait', durationMs: last ? 1 : 0 },
    last ?? noted('b', 'false'),
  ];
  const first = await ws.run(flow());
  ws.define('test', flow(noted('b', 'echo {{steps.a.stdout}}', { idempotent: true })));
  ran();
  expect((await baton(ws, ['rerun', first.runId], killedAfterCommit(3))).signal).toBe('SIGKILL');
  const app = await ws.app();
  const [{ runId, rerunOf }] = await app.runs();
  expect(rerunOf).toBe(first.runId);
  await app.deleteRun(first.runId);
  await app.resume(runId);
  expect([(await app.settled(runId)).result.stdout, ran()]).toEqual(['kept', 'b']);
});

test('--mock and --only pass over steps, and say so', async () => {
  const { ws, ran } = scene();
  ws.define('test', [noted('a'), noted('b', 'echo {{steps.a.stdout}} {{steps.a.exitCode}}'), noted('c')]);
  ws.write('mock.yaml', '\uFEFFa:\r\n  stdout: 1.10\r\n');
  const { json, stderr } = await baton(ws, ['run', 'test', '--mock', 'mock.yaml', '--json']);
  expect(json).toMatchObject({ pinned: true, steps: { a: { pinned: true }, b: { output: { stdout: '1.10 0' } } } });
  expect([stderr, ran()]).toEqual([expect.stringContaining('✓ a pinned'), 'b c']);
  const only = ['run', 'test', '--only', 'b', '--mock', 'mock.yaml'];
  expect((await baton(ws, only, { env: { BATON_AGENT: '1' } })).code).toBe(2);
  expect([(await baton(ws, only)).code, ran()]).toEqual([0, 'b']);
  expect((await baton(ws, ['runs'])).stdout).toMatch(/trial of b · pinned data\n.*cli · pinned data/);
});

test.each([
  ['biuld: {}', 'Did you mean "build"?'],
  ['build: {stdOut: x}', 'Did you mean "stdout"?'],
  ['build: {exitCode: none}', 'must be a number'],
  ['build[0]: {}', 'Use one of: build, sub, each, fix.'],
  ['sub[0]/main/deploy: {}', '"sub[0]/main/deploy" to pin'],
  ['each@1/lint: {}', 'Did you mean "each/lint"?'],
  ['fix/plna: {}', 'Did you mean "fix/plan"?'],
  ['fix[0]/plan: {}', 'Did you mean "fix/plan"?'],
  ['fix@1/plan: {stdout: x}', 'has no output "stdout"'],
  ['sub/deploy: {}', '"sub/deploy" to pin'],
  ['sub/main/deplyo: {}', 'Did you mean "sub/main/deploy"?'],
  ['sub: {}\nbuild: ok', 'mock.yaml:2: The outputs for "build" must be a map'],
  ['build: {}\nbuild: {}', 'mock.yaml:2: "build" is given twice'],
  ['', 'maps steps to their outputs'],
])('the mock file %j is refused', async (text, message) => {
  const { ws } = scene();
  ws.define('inner', [noted('deploy')]);
  ws.define('test', [
    noted('build'),
    { id: 'sub', type: 'workflow', workflow: 'inner' },
    each('each', [1], [noted('lint')]),
    { id: 'fix', type: 'loop', goal: 'x', phases: [{ id: 'plan', prompt: 'x' }] },
  ]);
  const start = async () =>
    (await ws.app()).start({ workflow: 'test', source: 'test', pinned: readMock(ws.write('mock.yaml', text)) });
  await expect(start()).rejects.toThrow(message);
});
