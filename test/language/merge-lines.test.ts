import { expect, test } from 'vitest';
import { mergeLines } from '../../src/language/edit/text/merge-lines.ts';

const lines = (letters: string) => letters.replace(/./g, '$&\n');
const merge = (mine: string, theirs: string, winner: 'mine' | 'theirs' = 'mine') =>
  mergeLines(lines('abcd'), { mine: lines(mine), theirs: lines(theirs) }, winner);

test.each([
  ['neighbouring lines', 'aBcd', 'abCd', 'aBCd'],
  ['a line, and the place before it', 'aBcd', 'axbcd', 'axBcd'],
  ['a line, and the place after it', 'abcD', 'abcdx', 'abcDx'],
  ['a removal and an edit', 'acd', 'abcD', 'acD'],
  ['one line in the same way', 'aBcd', 'aBcD', 'aBcD'],
])('changes to %s are both kept', (_, mine, theirs, merged) => {
  expect(merge(mine, theirs)).toEqual({ text: lines(merged), conflicts: [] });
});

test('the winner decides only the lines that both sides changed', () => {
  const conflicts = [{ mine: lines('bM'), theirs: lines('T') }];
  expect(merge('xabMd', 'aTdy')).toEqual({ text: lines('xabMdy'), conflicts });
  expect(merge('xabMd', 'aTdy', 'theirs')).toEqual({ text: lines('xaTdy'), conflicts });
  expect(merge('abMcd', 'abTcd').conflicts).toEqual([{ mine: 'M\n', theirs: 'T\n' }]);
});
