import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sh, untilFile } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';

const each = (items, fields) => ({ id: 'each', type: 'iterator', items, ...fields });
const lone = (command, more) => ({ runStep: { type: 'shell', command }, ...more });
const printed = (run) => run.steps.each.output.results.map(({ stdout }) => stdout);

test('items run in order, with their item, their index and the steps outside', async () => {
  const ws = workspace();
  const run = await ws.run(
    [
      each(
        '{{inputs.list}}',
        lone('sleep {{inputs.item.nap}}; echo {{inputs.index}} {{steps.late.stdout}} | tee -a log'),
      ),
      sh('late', 'echo L', { after: [] }),
    ],
    { list: [{ nap: 0.1 }, { nap: 0 }] },
  );
  expect([printed(run), run.steps.each.output.count, ws.read('log')]).toEqual([['0 L', '1 L'], 2, '0 L\n1 L\n']);
});

test('`concurrency` items run at a time and no more, with results in the order of the items', async () => {
  const ws = workspace();
  const command = `echo + >> log; touch {{inputs.index}}; ${untilFile('2')}; sleep {{inputs.item}}; echo - >> log; echo {{inputs.index}}`;
  const run = await ws.run([each([0.2, 0.1, 0, 0, 0, 0], lone(command, { concurrency: 3 }))]);
  expect(printed(run)).toEqual(['0', '1', '2', '3', '4', '5']);
  let running = 0;
  expect(
    Math.max(
      ...ws
        .read('log')
        .split('\n')
        .map((sign) => (running += sign === '+' ? 1 : -1)),
    ),
  ).toBe(3);
});

test('`runSteps` see each other, and iterators nest', async () => {
  const inner = {
    id: 'cells',
    type: 'iterator',
    items: '{{inputs.item}}',
    ...lone('printf %s {{steps.row.stdout}}{{inputs.item}}'),
  };
  const run = await workspace().run([
    each('[["a", "b"], []]', { runSteps: [sh('row', 'echo {{inputs.index}}'), inner] }),
  ]);
  expect(run.steps.each.output).toMatchObject({
    count: 2,
    results: [
      { row: { stdout: '0' }, cells: { count: 2, results: [{ stdout: '0a' }, { stdout: '0b' }] } },
      { row: { stdout: '1' }, cells: { count: 0, results: [] } },
    ],
  });
});

test('a failed item is named, and no later one starts', async () => {
  const ws = workspace();
  const run = await ws.run([each([0, 5, 0], lone('touch {{inputs.index}}; exit {{inputs.item}}'))]);
  expect(run.error).toMatch(/^Step "each" failed: Item 1: .*exit code 5/);
  expect([ws.exists('1'), ws.exists('2')]).toEqual([true, false]);
});

test('each item can wait for an approval of its own', async () => {
  const ws = workspace();
  const app = await ws.app();
  const runSteps = [
    { id: 'gate', type: 'suspend', message: 'Ship {{inputs.item}}?' },
    sh('ship', 'echo {{inputs.item}} {{steps.gate.data.by}} >> log'),
  ];
  const { runId, questions } = await ws.run([each(['a', 'b'], { runSteps, concurrency: 2 })]);
  expect(questions.map(({ message }) => message)).toEqual(['Ship a?', 'Ship b?']);
  await expect(app.resume(runId, { step: 'gate' })).rejects.toThrow('each[0]/gate, each[1]/gate');
  for (const index of [1, 0]) {
    await app.resume(runId, { step: `each[${index}]/gate`, data: { by: index } });
    await app.settled(runId);
  }
  expect([(await app.run(runId)).status, ws.read('log')]).toEqual(['completed', 'b 1\na 0\n']);
});

test.each([['not json'], ['true'], [7]])('items of %j fail the step', async (items) => {
  expect((await workspace().run([each('{{inputs.items}}', lone('true'))], { items })).error).toContain(
    '"items" must be a list',
  );
});

test("an item's output is stored once, however deep it stands", async () => {
  const ws = workspace({ big: 'x'.repeat(500_000) });
  ws.define('child', [each([1, 2], { runStep: { type: 'file', action: 'read', path: 'big' } })]);
  const run = await ws.run([each([1, 2], { runStep: { type: 'workflow', workflow: 'child' } })]);
  expect(run.result.results[1].steps.each.results[1].content).toHaveLength(500_000);
  const size = (name) => statSync(ws.path(`.opencode/data/${name}`)).size;
  expect(size('workflows.db') + size('workflows.db-wal')).toBeLessThan(2_000_000 * 1.3);
});
