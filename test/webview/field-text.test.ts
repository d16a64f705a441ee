import { expect, test } from 'vitest';
import { stringifyJson } from '../../src/model/json.ts';
import { fieldsOf, stepRecords } from '../../src/model/steps/registry.ts';
import { textIn, valueOf } from '../../webview/inspector/field-text.ts';

const { body } = fieldsOf(stepRecords.http);

test.each([
  ['1.10', '1.10'],
  ['null', 'null'],
  ['1234567890123456789', '1234567890123456789'],
  ['0755', '"0755"'],
  ['"1.10"', '"1.10"'],
  ['""', '""'],
  ['"quoted words"', '"\\"quoted words\\""'],
])('%s, typed where any value goes, is the JSON %s', (typed, json) => {
  const value = valueOf(body, typed, undefined);
  expect(stringifyJson(value)).toBe(json);
  expect(textIn(body, value)).toBe(value === '' ? '' : typed);
});

test('JSON that is kept as text stays text when it is edited', () => {
  expect(textIn(body, '{"a": 1}')).toBe('{"a": 1}');
  expect(valueOf(body, '{"a": 2}', '{"a": 1}')).toBe('{"a": 2}');
});
