import fc from 'fast-check';
import { expect, test } from 'vitest';
import { conditionHolds } from '../../src/model/templates/condition.ts';
import { renderFields } from '../../src/model/templates/render.ts';
import { parseTemplate } from '../../src/model/templates/template.ts';

const numRuns = Number(process.env.BATON_TEST_RUNS ?? 400);
const valuesOf = (inputs) => ({ inputs, env: {}, run: {}, step: () => undefined });
const render = (content, inputs = {}) => renderFields({ type: 'file', content }, valuesOf(inputs)).content;

/** Pairs of an expression's text and the JavaScript that should mean the same. */
const { truth } = fc.letrec((tie) => {
  const number = fc.oneof(
    fc.integer({ min: -3, max: 3 }).map((n) => [`${n}`, `(${n})`]),
    fc.constantFrom(
      ['inputs.a-b', 'a'],
      ['inputs.list[1]', 'b'],
      ["inputs['a-b']", 'a'],
      ['(inputs.gone ?? inputs.list.1)', 'b'],
    ),
  );
  const binary = (side, ...operators) =>
    fc
      .tuple(side, fc.constantFrom(...operators), side)
      .map(([left, operator, right]) => [0, 1].map((at) => `${left[at]} ${operator} ${right[at]}`));
  return {
    truth: fc.oneof(
      { maxDepth: 4 },
      binary(number, '==', '!=', '<', '<=', '>', '>='),
      binary(tie('truth'), '&&', '||'),
      tie('truth').map((pair) => pair.map((text) => `!(${text})`)),
    ),
  };
});

test('operators mean what they do in JavaScript, and a number that a command printed is a number', () => {
  const small = fc.integer({ min: -12, max: 12 });
  fc.assert(
    fc.property(truth, small, small, fc.boolean(), ([ours, javascript], a, b, printed) => {
      const inputs = { 'a-b': printed ? String(a) : a, list: [0, b] };
      const expected = new Function('a', 'b', `return ${javascript}`)(a, b);
      expect(render(`{{ ${ours} }}`, inputs)).toBe(expected);
      expect(conditionHolds(`{{${ours}}}`, valuesOf(inputs))).toBe(expected);
    }),
    { numRuns },
  );
});

const fragment = fc.oneof(
  fc.constantFrom('{{', '}}', '{', '}', 'inputs.v', 'env.X', "'", '"', '\\', ' ', '??', 'raw(', ')', '[', '.', '\n'),
  fc.string({ maxLength: 3 }),
);
const jumble = fc.array(fragment, { maxLength: 14 }).map((parts) => parts.join(''));

test('a value comes out as it went in, whatever it holds', () => {
  fc.assert(
    fc.property(fc.oneof(jumble, fc.jsonValue()), (v) => {
      expect(render('{{inputs.v}}', { v })).toEqual(v);
      expect(render('<{{inputs.v}}>', { v })).toBe(`<${typeof v === 'string' ? v : JSON.stringify(v)}>`);
    }),
    { numRuns },
  );
});

test('any text parses, into parts that add up to it', () => {
  fc.assert(
    fc.property(jumble, (text) => {
      const parts = parseTemplate(text).parts.map((part) =>
        typeof part === 'string' ? part : text.slice(part.start, part.end),
      );
      expect(parts.join('')).toBe(text);
    }),
    { numRuns: numRuns * 8 },
  );
});

test.each([
  ["{{ '{{' }}inputs.x}}", '{{inputs.x}}'],
  ['{"a":{{inputs.n}}}', '{"a":1}'],
  ["{{inputs.gone ?? '}}'}}", '}}'],
  ["{{'1.10' == '1.1'}}", false],
  ['{{inputs.list[inputs.n]}} of {{inputs.list.length}}', 'b of 2'],
  ["{{inputs.constructor ?? inputs.list.__proto__ ?? 'own only'}}", 'own only'],
])('%s gives %j', (text, expected) => expect(render(text, { n: 1, list: ['a', 'b'] })).toEqual(expected));
