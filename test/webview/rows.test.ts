import { expect, test } from 'vitest';
import { followRows, newRow } from '../../webview/inspector/follow-rows.ts';

/** For each row after the change, its place before it, or -1. The row at `focused` has the focus. */
function origins(before: string[], after: string[], { adding, focused }: { adding?: string; focused?: number } = {}) {
  const rows = [...followRows([], before), newRow(adding)];
  return followRows(rows, after, rows[focused]?.key).map((row) => rows.findIndex(({ key }) => key === row.key));
}

test('a row stays with its entry', () => {
  expect(origins(['a', 'b'], ['x', 'a', 'b'])).toEqual([-1, 0, 1, 2]);
  expect(origins(['a', 'b', 'c'], ['c', 'a'])).toEqual([2, 0, 3]);
  expect(origins(['a', 'b'], ['renamed', 'b'])).toEqual([0, 1, 2]);
  expect(origins(['same', 'same'], ['edited', 'same'])).toEqual([0, 1, 2]);
});

test('a new row gets the entry that it adds, and no other', () => {
  expect(origins(['a'], ['7', 'a'], { adding: '7' })).toEqual([1, 0]);
  expect(origins(['a'], ['a', 'theirs'], { adding: 'mine' })).toEqual([0, -1, 1]);
});

test('the row that has the focus outlives its entry', () => {
  expect(origins(['a', 'b'], ['a'], { focused: 1 })).toEqual([0, 1, 2]);
});
