import { afterAll, expect, test } from 'vitest';
import { baton } from '../support/cli.ts';
import { js, sh } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';

const space = workspace({}, {}, afterAll);
const plan = (steps, more = {}) => js('plan', `return { workflow: { steps: ${JSON.stringify(steps)} } }`, more);

test('a returned workflow gets the inputs, and hands back its outputs', async () => {
  const inner = [sh('hi', 'echo {{inputs.name}}'), js('loud', 'return steps.hi.stdout.toUpperCase()')];
  const after = js('after', 'return [steps.plan.steps.hi.stdout, steps.plan.result]');
  const { steps } = await space.run([plan(inner, { timeout: 50_000 }), after], { name: 'ada' });
  expect(steps.after.output.result).toEqual(['ada', 'ADA']);
  expect(steps.plan.output.result).toBe('ADA');
});

test('each item of an iterator can return its own, with inputs beside it', async () => {
  const script = `return { inputs: { n: inputs.item * 2 },
    workflow: { steps: [{ id: 'x', type: 'eval', script: 'return inputs.n + inputs.index' }] } }`;
  const each = { id: 'each', type: 'iterator', items: [1, 2, 3], concurrency: 2, runStep: js('plan', script) };
  const { steps } = await space.run([each]);
  expect(steps.each.output.results.map(({ result }) => result)).toEqual([2, 5, 8]);
});

test.each([
  [[{ id: 'x', type: 'shel' }], {}, /not valid.*steps\.0\.type.*shell/s],
  [[js('x', 'return (')], {}, /steps\.0\.script.*syntax error/],
  [[], {}, /not valid/],
  [[js('x', 'throw new Error("inner")')], {}, /inner/],
  [[{ id: 'x', type: 'wait', durationMs: 600_000 }], { timeout: 1000 }, /timed out/i],
])('%j fails the step that returned it', async (inner, more, message) => {
  expect((await space.run([plan(inner, more)])).steps.plan.error).toMatch(message);
});

test('a script that returns itself meets the limit on nesting', async () => {
  const script = `return { workflow: { steps: [{ id: 'a', type: 'eval', script: inputs.self }] } }`;
  expect((await space.run([js('a', script)], { self: script })).error).toContain('limit of 32');
});

test('another process goes on from an approval inside one, and runs nothing again', async () => {
  const script = `const n = Math.random(); return { workflow: { steps: [
    { id: 'before', type: 'shell', command: 'echo ' + n + ' >> ledger' },
    { id: 'gate', type: 'suspend' },
    { id: 'then', type: 'shell', command: 'echo ' + n + ' >> ledger' }] } }`;
  const runId = await space.start([js('plan', script)]);
  await (await space.app()).settled(runId);
  const before = space.read('ledger');
  expect((await baton(space, ['resume', runId])).code).toBe(0);
  expect(space.read('ledger')).toBe(before + before);
});
