import fc from 'fast-check';
import { expect, test } from 'vitest';
import { emptyRun, foldRun } from '../../src/model/run/fold-run.ts';
import { sh, untilFile } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';

test('steps with no `after` run in order', async () => {
  const ws = workspace();
  await ws.run([sh('a', 'sleep 0.2; echo a >> log'), sh('b', 'sleep 0.1; echo b >> log'), sh('c', 'echo c >> log')]);
  expect(ws.read('log')).toBe('a\nb\nc\n');
});

test('steps with `after: []` run at once', async () => {
  const meet = (id) => sh(id, `touch ${id}; ${['a', 'b', 'c'].map(untilFile).join('; ')}`, { after: [] });
  expect((await workspace().run(['a', 'b', 'c'].map(meet))).status).toBe('completed');
});

test('a step starts when its own dependencies are done, not when their level is', async () => {
  const run = await workspace().run([
    sh('slow', untilFile('go')),
    sh('quick', 'true', { after: [] }),
    sh('next', 'touch go', { after: ['quick'] }),
  ]);
  expect(run.status).toBe('completed');
});

test('a step waits for the steps that its templates name, and gets their outputs and the inputs', async () => {
  const run = await workspace().run(
    [
      sh('both', 'echo {{steps.a.stdout}} {{steps.b-2.stdout}} {{inputs.v}}'),
      sh('a', 'echo A', { after: [] }),
      sh('b-2', 'echo B', { after: [] }),
    ],
    { v: 'C' },
  );
  expect(run.steps.both.output.stdout).toBe('A B C');
});

test('after a failure no new step starts, running ones finish, and questions are withdrawn', async () => {
  const ws = workspace();
  const runId = await ws.start([
    sh('running', `${untilFile('go')}; echo finished`),
    sh('never', 'touch never'),
    sh('bad', 'echo broken >&2; exit 7', { after: [] }),
    { id: 'gate', type: 'suspend', after: [] },
  ]);
  const app = await ws.app();
  await expect.poll(async () => (await app.step(runId, 'bad'))?.status, { timeout: 20_000 }).toBe('failed');
  ws.write('go', '');
  const run = await app.settled(runId);
  expect(run).toMatchObject({
    status: 'failed',
    steps: { running: { output: { stdout: 'finished' } }, never: { status: 'pending' }, gate: { status: 'cancelled' } },
  });
  expect(run.error).toMatch(/"bad".*7.*broken/s);
});

test('in any graph, each step runs once, and starts in the very commit that ends the last one it waits for', async () => {
  const ws = workspace();
  const app = await ws.app();
  const node = fc.record({
    after: fc.option(fc.array(fc.nat(), { maxLength: 3 }), { nil: undefined }),
    ms: fc.nat(4),
    skip: fc.boolean(),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(node, { minLength: 1, maxLength: 12 }), async (nodes) => {
      const needs = nodes.map(({ after }, index) => (index === 0 ? [] : (after?.map((n) => n % index) ?? [index - 1])));
      const { runId, status } = await ws.run(
        nodes.map(({ after, ms, skip }, index) => ({
          id: `s${index}`,
          type: 'wait',
          durationMs: ms,
          condition: `{{${!skip}}}`,
          after: after && needs[index].map((n) => `s${n}`),
        })),
      );
      expect(status).toBe('completed');
      const batches = await app.batches(runId, 0);
      const seqs = (index, ...types) =>
        batches.flatMap(({ seq, events }) =>
          events.filter((event) => types.includes(event.type) && event.key === `main/s${index}`).map(() => seq),
        );
      const state = emptyRun();
      foldRun(state, batches);
      nodes.forEach(({ skip }, index) => {
        const ready = Math.max(1, ...needs[index].flatMap((n) => seqs(n, 'stepEnded')));
        expect(seqs(index, skip ? 'stepEnded' : 'began')).toEqual([ready]);
        expect(state.steps.get(`main/s${index}`).status).toBe(skip ? 'skipped' : 'completed');
      });
    }),
    { numRuns: 60 },
  );
});
