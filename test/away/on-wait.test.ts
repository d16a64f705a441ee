import { afterAll, describe, expect, test } from 'vitest';
import { questionAt } from '../../src/model/run/question-link.ts';
import { crash, gate, held, lines } from '../recovery/scene.ts';
import { baton, killedAfterCommit } from '../support/cli.ts';
import { httpServer } from '../support/http-server.ts';
import { call } from '../support/model.ts';
import { offlineOpenCode } from '../support/opencode.ts';
import { js, sh, untilFile } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';

const tell = (more = {}) => sh('tell', 'echo {{inputs.wait.kind}} {{inputs.wait.step}} >> told', more);
const told = (ws) => lines(ws, 'told');

test('the steps get the message without its secrets, and a link to the question', async () => {
  const [ws, chat] = [workspace({}, { BATON_LINK_SCHEME: 'cursor' }), await httpServer()];
  const { runId, questions, status } = await ws.run(
    {
      inputs: { password: 'string' },
      steps: [js('name', 'return "1.0"'), gate('gate', { message: 'Ship "it" with {{inputs.password}}?' })],
      onWait: [
        { id: 'post', type: 'http', method: 'POST', url: `${chat.url}/{{steps.name.result}}`, body: '{{inputs.wait}}' },
      ],
    },
    { password: 'hunter2-hunter2' },
  );
  expect([status, chat.requests.map(({ url }) => url)]).toEqual(['suspended', ['/1.0']]);
  const { link, ...wait } = JSON.parse(chat.requests[0].body);
  expect(wait).toEqual({ message: 'Ship "it" with ***?', kind: 'approval', step: 'gate' });
  expect(link).toMatch(/^cursor:\/\/baton\.baton\//);
  expect(questionAt(new URL(link).pathname)).toEqual({ root: ws.root, runId, key: questions[0].key });
});

test('each wait is told once, at any depth, and to each workflow around it', async () => {
  const ws = workspace();
  ws.define('inner', { steps: [gate('deep')], onWait: [sh('own', 'echo {{inputs.wait.step}} >> inner')] });
  const each = { id: 'each', type: 'iterator', items: [1], after: [], runStep: gate('item') };
  const steps = [gate('top'), each, { id: 'sub', type: 'workflow', workflow: 'inner', after: [] }];
  const { runId, questions } = await ws.run({ steps, onWait: [tell()], finally: [] });
  const app = await ws.app();
  for (const { key } of questions) await app.resume(runId, { step: key }).then(() => app.settled(runId));
  expect((await app.report(runId)).status).toBe('completed');
  expect(told(ws).sort()).toEqual(['approval each[0]/item', 'approval sub/main/deep', 'approval top']);
  expect(lines(ws, 'inner')).toEqual(['sub/main/deep']);
});

test('an answer does not wait for the steps, and their failure only marks the run', async () => {
  const ws = workspace();
  const onWait = [sh('slow', `touch telling; ${untilFile('answered')}; exit 1`)];
  const runId = await ws.start({ steps: [gate('gate'), sh('next', 'touch answered')], onWait });
  const app = await ws.app();
  await expect.poll(() => ws.exists('telling')).toBe(true);
  await app.resume(runId);
  expect(await app.settled(runId)).toMatchObject({
    status: 'completed',
    failures: 1,
    steps: { slow: { status: 'failed' } },
  });
});

test('a cancel ends the steps', async () => {
  const ws = workspace();
  const runId = await ws.start({ steps: [gate('gate')], onWait: [held('slow')] });
  const app = await ws.app();
  await expect.poll(() => lines(ws, 'pids')).toHaveLength(1);
  await app.cancel(runId);
  expect(await app.settled(runId)).toMatchObject({ status: 'cancelled', steps: { slow: { status: 'cancelled' } } });
});

test('a step that a crash interrupted is told by the window that finds it', async () => {
  const ws = workspace();
  const { app, runId } = await crash(ws, { steps: [held('work')], onWait: [tell()] });
  await ws.open({ recover: true });
  expect((await app.settled(runId)).questions).toMatchObject([{ kind: 'interrupted' }]);
  expect(told(ws)).toEqual(['interrupted work']);
});

test.for([2, 3, 4, 5, 6])(
  'killed after commit %i, a run tells of its wait at most once, and still asks',
  async (commit) => {
    const ws = workspace();
    ws.define('w', { steps: [gate('gate')], onWait: [tell()] });
    await baton(ws, ['run', 'w'], killedAfterCommit(commit));
    const app = await ws.open({ recover: true });
    const [{ runId }] = await app.runs();
    const { questions, steps } = await app.settled(runId);
    expect(questions).toMatchObject([{ kind: 'approval' }]);
    await app.resume(runId);
    expect((await app.settled(runId)).status).toBe('completed');
    expect({ told: told(ws), step: steps.tell.status }).toEqual({ told: ['approval gate'], step: 'completed' });
  },
);

test.for([
  [[gate('again')], 'cannot hold suspend steps'],
  [[sh('a', 'echo {{inputs.wait.mesage}}')], '"inputs.wait" has no "mesage"'],
])('validation refuses %j', async ([onWait, message]) => {
  const ws = workspace();
  const { problems } = await (await ws.app()).check(ws.define('w', { steps: [gate('gate')], onWait }));
  expect(problems).toMatchObject([{ severity: 'error', message: expect.stringContaining(message) }]);
});

describe('with agents', async () => {
  const opencode = await offlineOpenCode({ agent: { careful: { permission: { bash: 'ask' } } } });
  const ws = workspace({}, { ...opencode.env, BATON_ASK_TIMEOUT: '2000' }, afterAll);
  afterAll(() => opencode.close());
  const app = await ws.app();
  const asking = (prompt) => opencode.model.on(prompt, call('bash', { command: 'true', description: 'Run' }), 'Done.');

  test("a playbook's request outlasts the timeout where someone was told, and not where telling failed", async () => {
    const start = (id, onWait) => {
      asking(`Ask ${id}`);
      ws.define(id, { title: id, instructions: `Ask ${id}`, agent: 'careful', onWait });
      return app.start({ workflow: id, source: 'test' });
    };
    const heard = await start('heard', [js('tell', 'return inputs.wait.kind')]);
    await expect.poll(async () => (await app.report(heard)).steps.tell?.status, { timeout: 60_000 }).toBe('completed');
    const unheard = await start('unheard', [sh('tell', 'exit 1')]);
    expect(await app.settled(unheard)).toMatchObject({ status: 'completed', failures: 2 });
    await app.resume(heard, { choice: 'allow' });
    expect(await app.settled(heard)).not.toHaveProperty('failures');
  }, 120_000);

  test("a loop's bound is told, also by a loop that extends it", async () => {
    opencode.model.on('Judge it', '{"verdict":"CONTINUE","gaps":["more"]}');
    const phases = [{ id: 'verify-goal', prompt: 'Judge it' }];
    ws.define('base', { phases, maxRounds: 1, onWait: [tell()] });
    ws.define('child', { extends: 'base' });
    await app.settled(await app.start({ workflow: 'loop-child', inputs: { goal: 'g' }, source: 'test' }));
    expect(told(ws)).toEqual([expect.stringMatching(/^bound child/)]);
  }, 120_000);
});
