import { expect, test } from 'vitest';
import { emptyIndex, indexKeys, inLatestTry } from '../../webview/run/key-index.ts';
import { runChooser } from '../../webview/run/run-to-show.ts';

test('the boxes inside an iterator that is tried again stand for its latest try alone', () => {
  const index = emptyIndex();
  const first = ['main/each[0]/a', 'main/each[1]/a', 'main/each[1]/inner', 'main/each[1]/inner[0]/b'];
  indexKeys(index, ['main/each', ...first]);
  expect(inLatestTry(index, 'main/each')).toEqual(first.slice(0, 3));

  const touched = indexKeys(index, ['main/each~2[0]/a', 'main/each[1]/a']);
  expect([...touched].sort()).toEqual(['each/a', 'each/inner', 'each/inner/b']);
  expect([...index.byBox].map(([box, keys]) => `${box}: ${[...keys].join()}`)).toEqual([
    'each: main/each',
    'each/a: main/each~2[0]/a',
    'each/inner: ',
    'each/inner/b: ',
  ]);
  expect(inLatestTry(index, 'main/each')).toEqual(['main/each~2[0]/a']);
  expect(index.byHolder.get('main/each')?.size).toBe(4);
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
