import { expect, test } from 'vitest';
import { StandingProblems } from '../../src/vscode/problems/standing-problems.ts';
import { workspace } from '../support/workspace.ts';

const problemMatcher = '^(?<file>[^:]+):(?<line>\\d+):(?<message>.+)$';
const lint = (what) => ({ id: 'lint', type: 'shell', command: `grep -Hn bad ${what} || true`, problemMatcher });
const first = { id: 'first', type: 'wait', durationMs: 0 };

async function folder(workflow) {
  const ws = workspace({ 'a.txt': 'bad apple\n', 'b.txt': 'bad pear\n' });
  ws.define('check', workflow);
  const app = await ws.open();
  let memory;
  async function openWindow() {
    const panel = new Map();
    const outlet = { show: (name, _, found) => panel.set(name, found), remember: (now) => (memory = now) };
    const problems = new StandingProblems(app, ws.root, outlet, memory);
    await problems.restored;
    const shown = () => [...panel.values()].flatMap((found) => found.map(({ message }) => message)).sort();
    return { problems, shown };
  }
  const run = async (inputs?) => app.settled(await app.start({ workflow: 'check', inputs, source: 'editor' }));
  return { ws, app, openWindow, run };
}

test("a new window shows what the last one did, file by file, and not a deleted run's problems", async () => {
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
  await app.deleteRun(apple.runId);
  expect((await openWindow()).shown()).toEqual([]);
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
  problems.workflowsChanged();
  await problems.hear(old);
  await problems.hear(await run());
  expect(shown()).toEqual(['bad apple']);
});
