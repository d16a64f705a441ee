import { expect, test } from 'vitest';
import { marksOf, nameOf, statusOfStep, statusOfTry, titleOf } from '../../src/views/labels.ts';
import { RunTree } from '../../src/views/run-tree.ts';

const step = (key, details = {}) => [
  { type: 'step', key },
  ...Object.entries(details).map(([name, value]) => ({ type: 'detail', key, name, value })),
];
const ended = (key) => ({ type: 'stepEnded', key, status: 'completed' });
const began = (key) => ({ type: 'began', key, kind: 'effect' });

function treeOf(...events) {
  const tree = new RunTree();
  const batches = [{ seq: 1, at: 0, events: events.flat() }];
  // Two readers may bring the same batch.
  tree.add(batches);
  tree.add(batches);
  return tree;
}

test('a step has used what its descendants have, in all their tries, once', () => {
  const [first, second] = ['main/each[0]/sub/main/ask', 'main/each~2[0]/ask'];
  const spent = (key) => ({ type: 'spent', key, tokens: 10, cost: 0.1 });
  const keys = ['main/each', 'main/each[0]/sub', first, second];
  const tree = treeOf(...keys.map((key) => step(key)), spent(first), spent(`${first}~2`), spent(second));
  expect(keys.map((key) => tree.usageOf(key).cost)).toEqual([0.3, 0.2, 0.2, 0.1]);
});

test("a script's new try has no calls at first, and its tries end though they have no outcome", () => {
  const tree = treeOf(step('main/s'), began('main/s#turn1'), step('main/s/calls/a'), began('main/s~2#turn1'));
  expect([tree.children('main/s').length, tree.childrenOfLatestTry('main/s')]).toEqual([1, []]);
  tree.add([{ seq: 2, at: 0, events: [ended('main/s')] }]);
  const script = tree.at('main/s');
  expect(script.tries.map((attempt) => statusOfTry(script, attempt))).toEqual(['failed', 'completed']);
});

test('steps are named by their item, round or label, and a check that did not pass has failed', () => {
  const tree = treeOf(
    step('main/each[3]/lint'),
    step('main/each~2[3]/lint'),
    step('main/fix', { round2: { verdict: 'STOP', gaps: [], checkPassed: false } }),
    step('main/fix@2/check', { phase: { id: 'verify-goal', round: 2, part: 'check' } }),
    ended('main/fix@2/check'),
    step('main/s/calls/workflow-1f', { call: { type: 'workflow', label: 'Ship', phase: 'Last' } }),
    step('main/s/calls/workflow-1f/main/tag'),
  );
  expect(tree.all().map((each) => [nameOf(each), titleOf(each.key, tree), statusOfStep(each, tree)])).toEqual([
    ['[3] lint', 'each[3]/lint', 'running'],
    ['[3] lint (try 2)', 'each~2[3]/lint', 'running'],
    ['fix', 'fix', 'running'],
    ['Round 2: check', 'fix › round 2 › check', 'failed'],
    ['Ship', 'Last › Ship', 'running'],
    ['tag', 'Last › Ship/tag', 'running'],
  ]);
});

test('a row has brief marks, and the command line full ones', () => {
  const run = { rerunOf: '0123456789', pinned: true, unverified: true, cluster: {}, startedOn: 'ci' };
  expect(marksOf(run)).toEqual(['rerun', 'pinned data']);
  expect(marksOf(run, 'full')).toEqual(['unverified', 'rerun of 01234567', 'pinned data', 'on Temporal, from ci']);
  expect(marksOf({ tried: 'build', pinned: true })).toEqual(['trial of build']);
});
