import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readJson } from '../../src/language/parse/read-json.ts';
import { toPlain } from '../../src/model/json.ts';

test('any JSON is read as the platform reads it', () => {
  const readsAlike = (text) => void expect(toPlain(readJson(text).value)).toEqual(JSON.parse(text));
  fc.assert(fc.property(fc.json({ stringUnit: 'binary' }), readsAlike));
  expect(Object.keys(readJson('{"__proto__": {"a": 1}, "b": [[], {},],}').value)).toEqual(['__proto__', 'b']);
});
