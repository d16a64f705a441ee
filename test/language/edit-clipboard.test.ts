import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { copySteps } from '../../src/language/edit/copy-steps.ts';
import { editsFor } from '../../src/language/edit/edits-for.ts';
import { isByPosition } from '../../src/language/edit/intent.ts';
import { applyEdits } from '../../src/language/edit/text/source.ts';
import { parseDocument } from '../../src/language/parse/parse-document.ts';
import { choices, write } from './edit-documents.ts';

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
    const pasted = `  - id: b-2
    type: shell
  - id: c-2
    type: shell
    command: echo {{steps.b-2.stdout}} {{steps.a.stdout}}
`;
    expect(edit(file, { kind: 'pasteSteps', list, text: copy(1, 2) })).toBe(file + pasted);
    // They stand right below the step that they follow, so the last step still gives the result.
    expect(edit(file, { kind: 'pasteSteps', list, text: copy(1, 2), after: ['a'] })).toBe(
      file.replace('  - id: b\n    type: shell\n', `${pasted}$&    after: [a]\n`),
    );
  });

  test('steps that were not neighbours do not come to wait for each other by order', () => {
    const copied = copySteps(file.replace(/ +command.*\n/, ''), 'yaml', [
      ['steps', 0],
      ['steps', 2],
    ]);
    expect(parseDocument(copied, 'yaml').value).toMatchObject([{ id: 'a' }, { id: 'c', after: [] }]);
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

describe('comments', () => {
  const lint = `  # Before the tests,
  # since it fails faster.
  - id: lint # quick
    type: shell
    # From package.json
    command: | # two lines
      npm run lint
      # no comment
    env: # for CI
      A: a # one
    # timeout: 5
`;
  const head = '# About all\nsteps:\n  # A section\n\n  # - id: off\n  #   type: shell\n';
  const tail = '  # The last\n  - id: test\n    type: wait\n  # - id: later\n';
  const commented = head + lint + tail;
  const copy = (text, place, format: 'yaml' | 'json' = 'yaml') => copySteps(text, format, [['steps', place]]);
  const paste = (into, text, format?) => edit(into, { kind: 'pasteSteps', list, text }, format);

  test.each(['\n', '\r\n'])('in and right above a step go with it, and no others (%j)', (eol) => {
    const ended = (text) => text.replaceAll('\n', eol);
    expect(paste(ended(file), copy(ended(commented), 0))).toBe(ended(file + lint));
    expect(copy(ended(commented), 1)).toBe('# The last\n- id: test\n  type: wait\n');
  });

  test('leave with a step that is cut', () => {
    const intents = [{ kind: 'removeSteps', list, ids: ['lint'] }];
    expect(edit(commented, { kind: 'batch', intents, cut: [['steps', 0]] })).toBe(head + tail);
  });

  test('stay on their lines in a step that gets another id, or another "after"', () => {
    const text = 'steps:\n  - { id: a, type: wait } # short\n  - id: b\n    after: [a] # why\n    type: wait';
    expect(paste(text, copy(text, 0))).toBe(`${text}\n  - { id: a-2, type: wait } # short`);
    expect(copy(text, 1)).toBe('- id: b\n  after: [] # why\n  type: wait\n');
  });

  test.each(['# Rest\ntype: wait # long\n', 'steps:\n  # Rest\n  - type: wait # long\n'])('come from %j', (text) => {
    expect(paste(file, text)).toBe(`${file}  # Rest\n  - id: wait\n    type: wait # long\n`);
  });

  test.each(['yaml', 'json'] as const)('in a step survive a cut and a paste, however the %s is written', (format) => {
    const step = { id: 'b', type: 'shell', command: 'one\ntwo\n', env: { A: 'a #b', B: '\u0001\n' }, args: ['x', 'y'] };
    const steps = [{ id: 'a', type: 'wait' }, step];
    const intents = [{ kind: 'removeSteps', list, ids: ['b'] }];
    fc.assert(
      fc.property(choices, (picks) => {
        const { text, lines } = write({ steps }, format, picks);
        const copied = copy(text, 1, format);
        const cut = edit(text, { kind: 'batch', intents, cut: [['steps', 1]] }, format);
        const back = paste(cut, copied, format);
        expect(parseDocument(back, format).value).toEqual(parseDocument(text, format).value);
        const inside = lines
          .filter(({ path }) => path[1] === 1)
          .flatMap((line) => line.text.match(/note, \d+|off\d+/) ?? []);
        for (const comment of inside) expect(format === 'yaml' ? back : copied).toContain(comment);
      }),
    );
  });

  test('pass to and from JSON that has comments, and never into JSON that has none', () => {
    const json =
      '{\n  "steps": [\n    /* Rest */\n    {\n      "id": "a", // first\n      "type": "wait"\n    }\n  ]\n}\n';
    const text = copy(json, 0, 'json');
    expect(text).toBe('# Rest\n- id: a # first\n  type: wait\n');
    expect(paste(json, text, 'json')).toContain('    },\n    // Rest\n    {\n      "id": "a-2", // first\n');
    expect(JSON.parse(paste('{}', text, 'json'))).toEqual({ steps: [{ id: 'a', type: 'wait' }] });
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

test('a cut, and a deletion inside an iterator, are known to go by position, so that a stale one is refused', () => {
  const removal = (list) => ({ kind: 'batch', intents: [{ kind: 'removeSteps', list, ids: ['a'] }] });
  expect(isByPosition(removal(list))).toBe(false);
  expect(isByPosition(removal(['steps', 1, 'runSteps']))).toBe(true);
  expect(isByPosition({ ...removal(list), cut: [['steps', 1]] })).toBe(true);
});
