import { expect, test } from 'vitest';
import { choose } from '../../src/agents/choose-model.ts';

const ids = ['one/sonnet-4-5', 'one/sonnet-4-10', 'one/haiku', 'two/sonnet-9', 'two/opus'];
const roster = {
  agents: [{ name: 'build', hidden: false }],
  models: ids.map((id) => ({ id, name: id, efforts: ['low'] })),
  defaultAgent: 'build',
  defaultModel: 'one/haiku',
};

test.each([
  ['Sonnet', 'one/sonnet-4-10'],
  ['opus', 'two/opus'],
  ['other/sonnet-9', 'two/sonnet-9'],
])('with leniency, %s means %s', (model, meant) => {
  expect(choose({ model, lenient: true }, roster)).toMatchObject({ model: meant, notes: [] });
  expect(() => choose({ model }, roster)).toThrow('has no model');
});

test('with leniency, an unknown model is logged and an unknown effort is dropped', () => {
  expect(choose({ model: 'nope', effort: 'max', lenient: true }, roster)).toEqual({
    agent: 'build',
    notes: [expect.stringContaining('"nope"')],
  });
});
