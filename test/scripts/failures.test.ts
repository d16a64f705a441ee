import { expect, test } from 'vitest';
import { runsView, runView } from '../../src/agent-tools/tools/run-views.ts';
import { asRepository } from '../git/repository.ts';
import { baton } from '../support/cli.ts';
import { js, sh } from '../support/steps.ts';
import { ECHO, scene, script } from './scene.ts';

function failing() {
  const made = scene();
  made.ws.define('broken', [sh('fail', 'exit 7')]);
  made.ws.define('untidy', { steps: [sh('work', 'true')], finally: [sh('tidy', 'exit 1')] });
  return made;
}

test('a run that goes on past failed calls is marked with their count, wherever it is shown', async () => {
  const { ws, run } = failing();
  const clean = await run(`${ECHO} return echo('a')`);
  expect([clean.failures, clean.steps.s.failures]).toEqual([undefined, undefined]);
  const report = await run(`${ECHO} const broken = () => workflow('broken');
    return parallel([() => echo('a'), broken, async () => (await broken().catch(() => null)).x]);`);
  const { runId } = report;
  expect(report).toMatchObject({ status: 'completed', value: ['a', null, null], failures: 2 });
  expect(report.steps.s.failures).toBe(2);

  const app = await ws.app();
  expect((await app.runs()).map(({ failures }) => failures)).toEqual([2, undefined]);
  expect(await runsView(app, undefined)).toMatchObject({ runs: [{ failures: 2 }, { failures: undefined }] });
  expect(await runView({ app } as never, runId, 0)).toMatchObject({
    failures: 2,
    steps: { s: 'completed: went on past 2 failures' },
  });
  const again = await baton(ws, ['run', 'test']);
  expect([again.code, again.stdout]).toEqual([
    0,
    expect.stringContaining('! test completed, and went on past 2 failures'),
  ]);
  expect((await baton(ws, ['runs'])).stdout).toMatch(/! completed, 2 failures[^]*✓ completed /);
});

test.each([
  ['an error of its own that parallel hides', 'await parallel([() => 1, () => null.x])', 1],
  ['an error of its own that pipeline hides', 'await pipeline([1, 2], (n) => n.x.y)', 2],
  ['a call that it catches', `await workflow('broken').catch(() => 'planned for')`, 1],
  ['calls that it leaves behind', `[1, 2].forEach(async (x) => await workflow('gate', { x })); await merge([])`, 2],
  ['no call that loses a race', `await Promise.race([workflow('gate'), workflow('echo', { x: 1 })])`, undefined],
  ['the clean-up of a workflow that it calls', `await workflow('untidy')`, 1],
])('a script counts %s', async (_, source, failures) => {
  const report = await failing().run(source);
  expect([report.status, report.failures]).toEqual(['completed', failures]);
});

test('a script whose calls all gave null fails', async () => {
  const report = await failing().run(`await parallel([1, 2].map(() => () => workflow('broken'))); return 'no faults'`);
  expect([report.status, report.failures]).toEqual(['failed', undefined]);
  expect(report.error).toMatch(/All 2 of the script's calls failed. The first: .*exit code 7/);
});

test('failures add up from every depth, show while the run waits, and count once after a replay or a rerun', async () => {
  const { ws } = failing();
  const untidy = { id: 'untidy', type: 'workflow', workflow: 'untidy' };
  const waiting = await ws.run({
    steps: [
      { id: 'each', type: 'iterator', items: [1, 2], runStep: untidy },
      js('planned', `return { workflow: { steps: [${JSON.stringify(untidy)}] } }`),
      { id: 'gate', type: 'suspend' },
    ],
    finally: [sh('last', 'exit 1')],
  });
  const app = await ws.app();
  expect(waiting).toMatchObject({ failures: 3, steps: { each: { failures: 2 }, planned: { failures: 1 } } });
  await app.resume(waiting.runId);
  expect(await app.settled(waiting.runId)).toMatchObject({ status: 'completed', failures: 4 });
  expect((await app.run(waiting.runId)).failures).toBe(4);
  const rerun = await app.settled(await app.rerun(waiting.runId, { source: 'test', inDoubt: 'reuse' }));
  expect(rerun.steps.planned.failures).toBe(1);
});

test('what failed in a try before the one that worked does not count', async () => {
  const { ws } = scene();
  ws.define('flaky', [sh('once', 'test -e tried || { touch tried; exit 1; }')]);
  const report = await ws.run([script(`await workflow('flaky')`, { retry: { attempts: 2 } })]);
  expect([report.status, report.failures]).toEqual(['completed', undefined]);
});

test('each branch that a merge does not land counts, in a step and in a script', async () => {
  const { ws } = scene();
  asRepository(ws);
  const report = await ws.run([
    { id: 'land', type: 'merge', branches: ['gone', 'lost'], failOnConflict: false },
    script(`await merge({ branch: 'gone' })`),
  ]);
  expect(report).toMatchObject({ status: 'completed', failures: 3, steps: { land: { failures: 2 } } });
});

test.each([js, (id, source) => script(source, { id })])(
  'no part of a result silently becomes {} (%#)',
  async (step) => {
    const { ws } = scene();
    const source = `return [new Set([1]), new Map([['a', new Set()]]), new Map([[[1], 2]]), new RangeError('far'), {}]`;
    const { result } = await ws.run([step('a', source)]);
    expect(result).toEqual([[1], { a: [] }, [[[1], 2]], { name: 'RangeError', message: 'far' }, {}]);
    expect((await ws.run([step('a', 'return { late: Promise.resolve(1) }')])).error).toContain('"late" is a promise');
  },
);
