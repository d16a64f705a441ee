import { describe, expect, test } from 'vitest';
import { editsFor } from '../../src/language/edit/edits-for.ts';
import { applyEdits } from '../../src/language/edit/text/source.ts';
import type { Format } from '../../src/language/parse/parse-document.ts';
import type { Json } from '../../src/model/json.ts';

function set(text: string, field: string, value: Json | undefined, format: Format = 'yaml') {
  const path = field.split('.').map((name) => (/^\d+$/.test(name) ? Number(name) : name));
  return applyEdits(text, editsFor(text, format, { kind: 'setField', path, value }));
}

type Case = [name: string, before: string, field: string, value: Json | undefined, after: string];

describe('setting a field in YAML', () => {
  test.each<Case>([
    ['keeps a trailing comment', 'a: 1   # why\n', 'a', 2, 'a: 2   # why\n'],
    ['keeps single quotes', "a: 'x'\n", 'a', "it's", "a: 'it''s'\n"],
    ['keeps double quotes', 'a: "x"\n', 'a', 'y', 'a: "y"\n'],
    ['quotes as the file does', "a: 'x'\n", 'b', '{{inputs.x}}', "a: 'x'\nb: '{{inputs.x}}'\n"],
    ['keeps a version a string', 'a: x\n', 'a', '1.10', 'a: "1.10"\n'],
    ['fills an empty value', 'a: # later\n', 'a', 'x', 'a: x # later\n'],
    ['drops a tag that no longer fits', 'a: !!str 1\n', 'a', 2, 'a: 2\n'],
    ['writes lines as a block', 'a: x # why\nb: 1\n', 'a', 'one\ntwo\n', 'a: | # why\n  one\n  two\nb: 1\n'],
    ['changes one line of a block', 'a: |\n     x\n\n     y\n', 'a', 'x\n\nz\n', 'a: |\n     x\n\n     z\n'],
    ['keeps a block of one line', 'a: |\n    x\n    y\n', 'a', 'x', 'a: |-\n    x\n'],
    ['keeps folding', 'a: >-\n  p q\n  r s\n  t\n', 'a', 'p q new s t', 'a: >-\n  p q\n  new s\n  t\n'],
    ['keeps a wrapped plain text', 'a: p q\n  r s\n', 'a', 'p q r t', 'a: p q\n  r t\n'],
    ['feeds no comment to a block', 'a: x\n    # far\n', 'a', 'p\nq', 'a: "p\\nq"\n    # far\n'],
    ['feeds no comment to a block above', 'a: |\n  x\nb: 1\n  # far\n', 'b', undefined, 'a: |\n  x\n# far\n'],
    ['feeds no blank line to a block', 'a: |+\n  x\nb: 1\n\nc: 1\n', 'b', undefined, 'a: |+\n  x\nc: 1\n'],
    ['creates parents', 'a:\n    b: 1\n', 'c.d.e', 1, 'a:\n    b: 1\nc:\n    d:\n        e: 1\n'],
    ['keeps lists unindented', 'a:\n- x\n', 'b', [{ c: 1, d: 2 }], 'a:\n- x\nb:\n- c: 1\n  d: 2\n'],
    [
      'puts inputs above steps',
      'id: w\n\n# Go\nsteps: []\n',
      'inputs.n',
      'string',
      'id: w\n\ninputs:\n  n: string\n\n# Go\nsteps: []\n',
    ],
    ['puts an id first', 'steps:\n  - type: x\n', 'steps.0.id', 'a', 'steps:\n  - id: a\n    type: x\n'],
    ['removes the key beside a dash', 's:\n  - a: 1\n    b: 2\n', 's.0.a', undefined, 's:\n  - b: 2\n'],
    [
      'keeps a block list',
      'after:\n  - a # one\n  - b\n',
      'after',
      ['a', 'c', 'b'],
      'after:\n  - a # one\n  - c\n  - b\n',
    ],
    ['keeps a flow list', "t: [ 'a', 'b' ]\n", 't', ['b', 'c'], "t: [ 'b', 'c' ]\n"],
    ['keeps a flow map', 'r: { a: 1 }\n', 'r.b', 2, 'r: { a: 1, b: 2 }\n'],
    ['keeps comments in an emptied list', 't:\n  - a\n  # - b\n', 't.0', undefined, 't: []\n  # - b\n'],
    ['keeps CRLF and a BOM', '\uFEFFa: 1\r\n', 'b', 'x\ny', '\uFEFFa: 1\r\nb: |-\r\n  x\r\n  y\r\n'],
    ['adds no final newline', 'a: 1', 'b', 2, 'a: 1\nb: 2'],
    ['leaves no final newline', 'a: 1\nb: 2', 'b', undefined, 'a: 1'],
    ['writes into an empty file', '', 'id', 'w', 'id: w\n'],
    ['writes below comments', '# To do\n', 'id', 'w', '# To do\nid: w\n'],
    ['leaves an unquoted template', 'a: {{inputs.x}}\nb: 1\n', 'b', 2, 'a: {{inputs.x}}\nb: 2\n'],
    ['mends an unquoted template', 'a: {{inputs.x}}\n', 'a', '{{inputs.x}}', 'a: "{{inputs.x}}"\n'],
    ['takes __proto__ for a name', 'a: 1\n', '__proto__.b', 1, 'a: 1\n__proto__:\n  b: 1\n'],
    ['overrides an alias', 'a: &e { p: 1, q: 2 }\nb: *e\n', 'b.p', 3, 'a: &e { p: 1, q: 2 }\nb:\n  <<: *e\n  p: 3\n'],
    ['overrides a merged key', 'a: &e { p: 1 }\nb:\n  <<: *e\n', 'b.p', 3, 'a: &e { p: 1 }\nb:\n  <<: *e\n  p: 3\n'],
    [
      'removes a merged key',
      'a: &e { p: 1, q: 2 }\nb:\n  <<: *e\n',
      'b.p',
      undefined,
      'a: &e { p: 1, q: 2 }\nb:\n  q: 2\n',
    ],
    ['changes an anchor alone', 'a: &t 5\nb: *t # same\n', 'a', 6, 'a: &t 6\nb: 5 # same\n'],
    ['removes an anchor in use', 'a: &t 5\nb: *t\n', 'a', undefined, 'b: 5\n'],
  ])('%s', (_, before, field, value, after) => {
    expect(set(before, field, value)).toBe(after);
  });

  test('is one small edit in a file with comments, anchors, flow lists and CRLF', () => {
    const text =
      '# Top\r\nsteps:\r\n  - id: a\r\n    env: &e { A: "1" }\r\n    cwd: old # here\r\n  - { id: b, env: *e }\r\n';
    const start = text.indexOf('old');
    const path = ['steps', 0, 'cwd'];
    expect(editsFor(text, 'yaml', { kind: 'setField', path, value: 'new' })).toEqual([
      { start, end: start + 3, text: 'new' },
    ]);
    expect(editsFor(text, 'yaml', { kind: 'setField', path, value: 'old' })).toEqual([]);
  });
});

describe('setting a field in JSON', () => {
  test.each<Case>([
    [
      'puts the comma before a comment',
      '{\n\t"a": 1 // why\n}',
      'b.c',
      [1, 2],
      '{\n\t"a": 1, // why\n\t"b": {\n\t\t"c": [1, 2]\n\t}\n}',
    ],
    ['keeps a trailing comma', '{\n  "a": 1,\n}\n', 'b', 2, '{\n  "a": 1,\n  "b": 2,\n}\n'],
    [
      'keeps comments on removal',
      '{\n  "a": 1, // why\n  // off\n  "b": 2\n}',
      'b',
      undefined,
      '{\n  "a": 1 // why\n  // off\n}',
    ],
    ['keeps a line a line', '{ "a": [1, 2] }', 'a.2', { b: 1 }, '{ "a": [1, 2, { "b": 1 }] }'],
    ['writes below comments', '// To do\n', 'id', 'w', '// To do\n{\n  "id": "w"\n}\n'],
  ])('%s', (_, before, field, value, after) => {
    expect(set(before, field, value, 'json')).toBe(after);
  });
});

describe('a refusal says why', () => {
  const levels = Array.from({ length: 12 }, (_, n) => `l${n + 1}: &l${n + 1} [${`*l${n}, `.repeat(9)}]\n`);
  test.each([
    ['a: 1\nb: [\n', 'a', /^Line \d cannot be read/],
    ['a: text\n', 'a.b', /"a" is not a map/],
    ['a: [1]\n', 'a.5', /"a" has no place 5/],
    ['a: &a [*a]\n', 'b', /inside its own anchor, so it has no end\. Correct/],
    [`l0: &l0 x\n${levels.join('')}`, 'b', /aliases/],
    ['--- {}\n', 'a', /without altering what the rest of the file means/],
  ])('case %#', (text, field, reason) => {
    expect(() => set(text, field, 1)).toThrow(reason);
  });
});
