import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runOnTerminal } from '../cli/on-terminal.ts';
import { baton, killedAfterCommit } from '../support/cli.ts';
import { httpServer } from '../support/http-server.ts';
import { branch, feedbackGate, js, repeat, sh } from '../support/steps.ts';
import { filesWith } from '../support/stored-bytes.ts';
import { workspace } from '../support/workspace.ts';

const count = js('count', 'return inputs.index');
const NEVER = '{{steps.count.result < 0}}';
const drafting = repeat(
  'refine',
  [sh('draft', "echo {{inputs.index}}:{{previous.gate.data.feedback ?? 'first'}}"), feedbackGate],
  { until: '{{steps.gate.data.approved}}' },
);
const drafts = ({ results }) => results.map(({ draft }) => draft.stdout);

test('200 pages of an API, each asked for with the cursor of the one before', async () => {
  const { url, requests } = await httpServer((request, response) => {
    const page = Number(request.url.split('=c')[1]);
    response.end(JSON.stringify({ items: [page], next: page < 199 ? `c${page + 1}` : null }));
  });
  const page = { id: 'page', type: 'http', url: `${url}/?cursor={{previous.page.body.next ?? 'c0'}}` };
  const { result, steps } = await workspace().run([
    repeat('pages', [page], { until: '{{!steps.page.body.next}}', max: 1000 }),
    js('all', 'return steps.pages.results.flatMap(({ page }) => page.body.items)'),
  ]);
  expect(result).toEqual([...Array(200).keys()]);
  expect(steps.pages.output).toMatchObject({ rounds: 200, met: true, last: { page: { body: { next: null } } } });
  expect(requests).toHaveLength(200);
});

test('it runs until the condition holds or max is reached, whichever is first', async () => {
  const ws = workspace();
  const step = repeat('r', [count], {
    until: '{{steps.count.result >= inputs.goal}}',
    max: '{{inputs.max}}',
    onMax: 'continue',
  });
  await fc.assert(
    fc.asyncProperty(fc.nat(6), fc.integer({ min: 1, max: 6 }), async (goal, max) => {
      const { output } = (await ws.run([step], { goal, max: String(max) })).steps.r;
      const rounds = Math.min(goal + 1, max);
      const results = Array.from({ length: rounds }, (_, result) => ({ count: { result } }));
      expect(output).toEqual({ rounds, met: goal < max, results, last: results.at(-1) });
    }),
    { numRuns: 12 },
  );
});

test('at max it fails by default, and says what did not hold; a failed round is named', async () => {
  const ws = workspace();
  const { error } = await ws.run([repeat('r', [count], { until: NEVER, max: 2 })]);
  expect(error).toMatch(/"until" does not hold after 2 rounds: steps.count.result is 1.*Raise "max"/);
  expect((await ws.run([repeat('r', [sh('a', 'test {{inputs.index}} != 1')])])).error).toMatch(/Round 2: Step "a"/);
});

test('one that may fail still gives its finished rounds, and a round may go on past a failed step', async () => {
  const ws = workspace();
  const tries = sh('try', 'test {{inputs.index}} = 2', { failOnError: false });
  const { status, steps } = await ws.run([
    repeat('short', [count], { until: NEVER, max: 2, failOnError: false }),
    repeat('broken', [sh('a', 'test {{inputs.index}} = 0')], { failOnError: false }),
    repeat('again', [tries], { until: '{{!steps.try.failed}}' }),
  ]);
  expect(status).toBe('completed');
  expect(steps.short.output).toMatchObject({ rounds: 2, met: false, last: { count: { result: 1 } } });
  expect([steps.broken.output.rounds, steps.again.output.rounds]).toEqual([1, 3]);
});

test('onMax: ask allows as many again, stops or cancels', async () => {
  const ws = workspace();
  const steps = [repeat('r', [count], { until: NEVER, max: 2, onMax: 'ask' }), sh('after', 'echo {{steps.r.met}}')];
  const app = await ws.app();
  const { runId } = await ws.run(steps);
  const more = await baton(ws, ['resume', runId]);
  expect(more.stdout + more.stderr).toMatch(
    /after 4 rounds[^]*Stop repeating: +baton resume \w+ --step '\S+#max4' --stop/,
  );
  const { json } = await baton(ws, ['resume', runId, '--stop', '--json']);
  expect([json.steps.r.output.rounds, json.result.stdout]).toEqual([4, 'false']);
  const other = await ws.run(steps);
  await app.resume(other.runId, { choice: 'reject' });
  expect((await app.settled(other.runId)).status).toBe('cancelled');
});

test('the delay stands between rounds, and not after the last', async () => {
  const ws = workspace();
  expect((await ws.run([repeat('r', [count], { max: 1, delay: '1h' })])).status).toBe('completed');
  const { steps } = await ws.run([repeat('r', [js('now', 'return Date.now()')], { max: 2, delay: 300 })]);
  const [first, second] = steps.r.output.results.map(({ now }) => now.result);
  expect(second - first).toBeGreaterThanOrEqual(290);
});

test('previous reaches scripts, arms and inner repeats, and tells of a step that was skipped', async () => {
  const { error, steps } = await workspace().run([
    repeat(
      'outer',
      [
        js('sum', 'return (previous.sum?.result ?? 0) + 10'),
        sh('odd', 'echo odd', { condition: '{{inputs.index == 1}}' }),
        repeat('inner', [sh('say', "echo {{previous.sum.result ?? '-'}} {{previous.say.exitCode ?? '-'}}")], {
          max: 2,
        }),
        branch('way', { late: ['{{inputs.index > 0}}', sh('was', 'echo {{previous.odd.skipped}}')] }),
      ],
      { max: 3 },
    ),
  ]);
  expect(error).toBeNull();
  const seen = ({ inner, way }) => [...inner.results.map(({ say }) => say.stdout), way.result?.stdout].join();
  expect(steps.outer.output.results.map(seen)).toEqual(['- -,- 0,', '10 -,10 0,true', '20 -,20 0,false']);
});

test("outside a repeat, also in a workflow that one calls, previous is another tool's text", async () => {
  const ws = workspace();
  ws.define('page', [sh('text', "echo '{{previous.url}} {{previous.title | upper}} {{inputs.n}}'")]);
  const call = { id: 'call', type: 'workflow', workflow: 'page', inputs: { n: '{{inputs.index}}' } };
  const { error, steps } = await ws.run([repeat('r', [call], { max: 1 })]);
  expect([error, steps.r?.output.last.call.result.stdout]).toEqual([
    null,
    '{{previous.url}} {{previous.title | upper}} 0',
  ]);
});

test('a secret that is named through last or steps is masked in every round and arm', async () => {
  const ws = workspace({ token0: 'first-s3cret-value', token1: 'other-s3cret-value', key: 'armed-s3cret-value' });
  const { status } = await ws.run([
    repeat('r', [sh('get', 'cat token{{inputs.index}}')], { max: 2, secretOutputs: ['last.get.stdout'] }),
    branch('b', { only: [undefined, sh('key', 'cat key')] }, { secretOutputs: ['result.stdout'] }),
  ]);
  expect(status).toBe('completed');
  expect(filesWith(ws, 's3cret')).toBe('');
});

test('--feedback rejects and says why, and an approval needs none', async () => {
  const ws = workspace();
  ws.define('w', [drafting, { id: 'plain', type: 'suspend' }]);
  const first = await baton(ws, ['run', 'w']);
  expect(first.stdout + first.stderr).toMatch(
    /Approve: +baton resume \w+ --step \S+\n +Reject: +baton resume \w+ --step \S+ --feedback/,
  );
  const app = await ws.app();
  const [{ runId }] = await app.runs();
  await baton(ws, ['resume', runId, '--feedback', '$(shorter) {{run.id}}']);
  for (const request of [{ choice: 'reject' }, {}]) await app.resume(runId, request).then(() => app.settled(runId));
  const refused = await baton(ws, ['resume', runId, '--feedback', 'No.']);
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('"plain" takes no feedback') });
  const { status, steps } = await app.report(runId);
  expect([status, ...drafts(steps.refine.output)]).toEqual(['suspended', '0:first', '1:$(shorter) {{run.id}}', '2:']);
  expect(steps.refine.output.last.gate.data).toEqual({ approved: true, feedback: '' });
});

test('on a terminal, whoever rejects is asked what to change, and whoever approves is not', async () => {
  const ws = workspace();
  ws.define('w', [drafting]);
  const terminal = runOnTerminal(ws);
  await terminal.answer(/approve \/ reject \/ later\? $/, 'r');
  await terminal.answer(/feedback .*: $/, 'Shorter');
  await terminal.answer(/1:Shorter[^]*later\? $/, 'a');
  expect(await terminal.exited).toBe(0);
});

test(
  'a kill after any commit repeats no finished step of a round or an arm, and loses no round',
  { timeout: 180_000 },
  async () => {
    const say = sh('say', "echo {{inputs.index}} >> ran; echo {{previous.way.result.stdout ?? ''}}{{inputs.index}}");
    const steps = [repeat('r', [branch('way', { all: ['{{inputs.index < 9}}', say] })], { max: 2, delay: 1 })];
    for (let n = 2, killed = true; killed; n++) {
      const ws = workspace({ ran: '' });
      ws.define('w', steps);
      killed = (await baton(ws, ['run', 'w'], killedAfterCommit(n))).signal === 'SIGKILL';
      expect(killed || n > 6).toBe(true);
      const app = await ws.app();
      const runId = (await app.runs())[0]?.runId;
      if (!runId) continue;
      const before = await Promise.all([0, 1].map((index) => app.step(runId, `r[${index}]/way/all/say`)));
      if (await app.isStranded(runId)) await app.resume(runId);
      expect((await app.settled(runId)).steps.r.output?.last.way.result.stdout, `commit ${n}`).toBe('01');
      for (const [index, step] of before.entries())
        if (step?.status === 'completed') expect(ws.read('ran').split(String(index))).toHaveLength(2);
    }
  },
);
