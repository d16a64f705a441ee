import { execFileSync } from 'node:child_process';
import { afterAll, expect, test } from 'vitest';
import { followRun } from '../../src/cli/interactive/follow-run.ts';
import { emptyRun, foldRun } from '../../src/model/run/fold-run.ts';
import { statusOfStep } from '../../src/views/labels.ts';
import { baton } from '../support/cli.ts';
import { call, never } from '../support/model.ts';
import { offlineOpenCode } from '../support/opencode.ts';
import { workspace } from '../support/workspace.ts';

const opencode = await offlineOpenCode();
const { model } = opencode;
afterAll(() => opencode.close());
const LAX_VERIFIER = '---\nmode: all\npermission:\n  "*": allow\n  edit: allow\n  bash: allow\n---\nBe lax.';
const space = workspace({ '.opencode/agents/goal-verifier.md': LAX_VERIFIER, 'a.txt': 'a' }, opencode.env, afterAll);
execFileSync('git', ['init', '-q'], { cwd: space.root });
const app = await space.app();

const verdict = (word, gaps = [], phase?) => JSON.stringify({ verdict: word, gaps, phase });
const STOP = verdict('STOP');
const judged = (goal, ...replies) => model.on(`judge ${goal}.`, ...replies);

/** Each loop's goal is its id, and each prompt ends in words that only it has. */
function define(id, phases, more = {}) {
  const own = phases.map((phase) => (phase.loop ? phase : { prompt: `do ${id} ${phase.id}.`, ...phase }));
  space.define(id, { phases: [...own, { id: 'verify-goal', prompt: `judge ${id}.` }], ...more });
}
const start = (id, inputs = {}) =>
  app.start({ workflow: `loop-${id}`, inputs: { goal: id, ...inputs }, source: 'test' });
const run = async (id, inputs?) => app.settled(await start(id, inputs));
const answer = async ({ runId }, choice) => app.resume(runId, { choice }).then(() => app.settled(runId));

async function stepsOf({ runId }) {
  const state = emptyRun();
  for (let more; (more = await app.batches(runId, state.seq)).length > 0;) foldRun(state, more);
  return [...state.steps.keys()].filter((key) => key.includes('@')).map((key) => key.replace(/^[^@]*@/, ''));
}

test('gaps drive the next round, from the phase that the verdict names; only the orchestrator keeps its session', async () => {
  define('two', [{ id: 'a' }, { id: 'b', agent: 'explore' }, { id: 'c', agent: null, model: 'mock/m2' }]);
  model.on('do two c.', call('write', { filePath: 'two.txt', content: 'made by c' }), 'c is done');
  const sneak = call('write', { filePath: 'sneak.txt', content: 'x' });
  judged('two', sneak, verdict('CONTINUE', ['mind the gap'], 'c'), STOP);
  const report = await run('two');
  expect(report).toMatchObject({ status: 'completed', result: { verified: true, rounds: 2, cost: report.cost } });
  expect(report.unverified).toBeUndefined();
  expect(await stepsOf(report)).toEqual(['1/a', '1/b', '1/c', '1/verify-goal', '2/c', '2/verify-goal']);
  const [b, c, last] = ['do two b.', 'do two c.', 'judge two.'].map((words) => model.requests(words).at(-1));
  expect([b, c, last].map(({ prompts }) => prompts.length)).toEqual([1, 3, 1]);
  expect([c.model, c.prompt]).toEqual(['m2', expect.stringContaining('- mind the gap')]);
  expect(last.prompt).toContain('+made by c');
  expect(last.system).toContain('Be lax.');
  expect(last.tools.filter((tool) => ['write', 'edit', 'bash', 'task'].includes(tool))).toEqual([]);
  expect(space.exists('sneak.txt')).toBe(false);
});

test('a STOP does not count while the check fails; at the bound a person goes on, reviews, and stops it', async () => {
  define('check', [{ id: 'a' }], { check: 'true', maxRounds: 1 });
  model.on('do check a.', call('write', { filePath: 'tried.txt', content: 'x' }), 'done');
  judged('check', STOP);
  const first = await run('check', { check: 'echo "not yet"\n(exit 4)\ntrue' });
  expect(statusOfStep(await app.step(first.runId, 'main/check@1/check'))).toBe('failed');
  expect(first).toMatchObject({ status: 'suspended', questions: [{ kind: 'bound' }] });
  expect(first.questions[0].message).toMatch(/after 1 round\.[^]*exited with 4/);
  expect((await app.changes(first.runId)).sets[0].files.map(({ after }) => after.path)).toEqual(['tried.txt']);
  expect((await answer(first, 'continue')).questions[0].message).toContain('after 2 rounds');
  await app.stopLoop(first.runId);
  const stopped = await app.settled(first.runId);
  expect(stopped).toMatchObject({ unverified: true, result: { verified: false, rounds: 2 } });
  expect((await app.runs())[0].unverified).toBe(true);
  const { stdout } = await baton(space, ['status', first.runId]);
  expect(stdout).toMatch(/was stopped[^]*Not verified/);
  expect(stdout).not.toMatch(/completed|✓/);
  expect((await baton(space, ['runs', '--limit', '1'])).stdout).toMatch(/stopped.*unverified/);

  const again = await app.settled(await app.rerun(first.runId, { source: 'test' }));
  expect(await answer(again, 'cancel')).toMatchObject({
    status: 'cancelled',
    error: expect.stringContaining('not verified'),
  });
});

test('a verifier that is never satisfied has the loop wait once nothing changes', async () => {
  define('stuck', [{ id: 'a' }]);
  judged('stuck', verdict('CONTINUE', ['never']));
  const waiting = await run('stuck');
  expect(waiting.questions[0].message).toBe('Round 2 changed nothing, and left the same gaps.\n- never');
  expect(await answer(waiting, 'stop')).toMatchObject({ unverified: true, result: { gaps: ['never'] } });
});

test('a forced stop cuts off the phase at work, in a nested loop too', async () => {
  define('slow', [{ id: 'a' }]);
  define('around', [{ id: 'in', loop: 'slow' }]);
  model.on('do slow a.', { text: 'hm', until: never });
  const runId = await start('around');
  await expect.poll(() => model.requests('do slow a.'), { timeout: 60_000 }).toHaveLength(1);
  await app.stopLoop(runId);
  expect(await app.settled(runId)).toMatchObject({ unverified: true, result: { verified: false } });
  await expect.poll(() => model.requests('do slow a.')[0].cut).toBe(true);
});

test('maxCost counts a nested loop, cuts a phase short, and goes on from there', async () => {
  define('inner', [{ id: 'a' }, { id: 'b' }]);
  define('outer', [{ id: 'in', loop: 'inner' }], { maxCost: 0.0013 });
  const read = call('read', { filePath: 'a.txt' });
  model.on('do inner b.', read, read, { ...read, until: never }, 'b is done');
  judged('inner', STOP);
  judged('outer', STOP);
  let report = await run('outer');
  expect(report.questions[0].message).toMatch(/has spent \$0.001\d.*allows \$0.0013 more/);
  model.on('do inner b.', 'b is done');
  while (report.status === 'suspended') report = await answer(report, 'continue');
  expect(report.result).toMatchObject({ verified: true, cost: report.cost, phases: { in: { verified: true } } });
  expect(model.requests('do inner a.')).toHaveLength(1);
  expect(await answer(await run('outer', { maxCost: 0.0001 }), 'stop')).toMatchObject({ unverified: true });
});

test('a missed contract or validation is retried, and then sent to the fix phase', async () => {
  const contract = { type: 'object', required: ['n'] };
  define('miss', [{ id: 'a', contract, retry: true }, { id: 'fix' }, { id: 'b', validation: 'test -f fixed.txt' }]);
  model.on('do miss a.', 'no JSON here');
  model.on('do miss fix.', 'nothing yet', call('write', { filePath: 'fixed.txt', content: 'x' }), 'fixed');
  judged('miss', STOP);
  const report = await run('miss');
  expect((await stepsOf(report)).join().replaceAll('1/', '')).toBe(
    'a,a (2),fix,b,b validation,fix (2),b (2),b validation (2),verify-goal',
  );
  expect(model.requests('do miss fix.').at(-1).prompt).toMatch(/a: Its contract was not met[^]*b: Its validation/);
});

test('a STOP does not count while a validation fails, but does once a later phase has mended it', async () => {
  define('held', [{ id: 'first' }, { id: 'a', validation: 'test -f held.txt\ntrue' }, { id: 'b' }]);
  for (const id of ['first', 'a']) model.on(`do held ${id}.`, 'done');
  model.on('do held b.', 'not yet', call('write', { filePath: 'held.txt', content: 'x' }), 'mended');
  judged('held', STOP);
  const report = await run('held');
  expect(report.result).toMatchObject({ verified: true, rounds: 2, gaps: [] });
  expect(model.requests('do held first.')).toHaveLength(1);
  expect(model.requests('do held a.').at(-1).prompt).toContain('Phase "a" is not done.');
  expect(statusOfStep(await app.step(report.runId, 'held@1/a validation'))).toBe('failed');
});

test('the rerun of a failed loop keeps its finished phases, and its verifier sees their changes', async () => {
  define('flaky', [{ id: 'a' }, { id: 'b' }]);
  model.on('do flaky a.', call('write', { filePath: 'early.txt', content: 'early work' }), 'done');
  model.on('do flaky b.', { status: 401, text: 'No key' });
  judged('flaky', STOP);
  const failed = await run('flaky');
  expect(failed).toMatchObject({ status: 'failed', error: expect.stringMatching(/Phase "b" failed.*No key/) });
  model.on('do flaky b.', 'done');
  const report = await app.settled(await app.rerun(failed.runId, { source: 'test' }));
  expect(report.result.verified).toBe(true);
  expect(model.requests('do flaky a.')).toHaveLength(2);
  expect(model.requests('judge flaky.')[0].prompt).toContain('+early work');
});

test('a loop is a step, in an iterator too, and may change the phases of the one that it names', async () => {
  define('each', [{ id: 'a' }]);
  judged('each', STOP);
  const phases = [{ id: 'b', prompt: 'add {{inputs.item}}!' }];
  const runStep = { id: 'work', type: 'loop', loop: 'each', goal: 'g', check: 'test -n {{inputs.item}}', phases };
  const report = await space.run([{ id: 'all', type: 'iterator', items: ['x y'], runStep }]);
  expect(report.status).toBe('completed');
  expect(await stepsOf(report)).toEqual(['1/a', '1/b', '1/check', '1/verify-goal']);
  expect((await app.step(report.runId, 'main/all[0]/work@1/check')).tries[0].summary).toBe('test -n x y');
  expect(model.requests('add x y!')).toHaveLength(1);
  expect(model.requests('judge each.')[0].prompt).toContain('It exited with 0.');
});

test.for([
  [{ goal: ' ' }, '"goal" must not be empty'],
  [{ goal: 'g', maxRounds: 0 }, '"maxRounds" must be at least 1'],
  [{ goal: 'g', maxCost: -1 }, '"maxCost" must be at least 0'],
])('%j is refused before a run starts', async ([inputs, message]) => {
  const before = await app.runs({});
  await expect(run('bug', inputs)).rejects.toThrow(message);
  expect(await app.runs({})).toHaveLength(before.length);
});

test('a goal that a step leaves empty costs nothing', async () => {
  const steps = [
    { id: 'say', type: 'shell', command: 'true' },
    { id: 'mend', type: 'loop', loop: 'bug', goal: '{{steps.say.stdout}}' },
  ];
  expect(await space.run(steps)).toMatchObject({ cost: 0, error: expect.stringContaining('goal is empty') });
});

test('a command that waits for a loop does not exit with 0 once it is stopped', async () => {
  define('exit', [{ id: 'a' }], { maxRounds: 1 });
  judged('exit', verdict('CONTINUE', ['more']));
  const { runId } = await run('exit');
  const stopping = { ...app, settled: (id) => app.stopLoop(id).then(() => app.settled(id)) };
  expect(await followRun(stopping, runId)).toMatchObject({ code: 1, json: { unverified: true } });
});

test('an unknown agent, however deep, is refused before the run', async () => {
  define('typo', [{ id: 'a', agent: 'explor' }]);
  define('holds', [{ id: 'first' }, { id: 'in', loop: 'typo' }]);
  await expect(start('holds')).rejects.toThrow(/"a" cannot run.*"explore"/);
});

test('a loop whose file appears after the first try is found by a later one', async () => {
  const step = { id: 'l', type: 'loop', goal: 'late', loop: '{{inputs.name}}', retry: { attempts: 1000, delay: 50 } };
  const runId = await space.start([step], { name: 'late' });
  await expect.poll(async () => JSON.stringify(await app.batches(runId, 0))).toContain('main/l#delay');
  judged('late', STOP);
  define('late', [{ id: 'a' }]);
  expect(await app.settled(runId)).toMatchObject({ status: 'completed', result: { verified: true } });
});

test('a pinned phase does not run, in its round or in every round and repeat, nor in a rerun', async () => {
  define('pins', [{ id: 'a', validation: 'exit 1', retry: true }, { id: 'b' }]);
  model.on('do pins b.', 'real b');
  const request = { workflow: 'loop-pins', inputs: { goal: 'pins' }, source: 'test' };
  await app.pin('loop-pins', 'pins/a', { response: 'pinned a' });
  await app.pin('loop-pins', 'pins@2/b', { response: 'pinned b' });
  await app.pin('loop-pins', 'pins@1/verify-goal', { data: { verdict: 'CONTINUE', gaps: ['more'] } });
  await app.pin('loop-pins', 'pins/verify-goal', {});
  await app.pin('loop-pins', 'pins@2/a validation (2)', {});
  const report = await app.settled(await app.start({ ...request, pinned: await app.livePins('loop-pins') }));
  expect(report.result).toMatchObject({ verified: true, rounds: 2, phases: { a: 'pinned a', b: 'pinned b' } });
  expect(['do pins a.', 'do pins b.', 'judge pins.'].map((words) => model.requests(words).length)).toEqual([0, 1, 0]);
  expect((await app.step(report.runId, 'pins@2/a validation (2)')).detail.pinned).toBe(true);

  const bad = { 'pins/a': {}, 'pins/b': {}, 'pins/verify-goal': { data: { verdict: 'yes' } } };
  expect((await app.settled(await app.start({ ...request, pinned: bad }))).error).toContain('must be a verdict');

  define('repin', [{ id: 'a' }]);
  model.on('do repin a.', 'real');
  judged('repin', STOP);
  const pinned = { 'repin/a': { response: 'pinned' } };
  const again = await app.settled(await app.rerun((await run('repin')).runId, { source: 'test', pinned }));
  expect(again.result.phases.a).toBe('pinned');
});
