import { expect, test } from 'vitest';
import { nameOf, statusOfStep, titleOf, wayWords } from '../../src/views/labels.ts';
import { progressOf } from '../../src/views/progress.ts';
import { RunTree } from '../../src/views/run-tree.ts';
import { sh } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';

async function treeOf(definition) {
  const ws = workspace();
  return RunTree.read(await ws.app(), (await ws.run(definition)).runId);
}
const namesIn = (tree, key) => tree.children(key).map((step) => nameOf(step, tree));

test('the steps of a matrix are named by the values that they ran with', async () => {
  const items = { a: ['x', 'y'], b: '{{steps.list.stdout}}', c: [true, false] };
  const runStep = sh('say', 'echo {{inputs.item.a}}, {{inputs.item.b}}, {{inputs.item.c}}');
  const tree = await treeOf([sh('list', 'echo [1,2.10,3]'), { id: 'all', type: 'iterator', items, runStep }]);
  const printed = tree.children('main/all').map(({ tries }) => tries[0].summary);
  expect(namesIn(tree, 'main/all')).toEqual(printed.map((line) => `[${line.replace(/^echo |'/g, '')}] say`));
  expect(printed.length).toBe(12);
  expect(titleOf('main/all[3]/say', tree)).toBe('all › x, 2.10, false › say');
});

test('a secret is masked in such a name, and a long value goes by its place', async () => {
  const tree = await treeOf({
    inputs: { key: { type: 'string', default: 'correct-horse-battery' } },
    secrets: ['key'],
    steps: [
      { id: 'all', type: 'iterator', items: { v: ['{{inputs.key}}', 'z'.repeat(99)] }, runStep: sh('a', 'true') },
    ],
  });
  expect(namesIn(tree, 'main/all')).toEqual(['[***] a', '[v 1] a']);
});

test('the steps of a repeat are named by their round, and an item goes on past a tolerated failure', async () => {
  const runSteps = [sh('a', 'false', { failOnError: false })];
  const tree = await treeOf([
    { id: 'again', type: 'repeat', max: 2, runSteps },
    { id: 'each', type: 'iterator', items: [1], runSteps: [sh('b', 'false', { failOnError: false })] },
  ]);
  expect(namesIn(tree, 'main/again')).toEqual(['Round 1: a', 'Round 2: a']);
  expect(progressOf(tree.children('main/each'), 1)).toEqual({ done: 1, failed: 0 });
});

test('a question names its round, the steps around it wait with it, and a no is told from a yes', async () => {
  const ws = workspace();
  const gate = { id: 'gate', type: 'suspend', onReject: 'continue' };
  const route = { id: 'route', type: 'branch', cases: [{ id: 'only', runSteps: [gate] }] };
  const until = '{{steps.route.result.data.approved}}';
  const { runId } = await ws.run([
    { id: 'again', type: 'repeat', until, max: 2, onMax: 'continue', runSteps: [route] },
  ]);
  const app = await ws.app();
  await app.resume(runId, { choice: 'reject' });
  const [{ title }] = (await app.settled(runId)).questions;
  expect(title).toBe('again › round 2 › route/only/gate');
  const tree = await RunTree.read(app, runId);
  expect(statusOfStep(tree.at('main/again'), tree)).toBe('suspended');

  await app.resume(runId, { step: title, choice: 'reject' });
  await app.settled(runId);
  await tree.catchUp(app, runId);
  const words = ['main/again', 'main/again[0]/route/only/gate'].map((key) => wayWords(tree.at(key), tree));
  expect(words).toEqual(['2 rounds, "until" not met', 'rejected']);
});
