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

test("a script's meta takes the steps, and they hear of the workflows that it calls", async () => {
  const meta = { name: 'script', description: 'Asks', onWait: [tell()] };
  const ws = workspace({
    '.opencode/workflows/script.js': `export const meta = ${JSON.stringify(meta)};\nreturn workflow('inner');`,
  });
  ws.define('inner', [gate('deep')]);
  const app = await ws.app();
  await app.settled(await app.start({ workflow: 'script', source: 'test' }));
  expect(told(ws)).toEqual(['approval inner/deep']);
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

test.for([
  { commit: 3, times: 1, status: 'completed' },
  { commit: 4, times: 1, status: 'completed' },
  { commit: 5, times: 0, status: 'failed' },
  { commit: 5, times: 1, status: 'completed', idempotent: true },
  { commit: 6, times: 1, status: 'failed' },
  { commit: 7, times: 1, status: 'completed' },
])('killed after commit $commit, a run tells $times times, and asks only its own question', async (given) => {
  const { commit, times, status, idempotent } = given;
  const ws = workspace();
  ws.define('w', { steps: [gate('gate')], onWait: [tell({ idempotent })] });
  await baton(ws, ['run', 'w'], killedAfterCommit(commit));
  const app = await ws.open({ recover: true });
  const [{ runId }] = await app.runs();
  expect(await app.settled(runId)).toMatchObject({ questions: [{ kind: 'approval' }], steps: { tell: { status } } });
  await app.resume(runId);
  expect([(await app.settled(runId)).status, told(ws).length]).toEqual(['completed', times]);
});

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
  const bash = call('bash', { command: 'true', description: 'Run' });
  const until = (read) => expect.poll(read, { timeout: 60_000 });

  test('a request outlasts the timeout where someone was told, and not where telling failed', async () => {
    let release;
    opencode.model.on('Ask heard', bash, 'Done.');
    opencode.model.on('Ask unheard', { ...bash, until: new Promise((resolve) => (release = resolve)) }, 'Done.');
    const steps = ['heard', 'unheard'].map((id) => ({
      id,
      type: 'agent',
      agent: 'careful',
      after: [],
      prompt: `Ask ${id}`,
    }));
    const runId = await ws.start({ steps, onWait: [sh('tell', 'test {{inputs.wait.step}} = heard')] });
    const statusOf = async (id) => (await app.report(runId)).steps[id]?.status;
    await until(() => statusOf('tell')).toBe('completed');
    release();
    await until(() => statusOf('unheard')).toBe('completed');
    await app.resume(runId, { choice: 'allow' });
    expect((await app.settled(runId)).status).toBe('completed');
    const denied = async (id) => (await app.step(runId, id)).output.denied?.length ?? 0;
    expect([await denied('heard'), await denied('unheard')]).toEqual([0, 1]);
  }, 120_000);

  test('a playbook tells of its agent', async () => {
    opencode.model.on('Ask play', bash, 'Done.');
    const onWait = [sh('tell', 'echo {{inputs.wait.kind}} > kind')];
    ws.define('play', { title: 'Play', instructions: 'Ask play', agent: 'careful', onWait });
    const runId = await app.start({ workflow: 'play', source: 'test' });
    await until(() => lines(ws, 'kind')).toEqual(['permission']);
    await app.cancel(runId);
    await app.settled(runId);
  }, 120_000);

  test("a loop's bound is told, also by a loop that extends it", async () => {
    opencode.model.on('Judge it', '{"verdict":"CONTINUE","gaps":["more"]}');
    opencode.model.on('Work it', 'Worked.');
    const phases = [
      { id: 'work', prompt: 'Work it' },
      { id: 'verify-goal', prompt: 'Judge it' },
    ];
    ws.define('base', { phases, maxRounds: 1, onWait: [tell()] });
    ws.define('child', { extends: 'base' });
    await app.settled(await app.start({ workflow: 'loop-child', inputs: { goal: 'g' }, source: 'test' }));
    expect(told(ws)).toEqual([expect.stringMatching(/^bound child/)]);
  }, 120_000);
});
