import { expect, test } from 'vitest';
import { formatDuration } from '../src/model/format.ts';

test.each([
  [-5, '0 ms'],
  [999, '999 ms'],
  [999.6, '1.0 s'],
  [59_949, '59.9 s'],
  [59_950, '1 min 0 s'],
  [3_599_600, '1 h 0 min'],
  [100_800_000, '1 d 4 h'],
])('%d ms reads as %s', (ms, text) => {
  expect(formatDuration(ms)).toBe(text);
});
