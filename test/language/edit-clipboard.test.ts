import { describe, expect, test } from 'vitest';
import { parseDocument } from '../../src/language/document.ts';
import { copySteps } from '../../src/language/edit/copy-steps.ts';
import { editsFor } from '../../src/language/edit/edits-for.ts';
import { applyEdits } from '../../src/language/edit/source.ts';

const edit = (text, intent, format: 'yaml' | 'json' = 'yaml') => applyEdits(text, editsFor(text, format, intent));
const list = ['steps'];
const file = `steps:
  - id: a # first
    type: shell
  - id: b
    type: shell
  - id: c
    type: shell
    command: echo {{steps.b.stdout}} {{steps.a.stdout}}
`;

describe('copy and paste', () => {
  const copy = (...places) =>
    copySteps(
      file,
      'yaml',
      places.map((place) => ['steps', place]),
    );

  test('ids are made free, and references among the pasted steps follow', () => {
    expect(edit(file, { kind: 'pasteSteps', list, text: copy(1, 2), after: ['a'] })).toBe(`${file}  - id: b-2
    type: shell
    after: [a]
  - id: c-2
    type: shell
    command: echo {{steps.b-2.stdout}} {{steps.a.stdout}}
`);
  });

  test('steps that were not neighbours do not come to wait for each other by order', () => {
    expect(parseDocument(copy(0, 2), 'yaml').value).toMatchObject([{ id: 'a' }, { id: 'c', after: [] }]);
  });

  test.each(['type: wait', '- type: wait\r\n', '{ "steps": [{ "type": "wait", "after": ["gone"] }] }'])(
    '%j is pasted into JSON',
    (text) => {
      const { steps } = JSON.parse(edit('{}', { kind: 'pasteSteps', list, text }, 'json'));
      expect(steps).toMatchObject([{ id: 'wait', type: 'wait' }]);
      expect(steps[0].after ?? []).toEqual([]);
    },
  );

  test.each(['', 'hello', '[]', 'a: [', '- type: nonsense', '- type: wait\n- 3'])('%j is refused', (text) => {
    expect(() => edit(file, { kind: 'pasteSteps', list, text })).toThrow('The clipboard holds no steps');
  });
});

describe('a second step beside a lone runStep', () => {
  const add = { kind: 'addStep', list: ['steps', 0, 'runSteps'], step: { id: 'two', type: 'wait' } };
  const lone = (reader) => `steps:
  - id: each
    type: iterator
    runStep: # why
      type: shell # how
      # more
      command: |
        echo
  - { id: use, ${reader} }
`;

  test('makes a list, keeps the comments, and templates follow', () => {
    const reader = (step) =>
      `type: shell, command: "{{steps.each.results[0]${step}.stdout}} {{steps.each.results.length}} {{steps.each.count}}"`;
    expect(edit(lone(reader('')), add)).toBe(`steps:
  - id: each
    type: iterator
    runSteps: # why
      - id: step
        type: shell # how
        # more
        command: |
          echo
      - id: two
        type: wait
  - { id: use, ${reader('.step')} }
`);
  });

  test.each(['type: shell, command: "{{steps.each.results}}"', 'type: eval, script: return steps.each.results'])(
    'is refused where a reader cannot follow: %s',
    (reader) => expect(() => edit(lone(reader), add)).toThrow('"use" reads them'),
  );

  test.each(['yaml', 'json'] as const)('works between brackets in %s', (format) => {
    const text = '{ "steps": [{ "id": "each", "runStep": { "id": "one" } }] }';
    expect(parseDocument(edit(text, add, format), format).value).toEqual({
      steps: [{ id: 'each', runSteps: [{ id: 'one' }, add.step] }],
    });
  });
});

test.each(["''", '""'])('the quotes of %s are not passed on', (empty) => {
  const intent = { kind: 'setField', path: ['command'], value: 'echo told' };
  expect(edit(`command: ${empty}\n`, intent)).toBe('command: echo told\n');
});
