import { expect, test } from 'vitest';
import { RunTree } from '../../src/views/run-tree.ts';
import { BoxIndex } from '../../webview/run/box-index.ts';
import { runChooser } from '../../webview/run/run-to-show.ts';

test('the boxes inside an iterator that is tried again stand for its latest try alone', () => {
  const tree = new RunTree();
  const index = new BoxIndex(tree);
  const begin = (keys) =>
    index.update(tree.add([{ seq: tree.state.seq + 1, at: 0, events: keys.map((key) => ({ type: 'step', key })) }]));
  const latest = () => tree.childrenOfLatestTry('main/each').map(({ key }) => key);
  const first = ['main/each[0]/a', 'main/each[1]/a', 'main/each[1]/inner', 'main/each[1]/inner[0]/b'];
  begin(['main/each', ...first]);
  expect(latest()).toEqual(first.slice(0, 3));

  const touched = begin(['main/each~2[0]/a', 'main/each[1]/a']);
  expect([...touched].sort()).toEqual(['each/a', 'each/inner', 'each/inner/b']);
  expect([...index.byBox].map(([box, keys]) => `${box}: ${[...keys].join()}`)).toEqual([
    'each: main/each',
    'each/a: main/each~2[0]/a',
    'each/inner: ',
    'each/inner/b: ',
  ]);
  expect(latest()).toEqual(['main/each~2[0]/a']);
  expect(tree.children('main/each').length).toBe(4);
});

test('the boxes inside a repeat stand for one round: the latest, or one that was picked', () => {
  const tree = new RunTree();
  const index = new BoxIndex(tree);
  const add = (...events) => index.update(tree.add([{ seq: tree.state.seq + 1, at: 0, events }]));
  const begin = (key) => ({ type: 'step', key });
  const repeat = (key) => [begin(key), { type: 'detail', key, name: 'max', value: 9 }];
  const round = (key) => [
    begin(`${key}/a`),
    ...repeat(`${key}/inner`),
    ...[0, 1].map((n) => begin(`${key}/inner[${n}]/b`)),
  ];
  const shown = () => ['again/a', 'again/inner/b'].flatMap((box) => [...index.byBox.get(box)]);
  add(...repeat('main/again'), ...round('main/again[0]'), ...round('main/again[1]'));
  expect(shown()).toEqual(['main/again[1]/a', 'main/again[1]/inner[1]/b']);

  index.showRound('main/again', 1);
  add(...round('main/again[2]'));
  expect(shown()).toEqual(['main/again[0]/a', 'main/again[0]/inner[1]/b']);

  index.showRound('main/again', 3);
  add(begin('main/again[3]/a'));
  expect(shown()).toEqual(['main/again[3]/a']);

  index.showRound('main/again', 2);
  add(begin('main/again~2[0]/a'));
  expect([shown(), tree.latestRound('main/again')]).toEqual([['main/again~2[0]/a'], 1]);
});

const runs = (...ids) => ids.map((runId) => ({ runId, status: 'completed', source: 'cli' }));

test('a new run is shown unasked, but no old one that comes into the list', () => {
  const choose = runChooser();
  expect(choose('w', runs('c', 'b'), false)).toBeUndefined();
  expect(choose('w', runs('c', 'a'), false)).toBeUndefined();
  expect(choose('w', runs('d', 'c'), true)?.runId).toBe('d');
});

test('typing in the id of a workflow shows none of its old runs', () => {
  const choose = runChooser();
  for (const id of ['w', 'wx', 'w']) expect(choose(id, id === 'w' ? runs('a') : [], false)).toBeUndefined();
});
