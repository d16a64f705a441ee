import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { editsFor } from '../../src/language/edit/edits-for.ts';
import { applyEdits } from '../../src/language/edit/text/source.ts';
import {
  fitsForm,
  inside,
  otherKeywords,
  removeField,
  renameField,
  setType,
} from '../../webview/inspector/schema-edits.ts';

const TEXT = `schema:
  type: object
  properties:
    score: # from 1
      type: integer
      enum: [1, 2]
      minimum: 1
    why: { type: string }
  required: [score, why]
  additionalProperties: false
`;
const root = { path: ['schema'], schema: parse(TEXT).schema };
const score = inside(root, 'properties', 'score');
const after = (intents) => applyEdits(TEXT, editsFor(TEXT, 'yaml', { kind: 'batch', intents }));

test('`required` follows a field that is renamed or removed, and nothing else changes', () => {
  expect(after(renameField(root, 'score', 'mark'))).toBe(TEXT.replaceAll('score', 'mark'));
  expect(after(removeField(root, 'why'))).toBe(TEXT.replace('    why: { type: string }\n', '').replace(', why', ''));
});

test('a new type drops only the allowed values that it could not have', () => {
  expect(after(setType(score, 'number'))).toBe(TEXT.replace('integer', 'number'));
  expect(after(setType(score, 'string'))).toBe(TEXT.replace('integer\n      enum: [1, 2]', 'string'));
});

test('the form names the keywords that it has no control for, and leaves a shape that it cannot show to JSON', () => {
  expect([root, score].map(({ schema }) => otherKeywords(schema))).toEqual([['additionalProperties'], ['minimum']]);
  expect(fitsForm(root.schema)).toBe(true);
  for (const schema of [
    'text',
    { properties: { a: true } },
    { items: [{}] },
    { properties: { a: { required: true } } },
  ])
    expect(fitsForm(schema)).toBe(false);
});
