import fc from 'fast-check';
import { expect, test } from 'vitest';
import { answerJson } from '../../src/agents/answer-json.ts';
import { stringifyJson, toPlain } from '../../src/model/json.ts';

const fence = (body: string, language = 'json') => `\`\`\`${language}\n${body}\n\`\`\``;

test.each([
  ['prose', 'All is well {really}.', null],
  ['a fence with no language', fence('[1]', ''), [1]],
  ['capitals and CRLF', `Here:\n${fence('{"a":1}', 'JSON')}\nDone.`.replaceAll('\n', '\r\n'), { a: 1 }],
  ['the last of two fences', `${fence('1')}\nOr better:\n${fence('2')}`, 2],
  ['JSON between fences of code', [fence('a()', 'js'), fence('{"a":1}'), fence('2', 'python')].join('\n'), { a: 1 }],
  ['a draft before a broken conclusion', `${fence('{"ok":true}')}\nNo:\n${fence('{"ok":fal')}`, null],
  ['JSON before a plain fence of text', `${fence('{"a":1}')}\n${fence('npm test', '')}`, { a: 1 }],
])('reads %s', (_, answer, data) => expect(answerJson(answer)).toEqual(data));

test('any value is read back, bare or fenced amid prose', () => {
  fc.assert(
    fc.property(fc.json(), fc.lorem(), (json, prose) => {
      expect(toPlain(answerJson(json))).toEqual(JSON.parse(json));
      expect(toPlain(answerJson(`${prose}\n${fence(json)}\n${prose}`))).toEqual(JSON.parse(json));
    }),
  );
});

test('a long id in an answer keeps its digits', () => {
  expect(stringifyJson(answerJson(fence('{"id":1234567890123456789}')))).toBe('{"id":1234567890123456789}');
});
