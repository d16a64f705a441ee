import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { quickFixes } from '../../src/language/assist/quick-fixes.ts';
import { sh } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';

const [DIR, HOME] = ['.opencode/workflows', '../home/.opencode/workflows'];
const flow = (id, word = id) => `id: ${id}\nsteps:\n  - { id: say, type: shell, command: echo ${word} }\n`;
const codes = async (app) =>
  (await app.workflows()).map(({ id, problems }) => [id, ...problems.map(({ code }) => code)].join(' '));

test('the project hides the home folder, even while its own file is broken', async () => {
  const ws = workspace({
    [`${DIR}/x.yaml`]: flow('a', 'project'),
    [`${HOME}/a.yml`]: flow('a'),
    [`${HOME}/b.YAML`]: flow('b'),
  });
  const app = await ws.app();
  expect(await codes(app)).toEqual(['a', 'a hidden', 'b']);
  expect((await app.definition('a')).steps[0].command).toBe('echo project');
  ws.write(`${DIR}/x.yaml`, `${flow('a')} oops: [`);
  await expect(app.definition('a')).rejects.toThrow(/x\.yaml:4/);
});

test('of two files with one id in one folder, neither runs by that id', async () => {
  const app = await workspace({
    [`${DIR}/a.yaml`]: flow('a'),
    [`${DIR}/b.ts`]: 'export default { id: "a", steps: [] }',
  }).app();
  expect(await codes(app)).toEqual(['a duplicate-id', 'a duplicate-id']);
  await expect(app.definition('a')).rejects.toThrow(/b\.ts has the id "a" too/);
});

test('WORKFLOW_DIRS replaces the folders, in its order', async () => {
  const files = { 'one/a.yaml': flow('a'), '../home/two/a.yaml': flow('a', 'two'), [`${DIR}/b.yaml`]: flow('b') };
  const app = await workspace(files, { WORKFLOW_DIRS: '~/two, one,gone,one/a.yaml/x' }).app();
  expect(await codes(app)).toEqual(['a', 'a hidden']);
  expect((await app.definition('a')).steps[0].command).toBe('echo two');
});

test("another tool's file is one warning, and takes no id", async () => {
  const ci = 'name: CI\non: push\njobs:\n  test:\n    steps:\n      - run: make\n';
  const ws = workspace({ [`${DIR}/ci.yml`]: ci, [`${DIR}/ours.yaml`]: flow('ci') });
  const app = await ws.app();
  expect(await codes(app)).toEqual(['ci foreign', 'ci']);
  expect((await app.definition('ci')).steps).toHaveLength(1);
  await expect(app.definition(ws.path(`${DIR}/ci.yml`))).rejects.toThrow('not a Baton workflow');
  await expect(app.definition('cl')).rejects.toThrow('Did you mean "ci"?');
});

test('a watcher hears of folders that are made later, removed and made again', async () => {
  const ws = workspace();
  const app = await ws.app();
  let seen;
  app.watch(async () => (seen = await codes(app)));
  await expect.poll(() => seen).toEqual([]);
  for (const id of ['a', 'b']) {
    ws.write(`${DIR}/x.yaml`, flow(id));
    await expect.poll(() => seen).toEqual([id]);
    ws.write(`${DIR}/x.yaml`, flow(`${id}2`));
    await expect.poll(() => seen).toEqual([`${id}2`]);
    rmSync(ws.path('.opencode'), { recursive: true });
    await expect.poll(() => seen).toEqual([]);
  }
  ws.write(`${HOME}/c.yaml`, flow('c'));
  await expect.poll(() => seen).toEqual(['c']);
});

test.each([
  ['x'.repeat(10 * 1024 * 1024 + 1), /limit of 10 MB/],
  [Buffer.from(`\uFEFF${flow('a')}`, 'utf16le'), /Save it as UTF-8/],
])('a file that cannot be read says why (%#)', async (content, message) => {
  await expect((await workspace({ [`${DIR}/a.yaml`]: content }).app()).definition('a')).rejects.toThrow(message);
});

test.each([
  ['{{!steps.join.skipped}}', ['w bad-condition']],
  ['{{steps.join.skipped.length == 0}}', ['w']],
  ['{{steps.say.skipped}}', ['w']],
])("a condition is warned that a merge's `skipped` is a list: %s", async (condition, expected) => {
  const ws = workspace();
  ws.define('w', [
    { id: 'say', type: 'shell', command: 'true' },
    { id: 'join', type: 'merge', branches: 'topic' },
    { id: 'then', type: 'shell', command: 'true', condition },
  ]);
  expect(await codes(await ws.app())).toEqual(expected);
});

test('a step that names no real workflow is a problem with a quick fix, until there is one', async () => {
  const ws = workspace();
  const app = await ws.app();
  const call = (workflow) => ({ id: workflow, type: 'workflow', workflow });
  ws.define('ship', [sh('a', 'true')]);
  const each = { id: 'each', type: 'iterator', items: [1], runStep: { ...call('shpi'), id: 'inner' } };
  const file = ws.define('caller', [call('ship'), call('loop-bug'), { ...call('{{inputs.id}}'), id: 'any' }, each]);
  const text = ws.read('.opencode/workflows/caller.yaml');
  const start = text.indexOf('shpi');
  const expected = [{ severity: 'error', message: 'There is no workflow "shpi". Did you mean "ship"?', start }];
  expect((await app.workflows())[0].problems).toMatchObject(expected);
  const { problems } = await app.check(file, text);
  expect(await quickFixes(text, 'yaml', { start, end: start }, problems)).toMatchObject([
    { edits: [{ start, end: start + 4, text: 'ship' }] },
  ]);
  ws.define('shpi', [sh('a', 'true')]);
  expect((await app.check(file)).problems).toEqual([]);
});
