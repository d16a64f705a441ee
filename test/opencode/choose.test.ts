import { expect, test } from 'vitest';
import { chooseModel } from '../../src/agents/choose-model.ts';

const ids = ['one/sonnet-4-5', 'one/sonnet-4-10', 'one/haiku', 'two/sonnet-9', 'two/opus'];
const roster = {
  agents: [{ name: 'build', hidden: false }],
  models: ids.map((id) => ({ id, name: id, efforts: ['low'] })),
  defaultAgent: 'build',
  defaultModel: 'one/haiku',
};
const backend = { name: 'Acme', howToAddModels: 'Sign in.' };

test.each([
  ['Sonnet', 'one/sonnet-4-10'],
  ['opus[1m]', 'two/opus'],
  ['other/sonnet-9', 'two/sonnet-9'],
])('with leniency, %s means %s', (model, meant) => {
  expect(chooseModel({ model, lenient: true }, roster, backend)).toMatchObject({ model: meant, notes: [] });
  expect(() => chooseModel({ model }, roster, backend)).toThrow('has no model');
});

test('with leniency, only a size of model or an effort that the user lacks is passed over, and that is logged', () => {
  const choose = (request) => chooseModel({ ...request, lenient: true }, roster, backend);
  expect(choose({ model: 'fable', effort: 'max' })).toEqual({
    agent: 'build',
    notes: [expect.stringContaining('"fable"'), expect.stringContaining('"max"')],
  });
  expect(choose({ model: 'inherit' })).toEqual({ agent: 'build', notes: [] });
  expect(() => choose({ model: 'nope' })).toThrow('has no model "nope"');
  expect(choose({ model: 'nope', anyModel: true }).notes).toHaveLength(1);
});

test("an error names the back end, and gives that one's advice", () => {
  const empty = { ...roster, models: [] };
  expect(() => chooseModel({ model: 'a/b' }, empty, backend)).toThrow('Acme has no model "a/b". Sign in.');
  expect(() => chooseModel({ agent: 'other' }, roster, backend)).toThrow('Acme has no agent "other".');
});
