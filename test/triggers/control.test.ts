import { createHash } from 'node:crypto';
import { appendFileSync, cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { workspace } from '../support/workspace.ts';
import { causes, openWindow, quick, runsOf, setClock, statuses, until, visit } from './schedule-support.ts';

const held = [{ id: 'hold', type: 'shell', command: 'until [ -e go ]; do sleep 0.02; done' }];
const hourly = { trigger: { schedule: '0 * * * *', timezone: 'UTC', overlap: 'parallel' }, steps: quick };

/** `tick` makes the schedule due again. It stops the clock just short of the next time, so the alarm looks often. */
async function ticking(overlap, steps = held) {
  const ws = workspace();
  let second = 0;
  const tick = () => setClock(Date.UTC(2030, 0, 1, 0, 0, second++, 990));
  tick();
  const app = await openWindow(ws, ws.define('job', { trigger: { schedule: '* * * * * *', overlap }, steps }));
  tick();
  await until(() => statuses(ws)).toHaveLength(1);
  return { ws, app, tick };
}

test.each([
  ['queue', ['running', 'pending'], ['completed', 'completed']],
  ['parallel', ['running', 'running'], ['completed', 'completed']],
  ['restart', ['cancelled', 'running'], ['cancelled', 'completed']],
])('overlap: %s', async (overlap, during, after) => {
  const { ws, tick } = await ticking(overlap);
  tick();
  await until(() => statuses(ws)).toEqual(during);
  ws.write('go', '');
  await until(() => statuses(ws)).toEqual(after);
});

test('by default a schedule skips a time while its run goes on', async () => {
  const ws = workspace();
  const file = ws.define('job', { trigger: { schedule: '0 * * * *', timezone: 'UTC' }, steps: held });
  for (const time of ['00:30', '01:00']) await visit(ws, `2030-01-01T${time}Z`, file);
  expect(await statuses(ws)).toEqual(['running']);
  await visit(ws, '2030-01-01T02:00Z');
  expect(await causes(ws)).toEqual(['Due 2030-01-01 01:00']);
});

test('a pending run can be cancelled, and the queue goes on', async () => {
  const { ws, app, tick } = await ticking('queue');
  for (const count of [2, 3]) {
    tick();
    await until(() => statuses(ws)).toHaveLength(count);
  }
  await app.cancel((await runsOf(ws))[1].runId);
  expect(await statuses(ws)).toEqual(['running', 'cancelled', 'pending']);
  ws.write('go', '');
  await until(() => statuses(ws)).toEqual(['completed', 'cancelled', 'completed']);
});

test.each(['skip', 'queue'])('a run that waits for a person blocks nothing under %s', async (overlap) => {
  const { ws, tick } = await ticking(overlap, [{ id: 'ask', type: 'suspend', message: 'Go?' }]);
  await until(() => statuses(ws)).toEqual(['suspended']);
  tick();
  await until(() => statuses(ws)).toEqual(['suspended', 'suspended']);
});

test('a clone runs nothing until it is enabled, nor after a change from outside', async () => {
  const ws = workspace();
  const file = ws.define('job', hourly);
  for (const time of ['00:30', '01:00']) await visit(ws, `2030-01-01T${time}Z`);
  expect(ws.exists('.opencode/data')).toBe(false);
  await visit(ws, '2030-01-01T01:30Z', file);
  await visit(ws, '2030-01-01T02:00Z');
  ws.define('job', { ...hourly, name: 'Pulled' });
  await visit(ws, '2030-01-01T03:00Z');
  expect(await causes(ws)).toEqual(['Due 2030-01-01 02:00']);
  expect((await (await ws.app()).check(file)).triggers.state).toBe('disabled');
});

test('a database that comes with a clone brings no consent, queue or missed time', async () => {
  const { ws: origin, app, tick } = await ticking('queue');
  tick();
  await until(() => statuses(origin)).toEqual(['running', 'pending']);
  await app.close();
  const ws = workspace({ go: '' });
  cpSync(origin.path('.opencode'), ws.path('.opencode'), { recursive: true });
  await visit(ws, '2030-01-02');
  const window = await openWindow(ws, ws.path('.opencode/workflows/job.yaml'));
  setClock('2030-01-02T00:00:01Z');
  await until(() => statuses(ws)).toEqual(['running', 'pending', 'completed']);
  await window.close();
});

test('a save in the editor keeps the consent', async () => {
  const ws = workspace();
  const file = ws.define('job', hourly);
  await visit(ws, '2030-01-01T00:30Z', file);
  const before = readFileSync(file, 'utf8');
  writeFileSync(file, `${before}name: Edited\n`);
  await (await ws.app()).saved(file, before, readFileSync(file, 'utf8'));
  await visit(ws, '2030-01-01T01:00Z');
  expect(await causes(ws)).toHaveLength(1);
});

test('an untrusted workspace fires nothing until it is trusted', async () => {
  const ws = workspace();
  await visit(ws, '2030-01-01T00:30Z', ws.define('job', hourly));
  setClock('2030-01-01T01:00Z');
  const app = await ws.open({ recover: true, trusted: false });
  expect([await app.firesTriggers(), await causes(ws)]).toEqual([false, []]);
  await app.trust();
  await until(() => causes(ws)).toHaveLength(1);
});

test('a consent given in one window reaches the one that fires', async () => {
  const ws = workspace();
  const [first, second] = [
    ws.define('first', { ...hourly, trigger: { schedule: '@yearly' } }),
    ws.define('second', hourly),
  ];
  setClock('2030-06-01T00:30Z');
  const leader = await openWindow(ws, first);
  const other = await openWindow(ws, second);
  expect(await other.firesTriggers()).toBe(false);
  let hour = 0;
  await until(async () => {
    setClock(Date.UTC(2030, 5, 1, ++hour, 59, 59, 990));
    return (await leader.runs()).map(({ workflowId }) => workflowId);
  }).toContain('second');
});

const call = (workflow) => [{ id: 'call', type: 'workflow', workflow }];
const say = (word) => [{ id: 'say', type: 'shell', command: `echo ${word} >> said` }];
const loop = (more) => ({ phases: [{ id: 'work', prompt: 'Work.' }], ...more });
const stateOf = async (app, file) => (await app.check(file)).triggers.state;

test('a consent covers all that the workflow calls, at any depth, and arms none of it', async () => {
  const script = (name, body) => `export const meta = { name: '${name}' };\n${body}\n`;
  const ws = workspace();
  const app = await ws.app();
  const called = [
    ws.define('middle', { ...hourly, steps: call('spread') }),
    ws.write('.opencode/workflows/spread.js', script('spread', `await workflow({ scriptPath: 'my tools/far.js' })`)),
    ws.write('my tools/far.js', script('far', 'await workflow(`book`); await workflow("loop-qa")')),
    ws.define('book', { instructions: 'Look.' }),
    ws.define('qa', loop({ extends: 'base' })),
    ws.define('base', loop({ extends: 'build' })),
  ];
  const file = ws.define('job', { ...hourly, steps: call('middle') });
  ws.define('apart', quick);
  await app.enable(file);
  ws.define('apart', say('pulled'));
  expect([await stateOf(app, file), await stateOf(app, called[0])]).toEqual(['armed', 'disabled']);
  const pulls = [...called.map((each) => () => appendFileSync(each, '\n')), () => ws.define('build', loop())];
  for (const pull of pulls) {
    pull();
    expect(await stateOf(app, file), String(pulls.indexOf(pull))).toBe('disabled');
    await app.enable(file);
    expect(await stateOf(app, file)).toBe('armed');
  }
});

test('saves in the editor keep it, also one that calls a new file, but not one on top of a pull', async () => {
  const ws = workspace();
  const app = await ws.app();
  const inner = ws.define('inner', say('one'));
  const file = ws.define('job', { ...hourly, steps: call('inner') });
  async function save(steps) {
    const before = readFileSync(inner, 'utf8');
    await app.saved(inner, before, readFileSync(ws.define('inner', steps), 'utf8'));
    return stateOf(app, file);
  }
  await app.enable(file);
  ws.define('new', quick);
  expect([await save(say('two')), await save(call('new'))]).toEqual(['armed', 'armed']);
  ws.define('inner', say('pulled'));
  expect(await save(say('three'))).toBe('disabled');
});

test('a computed name is checked when the run calls it', async () => {
  const ws = workspace();
  ws.define('inner', say('agreed'));
  const file = ws.define('job', { ...hourly, inputs: { to: { default: 'inner' } }, steps: call('{{inputs.to}}') });
  await visit(ws, '2030-01-01T00:30Z', file);
  async function fire(time, ...files) {
    setClock(time);
    const [before, app] = [(await runsOf(ws)).length, await openWindow(ws, ...files)];
    await until(() => runsOf(ws)).toHaveLength(before + 1);
    const { error } = await app.settled((await app.runs())[0].runId);
    await app.close();
    return error;
  }
  expect(await fire('2030-01-01T01:00Z')).toBeNull();
  ws.define('inner', say('pulled'));
  expect(await fire('2030-01-01T02:00Z')).toMatch(/inner.yaml is new or has changed.*enable them again/);
  const app = await ws.app();
  expect([ws.read('said'), await stateOf(app, file)]).toEqual(['agreed\n', 'disabled']);
  expect((await app.settled(await app.start({ workflow: 'job', source: 'cli' }))).status).toBe('completed');
});

const hash = (text) => createHash('sha256').update(text).digest('hex');
const enableAsReleased = (ws, file) =>
  ws.write(`../state/consents/${hash(file)}`, `${hash(readFileSync(file))} ${file}`);

test.each([
  ['code', 'inner.mjs', `export default ${JSON.stringify({ id: 'inner', steps: say('pulled') })}`, /have not enabled/],
  ['a file', 'inner.json', JSON.stringify({ id: 'inner', steps: say('pulled') }), /is new or has changed/],
])(
  'a triggered run that the command line resumes does not call %s that came as it waited',
  async (_, name, text, why) => {
    const ws = workspace();
    const steps = [
      { id: 'ask', type: 'suspend', message: 'Go?' },
      { ...call('inner')[0], after: ['ask'] },
    ];
    const inner = ws.write(
      '.opencode/workflows/inner.mjs',
      `export default ${JSON.stringify({ id: 'inner', steps: quick })}`,
    );
    for (const file of [inner, ws.define('job', { ...hourly, steps })]) enableAsReleased(ws, file);
    for (const time of ['00:30', '01:00']) await visit(ws, `2030-01-01T${time}Z`);
    const app = await ws.open({ namingIsConsent: true });
    const [{ runId }] = await app.runs();
    rmSync(inner);
    ws.write(`.opencode/workflows/${name}`, text);
    await app.resume(runId);
    expect([(await app.settled(runId)).error, ws.exists('said')]).toEqual([expect.stringMatching(why), false]);
  },
);

test('a consent from 0.1.0 stands for a workflow that calls no other file', async () => {
  const ws = workspace();
  ws.define('inner', quick);
  const builtin = [{ id: 'fix', type: 'loop', loop: 'build', goal: 'Green.' }];
  const states = [];
  for (const [index, steps] of [quick, builtin, call('inner'), call('{{run.id}}')].entries()) {
    const file = ws.define(`job${index}`, { ...hourly, steps });
    enableAsReleased(ws, file);
    states.push(await stateOf(await ws.app(), file));
  }
  expect(states).toEqual(['armed', 'armed', 'disabled', 'disabled']);
});
