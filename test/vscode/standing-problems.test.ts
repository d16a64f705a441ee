import { renameSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { StandingProblems } from '../../src/vscode/problems/standing-problems.ts';
import { sh } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';

const problemMatcher = '^(?<file>[^:]+):(?<line>\\d+):(?<message>.+)$';
const lint = (what) => ({ id: 'lint', type: 'shell', command: `grep -Hn bad ${what} || true`, problemMatcher });
const whole = { ...lint('*.txt'), id: 'whole' };
const first = { id: 'first', type: 'wait', durationMs: 0 };

async function folder(workflow) {
  const ws = workspace({ 'a.txt': 'bad apple\n', 'b.txt': 'bad pear\n' });
  const file = ws.define('check', workflow);
  ws.define('both', { inputs: { path: 'string' }, steps: [whole, lint('{{inputs.path}}')] });
  const app = await ws.open();
  let memory;
  async function openWindow() {
    const panel = new Map();
    const outlet = {
      show: (name, _, found) => panel.set(name, found),
      remember: (now) => (memory = JSON.parse(JSON.stringify(now))),
    };
    const problems = new StandingProblems(app, ws.root, outlet, memory);
    await problems.restored;
    const shown = () => [...panel.values()].flatMap((found) => found.map(({ message }) => message)).sort();
    return { problems, shown };
  }
  const run = async (inputs?) => app.settled(await app.start({ workflow: 'check', inputs, source: 'editor' }));
  return { ws, file, app, openWindow, run };
}

test('a new window shows what the last one did, file by file, and what has run since', async () => {
  const { ws, app, openWindow, run } = await folder({
    inputs: { changedFile: 'string' },
    steps: [lint('{{inputs.changedFile}}')],
  });
  const { problems } = await openWindow();
  const apple = await run({ changedFile: 'a.txt' });
  expect(await problems.hear(apple)).toBe(1);
  await problems.hear(await run({ changedFile: 'b.txt' }));
  expect((await openWindow()).shown()).toEqual(['bad apple', 'bad pear']);

  ws.write('b.txt', 'good pear\n');
  await run({ changedFile: 'b.txt' });
  expect((await openWindow()).shown()).toEqual(['bad apple']);
  for (let saves = 0; saves < 21; saves++) await run({ changedFile: 'b.txt' });
  await app.deleteRun(apple.runId);
  expect((await openWindow()).shown()).toEqual(['bad apple']);
});

test('cleared problems stay away, also those of a run that still waits', async () => {
  const { openWindow, run } = await folder([lint('a.txt'), { id: 'gate', type: 'suspend', message: 'Go?' }]);
  const [one, waiting] = [await openWindow(), await run()];
  await one.problems.hear(waiting);
  expect(one.shown()).toEqual(['bad apple']);
  one.problems.clear();
  expect(one.shown()).toEqual([]);

  const two = await openWindow();
  await two.problems.hear(waiting);
  expect(two.shown()).toEqual([]);
  await two.problems.hear(await run());
  expect((await openWindow()).shown()).toEqual(['bad apple']);
});

test('a trial of an earlier step neither takes problems away nor hides those of later runs', async () => {
  const { ws, app, openWindow, run } = await folder([first, lint('a.txt')]);
  const { problems, shown } = await openWindow();
  await problems.hear(await run());
  await problems.hear(await app.settled(await app.tryStep({ workflow: 'check', step: 'first', source: 'editor' })));
  expect(shown()).toEqual(['bad apple']);
  ws.write('a.txt', 'bad plum\n');
  await problems.hear(await run());
  expect(shown()).toEqual(['bad plum']);
});

test('a run from before a matcher was added does not hide the problems of later runs', async () => {
  const { ws, app, openWindow, run } = await folder([first]);
  const { problems, shown } = await openWindow();
  const old = await run();
  ws.define('check', [lint('a.txt')]);
  await expect.poll(async () => (await app.definition('check')).steps[0].id).toBe('lint');
  await problems.workflowsChanged();
  await problems.hear(old);
  await problems.hear(await run());
  expect(shown()).toEqual(['bad apple']);
});

const CHANGED = '{{inputs.changedFile}}';

test.each([
  ['beside it', [whole, lint(CHANGED)]],
  ['under a condition', [{ ...whole, condition: "{{inputs.changedFile != ''}}" }, lint(CHANGED)]],
  ['by way of a step', [sh('name', `echo ${CHANGED}`), whole, lint('{{steps.name.stdout}}')]],
  ['in an iterator', [whole, { id: 'each', type: 'iterator', items: [CHANGED], runStep: lint('{{inputs.item}}') }]],
  ['in a called workflow', [{ id: 'call', type: 'workflow', workflow: 'both', inputs: { path: CHANGED } }]],
])('a step that checks everything replaces all its problems, with one on the changed file %s', async (_, steps) => {
  const { ws, openWindow, run } = await folder({ inputs: { changedFile: 'string' }, steps });
  const { problems, shown } = await openWindow();
  await problems.hear(await run({ changedFile: 'a.txt' }));
  expect(shown()).toEqual(['bad apple', 'bad apple', 'bad pear']);
  ws.write('b.txt', 'good pear\n');
  ws.write('c.txt', 'good plum\n');
  await problems.hear(await run({ changedFile: 'c.txt' }));
  expect(shown()).toEqual(['bad apple', 'bad apple']);
});

test('problems go with their file, and come back with it', async () => {
  const { ws, openWindow, run } = await folder([whole]);
  const { problems, shown } = await openWindow();
  await problems.hear(await run());
  renameSync(ws.path('a.txt'), ws.path('z.md'));
  problems.filesChanged(new Set([ws.path('a.txt')]));
  expect([shown(), (await openWindow()).shown()]).toEqual([['bad pear'], ['bad pear']]);
  renameSync(ws.path('z.md'), ws.path('a.txt'));
  problems.filesChanged(new Set([ws.root]));
  expect(shown()).toEqual(['bad apple', 'bad pear']);
});

test.each([
  ['its step is renamed', ({ ws }) => ws.define('check', [{ ...lint('a.txt'), id: 'other' }]), []],
  ['its matcher is removed', ({ ws }) => ws.define('check', [sh('lint', 'true'), whole]), []],
  ['its workflow is renamed', ({ ws }) => ws.define('check', { id: 'other', steps: [lint('a.txt')] }), []],
  ['its workflow is deleted', ({ file }) => rmSync(file), []],
  ['its workflow is half typed', ({ ws }) => ws.define('check', [{ id: 'lint', type: 'she' }]), ['bad apple']],
])('what is left of a problem when %s', async (_, change, left) => {
  const scene = await folder([lint('a.txt')]);
  const { problems, shown } = await scene.openWindow();
  await problems.hear(await scene.run());
  const listed = async () =>
    JSON.stringify([await scene.app.workflows(), await scene.app.definition('check').catch(String)]);
  const before = await listed();
  change(scene);
  await expect.poll(listed).not.toBe(before);
  await problems.workflowsChanged();
  expect([shown(), (await scene.openWindow()).shown()]).toEqual([left, left]);
});

test('a run that still waits does not bring back, in a new window, what a later run found fixed', async () => {
  const { ws, openWindow, run } = await folder([lint('a.txt'), { id: 'gate', type: 'suspend', message: 'Go?' }]);
  const [one, waiting] = [await openWindow(), await run()];
  await one.problems.hear(waiting);
  ws.write('a.txt', 'good apple\n');
  await one.problems.hear(await run());
  const two = await openWindow();
  await two.problems.hear(waiting);
  expect(two.shown()).toEqual([]);
});
