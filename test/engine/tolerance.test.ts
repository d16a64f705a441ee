import { expect, test } from 'vitest';
import { firstFailure } from '../../src/views/phases.ts';
import { emptyRun, foldRun } from '../../src/model/run/fold-run.ts';
import { httpServer } from '../support/http-server.ts';
import { js, sh, untilFile } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';

const tolerant = { id: 'a', failOnError: false };
const tell = sh('tell', 'printf "%s|%s" {{steps.a.failed}} {{steps.a.error}}');

test.each([
  [sh('a', 'echo no >&2; exit 3'), 'exit code 3'],
  [sh('a', 'sleep 30', { timeout: '50ms' }), 'Timed out'],
  [js('a', 'throw new Error("boom")'), 'boom'],
  [{ type: 'file', action: 'read', path: 'nowhere' }, 'nowhere'],
  [{ type: 'wait', durationMs: '{{run.workflowId}}' }, 'such as 30s'],
  [{ type: 'suspend', timeout: 20 }, 'Timed out'],
  [{ type: 'workflow', workflow: 'inner' }, 'Step "deep" failed'],
  [{ type: 'iterator', items: [1], runStep: sh('each', 'exit 1') }, 'Item 0'],
  [{ type: 'script', source: 'throw new Error("boom")' }, 'boom'],
])('the run goes on past %j, and is marked', async (step, said) => {
  const ws = workspace();
  ws.define('inner', [sh('deep', 'exit 1')]);
  const runId = await ws.start([{ ...step, ...tolerant }, tell]);
  const app = await ws.app();
  await expect.poll(async () => (await app.run(runId)).status, { timeout: 20_000 }).toBe('completed');
  const { failures, steps, result } = await app.settled(runId);
  expect([failures, steps.a.status]).toEqual([1, 'failed']);
  expect(steps.a.error).toContain(said);
  expect(result.stdout).toBe(`true|${steps.a.error}`);
});

test('a step that went well has not failed, and one that ended the run has', async () => {
  const ws = workspace();
  const fine = await ws.run([sh('a', 'true', tolerant), tell]);
  expect([fine.failures, fine.result.stdout]).toEqual([undefined, 'false|']);
  const { status, steps } = await ws.run({ steps: [js('a', 'throw new Error("boom")')], finally: [tell] });
  expect(status).toBe('failed');
  expect(steps.tell.output.stdout).toMatch(/^true\|.*boom/);
});

test('it fails only after its tries, and keeps the outputs of the last', async () => {
  const { url } = await httpServer((_, response) => response.writeHead(404).end('{"why":"gone"}'));
  const { result } = await workspace().run([
    sh('a', 'echo x >> tries; wc -l < tries; exit 4', { ...tolerant, retry: { attempts: 2 } }),
    { id: 'b', type: 'http', url, failOnError: false },
    sh('c', 'echo {{steps.a.stdout}} {{steps.a.exitCode}} {{steps.b.status}} {{steps.b.body.why}} {{steps.b.failed}}'),
  ]);
  expect(result.stdout).toMatch(/^ *2 4 404 gone true$/);
});

test('what a failed step never gave is empty in text, and no word of a command', async () => {
  const { steps } = await workspace().run([
    js('a', 'throw new Error("boom")', tolerant),
    sh('text', 'cat', { stdin: '[{{steps.a.result.name}}]' }),
    sh('unless', 'true', { condition: '{{steps.a.result.ok}}' }),
    js('script', 'return [steps.a.failed, steps.a.error.includes("boom")]'),
    sh('command', 'echo {{steps.a.result}}/'),
  ]);
  expect([steps.text.output.stdout, steps.script.output.result]).toEqual(['[]', [true, true]]);
  expect(steps.unless.reason).toContain('is of a failed step');
  expect(steps.command.error).toContain('because that step failed');
});

test.each([
  sh('a', `touch started; ${untilFile('never')}`, tolerant),
  {
    ...tolerant,
    type: 'iterator',
    failFast: false,
    items: [1, 2, 3],
    runStep: sh('each', `[ {{inputs.item}} != 1 ]; touch started; ${untilFile('never')}`),
  },
])('a cancel is not tolerated: $type', async (step) => {
  const ws = workspace();
  const [runId, app] = [await ws.start([step, sh('next', 'touch next')]), await ws.app()];
  await expect.poll(() => ws.exists('started'), { timeout: 20_000 }).toBe(true);
  await app.cancel(runId);
  expect([(await app.settled(runId)).status, ws.exists('next')]).toEqual(['cancelled', false]);
});

test('a tolerated failure outlasts a wait for a person, and is not blamed for a later one', async () => {
  const ws = workspace();
  const steps = [
    sh('a', 'echo x >> ran; exit 1', tolerant),
    { id: 'gate', type: 'suspend' },
    tell,
    sh('last', 'exit 2'),
  ];
  const { runId } = await ws.run(steps);
  const app = await ws.open();
  await app.resume(runId, {});
  const report = await app.settled(runId);
  expect([report.steps.tell.output.stdout.slice(0, 5), ws.read('ran')]).toEqual(['true|', 'x\n']);
  const state = emptyRun();
  foldRun(state, await app.batches(runId, 0));
  expect(firstFailure([...state.steps.values()]).id).toBe('last');
});

test('a rerun keeps an exit code that the run acted on, until that is all that is left to do', async () => {
  const ws = workspace();
  const app = await ws.app();
  const again = async ({ runId }) => app.settled(await app.rerun(runId, { source: 'test', inDoubt: 'reuse' }));
  const first = await ws.run([sh('a', 'echo x >> ran; test -e mended', tolerant), tell, sh('last', 'test -e mended')]);
  ws.write('mended', '');
  const second = await again(first);
  expect([second.status, second.failures, second.steps.a.status, ws.read('ran')]).toEqual([
    'completed',
    1,
    'failed',
    'x\n',
  ]);
  const third = await again(second);
  expect([third.failures, third.steps.tell.output.stdout, ws.read('ran')]).toEqual([undefined, 'false|', 'x\nx\n']);
});

const matrix = (more = {}) => ({
  id: 'a',
  type: 'iterator',
  items: { os: ['linux', 'mac'], node: '{{inputs.nodes}}' },
  runStep: sh('cell', 'echo {{inputs.item.os}}{{inputs.item.node}} | tee -a cells | grep -v linux22'),
  ...more,
});

test('a map of lists gives every combination, and without failFast each is done and the failed are named', async () => {
  const ws = workspace();
  const { status, error } = await ws.run([matrix({ failFast: false })], { nodes: '[20, 22]' });
  expect([status, ws.read('cells')]).toEqual(['failed', 'linux20\nlinux22\nmac20\nmac22\n']);
  expect(error).toContain('1 of 4 items failed: {"os":"linux","node":22}.\nItem 1: ');
});

test('later steps read the results of an iterator that failed, and a rerun does only the failed item', async () => {
  const ws = workspace();
  const read = js('read', 'return steps.a.results.map((each) => each.failed ?? each.stdout)');
  const { runId, result, steps } = await ws.run([matrix({ failFast: false, ...tolerant }), read], { nodes: [20, 22] });
  expect(result).toEqual(['linux20', true, 'mac20', 'mac22']);
  expect(steps.a.output).toMatchObject({ count: 4, results: [{}, { failed: true, exitCode: 1 }, {}, {}] });
  ws.write('cells', '');
  const app = await ws.app();
  await app.settled(await app.rerun(runId, { source: 'test', inDoubt: 'reuse' }));
  expect(ws.read('cells')).toBe('linux22\n');
});

test('a map that is not of lists, or has too many combinations, is refused before any item runs', async () => {
  const ws = workspace();
  const many = Array.from({ length: 1000 }, (_, index) => index);
  const given = (items) => ws.run([matrix({ items: '{{inputs.items}}' })], { items });
  expect((await given({ a: many, b: many, c: many, d: many })).error).toContain(
    '1000 × 1000 × 1000 × 1000 combinations',
  );
  expect((await given({ total: 2, users: [] })).error).toContain('"total" is not');
  expect((await given({ a: many, b: many, c: many, d: [] })).result).toEqual({ count: 0, results: [] });
  await expect(ws.run([matrix({ items: { os: 'linux' } })])).rejects.toThrow('"os" is not');
});

test('a repeat and a branch may fail too, and the steps within them tell how they ended', async () => {
  const flaky = sh('try', 'test {{inputs.index}} = 1', { failOnError: false });
  const { status, failures, result } = await workspace().run([
    { id: 'never', type: 'repeat', until: '{{false}}', max: 2, failOnError: false, runSteps: [sh('in', 'echo hi')] },
    { id: 'route', type: 'branch', failOnError: false, cases: [{ id: 'only', runSteps: [sh('arm', 'exit 2')] }] },
    { id: 'again', type: 'repeat', until: '{{!steps.try.failed}}', max: 3, runSteps: [flaky] },
    sh('tell', 'cat', {
      stdin: [
        '{{steps.never.failed}} {{steps.never.last.in.stdout}} {{steps.route.failed}} {{steps.route.case}}',
        '{{steps.again.results[0].try.failed}} {{steps.again.results[1].try.failed}} {{steps.again.last.try.failed}}',
      ].join(' '),
    }),
  ]);
  expect([status, failures, result.stdout]).toEqual(['completed', 3, 'true hi true only true false false']);
});
