import { expect, test } from 'vitest';
import { baton } from '../support/cli.ts';
import { branch, js, sh } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';

const triage = [
  js('sort', 'return inputs.kind'),
  branch('route', {
    bug: ['{{steps.sort.result == "bug"}}', sh('find', 'echo found'), sh('reply', 'echo {{steps.find.stdout}} it')],
    work: ['{{steps.sort.result != "spam"}}', js('reply', 'return `planned ${steps.sort.result}`')],
    other: [undefined],
  }),
  sh('after', 'echo {{steps.route.case}} {{inputs.kind}}'),
];

test.each([
  ['bug', { case: 'bug', steps: { find: { stdout: 'found' } }, result: { stdout: 'found it' } }, ['find', 'reply']],
  ['idea', { case: 'work', result: 'planned idea' }, ['reply']],
  ['spam', { case: 'other', result: null }, []],
])('only the first case that holds for %s runs, and the steps after it go on', async (kind, output, ran) => {
  const { steps, result } = await workspace().run(triage, { kind });
  expect(steps.route.output).toMatchObject(output);
  expect([Object.keys(steps.route.output.steps), result.stdout]).toEqual([ran, `${output.case} ${kind}`]);
});

test('no case need hold, but one that cannot be judged or whose step fails is a failure', async () => {
  const ws = workspace();
  const run = (when, step) => ws.run([sh('a', 'echo text'), branch('b', { one: [when, step] })]);
  const fails = sh('bad', 'false');
  expect((await run('{{steps.a.exitCode}}', fails)).steps.b.output).toEqual({ case: null, steps: {}, result: null });
  expect((await run('{{steps.a.stdout.kind}}', fails)).error).toContain('cannot be judged');
  expect((await run('{{steps.a.stdout}}', fails)).error).toContain('Case "one": Step "bad" failed');
});

test('`baton show` lists each case with its steps', async () => {
  const ws = workspace();
  ws.define('w', triage);
  const { stdout } = await baton(ws, ['show', 'w']);
  expect(stdout).toMatch(
    /bug +case +when .*"bug".*\n +find.*\n +reply.*\n +work +case.*\n +reply.*\n +other +case +otherwise/,
  );
});
