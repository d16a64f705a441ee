import { expect, test } from 'vitest';
import { formatUsage, plus } from '../../src/model/run/usage.ts';

test.each([
  [{ tokens: 0, cost: 0 }, ''],
  [{ tokens: 110, cost: 0 }, '110 tokens'],
  [{ tokens: 110, cost: 0.00045 }, '$0.00045, 110 tokens'],
  [{ tokens: 48_200, cost: 1.239 }, '$1.24, 48k tokens'],
])('%j reads as "%s"', (usage, text) => expect(formatUsage(usage)).toBe(text));

test('ten cents and twenty make thirty', () => {
  expect(plus({ tokens: 1, cost: 0.1 }, { tokens: 2, cost: 0.2 })).toEqual({ tokens: 3, cost: 0.3 });
});
