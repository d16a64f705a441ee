import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test, vi } from 'vitest';
import { asRepository } from '../git/repository.ts';
import { call, never } from '../support/model.ts';
import { offlineOpenCode } from '../support/opencode.ts';
import { scene, script } from './scene.ts';

vi.setConfig({ testTimeout: 120_000 });
const m1 = { tool_call: true, reasoning: true, variants: { high: { reasoningEffort: 'high' } } };
const opencode = await offlineOpenCode({ agent: { critic: { mode: 'primary', prompt: 'You are the critic.' } } });
const config = JSON.parse(opencode.env.OPENCODE_CONFIG_CONTENT);
config.provider.mock.models.deep = { ...config.provider.mock.models.m1, ...m1 };
const { model } = opencode;
afterAll(() => opencode.close());
const env = {
  ...opencode.env,
  OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
  BATON_MAX_READERS: '5',
  BATON_MAX_WRITERS: '12',
};
const { ws, run, value, start, settled, rerun, calls } = scene(env, afterAll);
const repo = asRepository(ws);

const write = (filePath, content = 'x\n') => call('write', { filePath, content });
const asked = (words, count) => expect.poll(() => model.requests(words).length, { timeout: 90_000 }).toBe(count);
function gate() {
  let open;
  return { until: new Promise((resolve) => (open = resolve)), open };
}

test('each option of agent() has its effect, and a prompt stays text', async () => {
  model.on('Count', '{"n": "many"}', '{"n": 3}');
  model.on('does not fit', '{"n": 3}');
  const report = await run(
    `phase('First');
    const schema = { type: 'object', properties: { n: { type: 'integer' } }, required: ['n'] };
    const all = await Promise.all([
      agent('Plain {{env.HOME}} {{', { label: 'plain', effort: 'max' }),
      agent('Count', { schema, phase: 'Second' }),
      agent('Deep', { model: 'deep', effort: 'high', agentType: 'critic' }),
      agent('Unknown', { model: 'sonnet' }),
    ]);
    return [all, budget.spent()];`,
    { phases: [{ title: 'Second', model: 'mock/m2' }] },
  );
  expect(report.value).toEqual([['ok', { n: 3 }, 'ok', 'ok'], 550]);
  expect(report.calls.slice(0, 2).map(({ detail }) => detail.call)).toMatchObject([
    { label: 'plain', phase: 'First' },
    { label: 'Count', phase: 'Second' },
  ]);
  const [plain, count, deep, unknown] = ['Plain', 'Count', 'Deep', 'Unknown'].map((words) => model.requests(words)[0]);
  expect(plain.prompt).toBe('Plain {{env.HOME}} {{');
  expect(plain.tools).not.toContain('write');
  expect([count.model, unknown.model]).toEqual(['m2', 'm1']);
  expect(deep).toMatchObject({ model: 'deep', effort: 'high', system: expect.stringContaining('the critic') });
  const other = await run(
    `const options = { ['stall' + 'Ms']: 1 }; return [await agent('x', options), await agent('y', options)]`,
  );
  expect(other.value).toEqual(['ok', 'ok']);
  expect(other.log).toBe('agent() has no option "stallMs", so that is ignored (line 1 of the script).\n');
});

test('20 agents keep to the width and finish out of order, 2 fail, and the rerun calls the model twice', async () => {
  const gates = Array.from({ length: 20 }, gate);
  for (const [n, { until }] of gates.entries())
    model.on(`Judge ${n}.`, ...(n === 7 || n === 11 ? [{ status: 400, text: 'refused' }] : []), {
      text: `v${n}`,
      until,
    });
  const runId = await start('return parallel([...Array(20).keys()].map((n) => () => agent(`Judge ${n}.`)))');
  await asked('Judge', 5);
  expect(await calls(runId)).toHaveLength(5);
  for (const { open } of gates.slice(2)) open();
  await asked('Judge', 20);
  for (const { open } of gates) open();
  const first = await settled(runId);
  expect(first.value).toEqual(gates.map((_, n) => (n === 7 || n === 11 ? null : `v${n}`)));
  expect([first.status, first.failures]).toEqual(['completed', 2]);
  expect(first.calls.filter(({ error }) => error?.includes('refused'))).toHaveLength(2);
  const second = await rerun(first);
  expect(second).toMatchObject({ plan: { fate: 'runs', reused: 18 }, value: gates.map((_, n) => `v${n}`) });
  expect([model.requests('Judge').length, second.failures]).toEqual([22, undefined]);
});

test('12 writing agents start at once, the one whose commit fails keeps its worktree, and the rest are merged', async () => {
  const { until, open } = gate();
  for (let n = 0; n < 12; n++)
    model.on(`Edit ${n}.`, { ...write(n < 2 ? 'same.txt' : `f${n}.txt`, `${n}\n`), until }, 'Done.');
  repo.hook('pre-commit', 'test ! -e f5.txt');
  const runId =
    await start(`const edits = await parallel([...Array(12).keys()].map((n) => () => agent('Edit ' + n + '.', { write: true })));
    return { edits, ...(await merge(edits)) };`);
  await asked('Edit ', 12);
  open();
  const { value: result, calls: made, failures } = await settled(runId);
  expect(result.edits[2]).toEqual({
    ...{ text: 'Done.', structured: null, seq: 3, branch: expect.any(String), worktreeDir: expect.any(String) },
    ...{ changed: true, files: ['f2.txt'], insertions: 1, deletions: 0 },
  });
  expect(result).toMatchObject({ merged: { length: 10 }, conflicts: { length: 1 }, skipped: [], error: null });
  expect([result.edits[5], failures]).toEqual([null, 2]);
  const { output } = await (await ws.app()).step(runId, made[5].key);
  expect([existsSync(join(output.worktreeDir, 'f5.txt')), ws.exists('f5.txt'), ws.read('f11.txt')]).toEqual([
    true,
    false,
    '11\n',
  ]);
});

test('maxWriters holds back the writers past it, and no reader', async () => {
  const app = await ws.open({ settings: { maxWriters: 1 } });
  model.on('Hold', { until: never });
  const source = `await Promise.all([1, 2].map((n) => agent('Hold ' + n, { write: true })).concat(agent('Hold 3')))`;
  ws.define('narrow', [script(source)]);
  const runId = await app.start({ workflow: 'narrow', source: 'test' });
  const labels = async () => (await calls(runId)).map(({ detail }) => detail.call.label);
  await expect.poll(labels).toContain('Hold 3');
  expect(await labels()).toEqual(['Hold 1', 'Hold 3']);
  await app.cancel(runId);
  await app.close();
});

test('a child session is sent to, waited for and merged, and another is cancelled', async () => {
  model.on('Now write', write('child.txt'), 'Written.');
  model.on('Hang', { until: never });
  const result = await value(`const hung = await spawnSession({ prompt: 'Hang', agent: 'critic' });
    const child = await spawnSession({ prompt: 'Plan', worktree: true });
    while ((await sessionStatus(child)).status === 'running');
    await sendToSession(child.id, 'Now write');
    const done = await waitSession(child);
    return [child.status, done, (await merge(done)).merged.length, (await cancelSession(hung)).status];`);
  expect(result).toMatchObject(['running', { status: 'completed', text: 'Written.', changed: true }, 1, 'cancelled']);
  expect(model.requests('Now write')[0].prompts).toEqual(['Plan', 'Now write']);
  expect(model.requests('Hang')[0].system).toContain('the critic');
  expect(ws.read('child.txt')).toBe('x\n');
});

test('only with editsWorkspace does an agent change the workspace, and isolation keeps it apart even then', async () => {
  model.on('Here', write('here.txt'), 'Done.');
  model.on('Apart', write('apart.txt'), 'Done.');
  const source = `return Promise.all([agent('Here'), agent('Apart', { isolation: 'worktree' })])`;
  expect(await value(source, { editsWorkspace: true })).toEqual(['Done.', 'Done.']);
  expect([ws.exists('here.txt'), ws.exists('apart.txt')]).toEqual([true, false]);
});

test('the budget counts down, and reaching it or the limit on calls ends the script', async () => {
  const source = `for (;;) await parallel([() => (log(budget.total, budget.remaining()), agent('Spend'))])`;
  const spent = await run(source, { workflow: { maxTokens: 200 } });
  expect(spent).toMatchObject({ log: '200 200\n200 90\n', error: expect.stringContaining('bound of 200 tokens') });
  const many = await run(`await parallel(Array.from({ length: 1001 }, () => () => agent('Many')))`);
  expect(many.error).toContain('limit of 1000 agent calls');
});
