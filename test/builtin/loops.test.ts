import { execFileSync } from 'node:child_process';
import { rmSync, symlinkSync } from 'node:fs';
import { afterAll, describe, expect, test } from 'vitest';
import { baton } from '../support/cli.ts';
import { never } from '../support/model.ts';
import { offlineOpenCode } from '../support/opencode.ts';
import { workspace } from '../support/workspace.ts';

const PHASES = {
  build: 'goal inspect implement test critic fix verify',
  feature: 'understand spec goal inspect implement test critic fix verify',
  refactor: 'analyze propose validate refactor test compare',
  performance: 'measure profile identify optimize benchmark compare',
  bug: 'reproduce isolate hypothesize patch regression-test verify',
  security: 'scan threat-model exploitability fix retest',
};
const [STATE, DOCUMENT] = ['.opencode/loops/tidy.state.json', '.opencode/loops/current.md'];

function fitting({ type, properties, items, enum: choices }) {
  if (choices) return choices[0];
  if (properties) return Object.fromEntries(Object.entries(properties).map(([name, part]) => [name, fitting(part)]));
  return items ? [fitting(items)] : { string: 'seen', boolean: true, number: 1 }[[type].flat()[0]];
}

const opencode = await offlineOpenCode();
const { model } = opencode;
const ws = workspace({ 'mine.txt': 'mine' }, { ...opencode.env, API_TOKEN: 'hunter2-secret' }, afterAll);
afterAll(() => opencode.close());
const git = (...args) => execFileSync('git', args, { cwd: ws.root, env: ws.env, encoding: 'utf8' });
git('init', '-q');
ws.define('tidy', { maxRounds: 1, phases: [{ id: 'sweep' }] });

const verdicts = (...all) => model.on('Phase "verify-goal"', ...all.map((verdict) => JSON.stringify(verdict)));
const loop = (...args) => baton(ws, ['loop', ...args]);
const state = () => JSON.parse(ws.read(STATE));

async function start(workflow, inputs = { goal: 'Tidy up' }) {
  return (await ws.app()).start({ workflow, inputs, source: 'test' });
}
const run = async (...given) => (await ws.app()).settled(await start(...given));

test('where no loop has run, the six are listed and nothing is written', async () => {
  const empty = workspace();
  await empty.run([{ id: 'a', type: 'shell', command: 'true' }]);
  const [list, status] = await Promise.all([baton(empty, ['loop', '--json']), baton(empty, ['loop', 'status'])]);
  expect(list.json.loops.map(({ loop }) => loop.id)).toEqual(Object.keys(PHASES));
  expect(list.json.loops.flatMap(({ problems }) => problems)).toEqual([]);
  expect(status).toMatchObject({ code: 2, stderr: expect.stringContaining('No loop has run') });
  expect(empty.exists('.opencode/loops')).toBe(false);
});

test.each(Object.entries(PHASES))('the %s loop runs its phases to the end', async (id, order) => {
  const { phases } = (await (await ws.app()).definition(`loop-${id}`)).loop;
  for (const { id, contract } of phases)
    model.on(`Phase "${id}"`, contract ? JSON.stringify(fitting(contract)) : 'Done.');
  verdicts({ verdict: 'STOP' });
  const goal = `The goal of ${id}.`;
  expect((await run(`loop-${id}`, { goal })).result).toMatchObject({ verified: true, rounds: 1 });
  const prompts = model.requests(goal).map(({ prompt }) => prompt);
  expect(prompts.map((prompt) => /Phase "(.*?)"/.exec(prompt)[1]).join(' ')).toBe(`${order} verify-goal`);
  phases.forEach(({ prompt }, at) => expect(prompts[at]).toContain(prompt.trim()));
  expect(prompts.at(-1)).toContain('Changes since the loop began\n\nNone.');
  expect(JSON.parse(ws.read(`.opencode/loops/${id}.state.json`)).status).toBe('verified');
  expect(git('status', '--short', '--untracked-files=all')).not.toContain('loops');
});

describe('baton loop', () => {
  test('a run shows its rounds and verdicts, and another process stops it at its bound', async () => {
    verdicts({ verdict: 'CONTINUE', gaps: ['Dust remains'] }, { verdict: 'CONTINUE', gaps: ['Crumbs remain'] });
    const waiting = await baton(ws, ['run', 'loop-tidy', 'goal=Tidy up', 'maxRounds=2']);
    expect(waiting.code).toBe(3);
    expect(waiting.stderr).toMatch(
      /✓ tidy › round 1 › verify-goal.*Verdict of round 1: CONTINUE\n {2}- Dust remains\n.*round 2 › sweep.*Crumbs/s,
    );
    expect(state()).toMatchObject({ status: 'waiting', round: 2, verdicts: [{ gaps: ['Dust remains'] }, {}] });
    const [, runId] = /baton loop stop (\w+)/.exec(waiting.stdout);
    const asAgent = (action) => baton(ws, ['loop', action], { env: { BATON_AGENT: '1' } });
    const [list, status, ...refused] = await Promise.all([
      loop('list'),
      loop('status'),
      ...['stop', 'reset'].map(asAgent),
    ]);
    expect(list.stdout).toMatch(/tidy +\? waiting +round 2/);
    expect(status.stdout).toMatch(/✓ sweep.*Crumbs remain.*baton loop stop/s);
    for (const { stderr } of refused) expect(stderr).toContain('Only a person');
    expect((await loop('stop', runId, '--json')).json.status).toBe('unverified');
    expect(state().status).toBe('unverified');
    expect((await baton(ws, ['status', runId])).stdout).toMatch(/loop-tidy was stopped.*Not verified/s);
  });

  test('reset cancels a loop that another process drives, and doc brings its files back', async () => {
    model.on('Phase "sweep"', { until: never });
    const runId = await start('loop-tidy');
    await expect.poll(state).toMatchObject({ runId, status: 'running', phase: 'sweep' });
    const rival = await start('loop-tidy');
    await expect.poll(state).toMatchObject({ runId: rival });
    expect((await loop('reset', 'tidy')).stderr).toContain('Several loops are unfinished');
    expect((await (await ws.app()).resetLoop(runId)).status).toBe('cancelled');
    expect(state().runId).toBe(rival);
    expect((await loop('reset', 'loop-tidy', '--json')).json).toMatchObject({ runId: rival, status: 'cancelled' });
    expect([STATE, DOCUMENT].map(ws.exists)).toEqual([false, false]);
    expect((await loop('doc', 'tidy')).stdout).toBe(ws.read(DOCUMENT));
    expect(ws.read(DOCUMENT)).toContain('# Loop tidy: cancelled');
  });

  test('the files are masked, and take the place of a link', async () => {
    rmSync(ws.path(DOCUMENT));
    symlinkSync(ws.path('mine.txt'), ws.path(DOCUMENT));
    model.on('Phase "sweep"', 'I used hunter2-secret.');
    verdicts({ verdict: 'STOP', gaps: ['Rotate hunter2-secret'] });
    ws.define('steps', [{ id: 'tidy', type: 'loop', loop: 'tidy', goal: 'Use {{env.API_TOKEN}}' }]);
    expect((await run('steps', {})).status).toBe('completed');
    expect(state()).toMatchObject({ goal: 'Use ***', phases: [{ answer: 'I used ***.' }, {}] });
    expect(ws.read(STATE) + ws.read(DOCUMENT)).not.toContain('hunter2');
    expect(ws.read('mine.txt')).toBe('mine');
  });
});
