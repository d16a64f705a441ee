import { expect, test } from 'vitest';
import { sh } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';

const sub = (more) => ({ id: 'sub', type: 'workflow', workflow: 'child', ...more });

test('a workflow runs inside the run, on its own inputs, and hands back its outputs', async () => {
  const ws = workspace({}, { WHERE: 'there' });
  ws.define('child', {
    inputs: { n: 'string', unit: { default: 'cm' } },
    steps: [sh('a', 'echo {{inputs.n}}{{inputs.unit}} {{env.WHERE}}'), sh('b', 'echo {{run.workflowId}} {{run.id}}')],
    finally: [sh('tidy', 'touch tidied')],
  });
  const run = await ws.run(
    [
      sub({ inputs: { n: '{{inputs.n}}' } }),
      sh('a', 'cat tidied; echo {{steps.sub.steps.a.stdout}}, {{steps.sub.result.stdout}}'),
    ],
    { n: 3 },
  );
  expect(run.result.stdout).toBe(`3cm there, child ${run.runId}`);
  expect(await (await ws.app()).runs()).toHaveLength(1);
});

test('its failure names the step inside', async () => {
  const ws = workspace();
  ws.define('child', [sh('inner', 'exit 2')]);
  const run = await ws.run({ steps: [sub()], onFailure: [sh('which', 'echo {{inputs.error.stepId}}')] });
  expect(run.error).toMatch(/^Step "sub" failed: Step "inner" failed: .*exit code 2/);
  expect(run.steps.which.output.stdout).toBe('sub');
});

test('a run keeps the version that it loaded, across an approval', async () => {
  const ws = workspace();
  const app = await ws.app();
  ws.define('child', [{ id: 'gate', type: 'suspend' }, sh('say', 'echo old')]);
  const { runId } = await ws.run([sub()]);
  ws.define('child', [sh('say', 'echo new')]);
  await app.resume(runId, { step: 'gate' });
  expect((await app.settled(runId)).result.stdout).toBe('old');
});

test.each([
  ['is not there', sub({ workflow: 'chidl' }), 'Did you mean "child"?'],
  ['lacks an input', sub(), 'Missing input: n'],
  ['has no such input', sub({ inputs: { n: 1, m: 2 } }), 'There is no input "m"'],
])('a run does not start where a workflow that it names %s', async (_, step, message) => {
  const ws = workspace();
  ws.define('child', { inputs: { n: 'number' }, steps: [sh('a', 'true')] });
  await expect(ws.start([sh('first', 'true'), step])).rejects.toThrow(message);
  expect(await (await ws.app()).runs()).toEqual([]);
});

test('a workflow that runs itself without end stops at the limit', async () => {
  expect((await workspace().run([sub({ workflow: 'test' })])).error).toContain('limit of 32');
});

test('a workflow whose file appears after the first try is found by the second, and then kept for the run', async () => {
  const ws = workspace({ 'late.yaml': 'steps: [{ id: a, type: shell, command: echo first }]' });
  const late = (id, more) => ({ id, type: 'workflow', workflow: '{{inputs.name}}', ...more });
  const steps = [
    late('one', { retry: { attempts: 1000, delay: 20 } }),
    sh('edit', 'sed s/first/second/ late.yaml > .opencode/workflows/late.yaml'),
    { id: 'gate', type: 'suspend' },
    late('two'),
  ];
  const [runId, app] = [await ws.start(steps, { name: 'late' }), await ws.app()];
  await expect.poll(async () => JSON.stringify(await app.batches(runId, 0))).toContain('main/one#delay');
  ws.define('late', ws.read('late.yaml'));
  expect((await app.settled(runId)).status).toBe('suspended');
  await app.resume(runId);
  expect((await app.settled(runId)).steps.two.output.result.stdout).toBe('first');
});
