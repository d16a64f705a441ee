import { expect, test } from 'vitest';
import { editsFor } from '../../src/language/edit/edits-for.ts';
import { applyEdits } from '../../src/language/edit/text/source.ts';

const text = (name) => `inputs:
  ${name}: string # kept
  other: number
secrets: [${name}]
steps:
  - id: a
    type: shell
    command: echo {{ inputs.${name} }} inputs.item {{inputs.items}} {{steps.item.stdout}}
  - id: b
    type: eval
    script: return inputs.${name} + steps.item
  - id: each
    type: iterator
    items: '{{inputs.${name}}}'
    runStep: { type: shell, command: 'echo {{inputs.item}} {{inputs.other}}' }
`;
const edit = (intent) => applyEdits(text('item'), editsFor(text('item'), 'yaml', intent));

test("templates, scripts and secrets follow a renamed input, but an iterator's own item does not", () => {
  expect(edit({ kind: 'renameInput', name: 'item', to: 'token' })).toBe(text('token'));
});

test.each([
  ['item', 'other', /already/],
  ['item', 'two words', /letters/],
  ['other', 'index', /something else/],
])('%s cannot be renamed to %s', (name, to, reason) => {
  expect(() => edit({ kind: 'renameInput', name, to })).toThrow(reason);
});

test('a renamed key keeps its place and its comment', () => {
  expect(edit({ kind: 'renameKey', path: ['inputs', 'item'], to: 'x' })).toBe(text('item').replace('item:', 'x:'));
});
