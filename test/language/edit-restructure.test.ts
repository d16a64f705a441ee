import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { copySteps } from '../../src/language/edit/copy-steps.ts';
import { changeFor } from '../../src/language/edit/edits-for.ts';
import { allLists } from '../../src/language/edit/step-lists.ts';
import { applyEdits } from '../../src/language/edit/text/source.ts';
import { loadText } from '../../src/language/load.ts';
import { parseDocument } from '../../src/language/parse/parse-document.ts';
import { member } from '../../src/model/json.ts';
import { workspace } from '../support/workspace.ts';
import { choices, write } from './edit-documents.ts';

const edit = (text, intent, format: 'yaml' | 'json' = 'yaml') =>
  applyEdits(text, changeFor(text, format, intent).edits);
const at = (...indexes) => indexes.map((index) => ['steps', index]);
const body = (index) => ['steps', index, 'runSteps'];
const each = { id: 'each', type: 'iterator' };
const indented = (lines) => lines.replace(/^(?=.)/gm, '    ');
const flow = (...steps) => `steps:\n${steps.map((step) => `  - { ${step} }\n`).join('')}`;

const first = '# Release\nsteps:\n  - id: first\n    type: shell\n    env: &env { CI: True }\n\n  # Building\n\n';
const build = `  # Twice as fast.
  - id: build # the slow one
    type: shell
    command: >
      make
      all
    env:
      <<: *env
      PY: 3.10 # not 3.1
      MODE: 0755
    # timeout: 5

  # - id: off

  - { id: test, type: shell, args: ['{{ steps.build.stdout }}'] } # short
`;
const last = (path) => `\n  # The result\n  - id: last\n    type: eval\n    script: return steps${path}.stdout\n`;
const file = first + build + last('.build');
const wrapped = `${first}  - id: each\n    type: iterator\n    runSteps:\n${indented(build)}${last('.each.results[0].build')}`;

describe.each(['\n', '\r\n'])('steps keep their text (%j)', (eol) => {
  const expectEdit = (text, intent, expected) =>
    expect(edit(text.replaceAll('\n', eol), intent)).toBe(expected.replaceAll('\n', eol));

  test('when wrapped', () => expectEdit(file, { kind: 'wrapSteps', paths: at(1, 2), step: each }, wrapped));
  test('when unwrapped', () => expectEdit(wrapped, { kind: 'unwrapStep', path: ['steps', 1] }, file));
  test('when duplicated, right after the originals', () => {
    const copies = build.replace(/build|test/g, '$&-2');
    expectEdit(file, { kind: 'duplicateSteps', paths: at(1, 2) }, `${first}${build}\n${copies}${last('.build')}`);
  });
});

test('a step in JSON keeps its text and its comments', () => {
  const step = (id) => `    // Why\n    { "id": "${id}", "type": "shell", "env": { "PY": 3.10 } }, // short\n`;
  const json = (steps) => `{\n  "steps": [\n${steps}    { "id": "z", "type": "wait" }\n  ]\n}\n`;
  expect(edit(json(step('a')), { kind: 'duplicateSteps', paths: at(0) }, 'json')).toBe(json(step('a') + step('a-2')));
});

test('a duplicate changes no other line, and a copy keeps what YAML would respell', () => {
  const step = (id) => `  - id: ${id}\n    type: shell\n    env: { PY: 3.10, MODE: 0755, CI: True, N: ~ }\n`;
  const [head, tail] = [`steps:\n${step('a')}`, '  - { id: z, type: wait, after: [a] }\n'];
  expect(edit(head + tail, { kind: 'duplicateSteps', paths: at(0) })).toBe(head + step('a-2') + tail);
  const paste = { kind: 'pasteSteps', list: ['steps'], text: copySteps(head, 'yaml', at(0)) };
  expect(edit('', paste)).toBe(head);
  expect(edit('{}', paste, 'json')).toMatch(/"PY": 3\.10,\s+"MODE": "0755"/);
});

test('an anchor that moves is still shared, and a position passes to the container and back', () => {
  const text = `${flow('id: a, type: shell, env: &e { A: b }', 'id: b, type: shell, env: *e')}layout:\n  a: [1, 2] # here\n`;
  const inside = edit(text, { kind: 'wrapSteps', paths: at(0), step: each });
  expect(inside).toContain('env: *e }\nlayout:\n  each: [1, 2] # here\n');
  expect(edit(inside, { kind: 'unwrapStep', path: ['steps', 0] })).toBe(text);
});

describe('moving', () => {
  const tell = (path) => `  - { id: tell, type: shell, command: '{{steps${path}.stdout}}' }\n`;
  const loop = 'steps:\n  - id: each\n    type: iterator\n    runSteps:\n      - { id: one, type: shell }\n';
  const step = '  # Mine\n  - { id: two, type: shell }\n';
  const [outside, inside] = [loop + step + tell('.two'), loop + indented(step) + tell('.each.results[0].two')];
  const inner = [...body(0), 1];

  test('in and out again, with a note of what is now read from one item', () => {
    const intent = { kind: 'transferSteps', paths: at(1), list: body(0) } as const;
    expect(edit(`${outside}layout:\n  two: [1, 2]\n`, intent)).toBe(inside);
    expect(changeFor(outside, 'yaml', intent).note).toBe('"tell" now reads "two" from the first item of "each".');
    expect(edit(inside, { kind: 'transferSteps', paths: [inner], list: ['steps'] })).toBe(outside);
  });

  test.each([
    [outside, ['steps', 1], { list: body(0) }, inside],
    [inside, inner, { list: ['steps'], after: ['each'] }, outside],
  ])('by cut and paste %#', (text, path, place, expected) => {
    const intents = [{ kind: 'removeSteps', list: path.slice(0, -1), ids: ['two'] }];
    const cut = edit(text, { kind: 'batch', intents, cut: [path] });
    expect(edit(cut, { kind: 'pasteSteps', text: copySteps(text, 'yaml', [path]), ...place })).toBe(expected);
  });

  test('out of the head of a body puts the step before the container, and above its comment', () => {
    const text = inside.replace('steps:\n', '$&  # All\n');
    expect(edit(text, { kind: 'transferSteps', paths: [[...body(0), 0]], list: ['steps'] })).toBe(
      text.replace('      - { id: one, type: shell }\n', '').replace('  # All', '  - { id: one, type: shell }\n$&'),
    );
  });

  test('a lone runStep gets an id, and its condition is kept when its container goes', () => {
    const text = `steps:\n  - id: each\n    type: iterator\n    condition: x\n    runStep:\n      type: shell # how\n${tell('.each.results[1]')}`;
    expect(edit(text, { kind: 'unwrapStep', path: ['steps', 0] })).toBe(
      `steps:\n  - id: step\n    condition: x\n    type: shell # how\n${tell('.step')}`.replace(
        /( +cond.*\n)(.*\n)/,
        '$2$1',
      ),
    );
  });

  test('a step whose id is in use elsewhere gets another', () => {
    const text = inside.replace(/two/g, 'tell');
    expect(edit(text, { kind: 'transferSteps', paths: [inner], list: ['steps'] })).toBe(
      outside.replace(/two/g, 'tell-2'),
    );
  });
});

const holding = (step, id = 'each') => `id: ${id}, type: iterator, runSteps: [{ id: in, ${step} }]`;
const [a, item] = ['id: a, type: agent', 'type: shell, command: "{{inputs.item}}"'];
const wrap = { kind: 'wrapSteps', paths: at(0), step: { ...each, id: 'new' } };
const moveOut = { kind: 'transferSteps', paths: [[...body(0), 0]], list: ['steps'] };
const extract = { kind: 'extractSteps', paths: at(1), id: 'new' };

test.each([
  [flow(a, 'id: b, type: agent, session: a'), wrap, '"b" continues the session of "a"'],
  [flow(a, 'id: b, type: agent, session: a'), extract, '"b" continues the session of "a"'],
  [flow(a, 'id: b, type: eval, script: "const { a } = steps"'), wrap, '"b" reads "a" in a way'],
  [flow(a, 'id: b, type: eval, script: "const s = steps; s.a"'), wrap, 'script of "b" reads "a"'],
  [flow(a, 'id: b, type: eval, script: "return steps"'), extract, 'script of "b" reads steps without'],
  [flow(a, 'id: b, type: script, source: "return args"'), extract, '"b" takes all the inputs'],
  [flow(a, 'id: b, type: wait', 'id: c, type: wait'), { ...wrap, paths: at(0, 2) }, '"b" runs between "a" and "c"'],
  [`${flow(a)}finally: [{ id: f, type: shell, cwd: "{{steps.a.response}}" }]`, wrap, '"f" reads "a", and in finally'],
  [
    flow(a, 'id: b, type: shell, cwd: "{{steps.a.response}}"'),
    { ...moveOut, paths: at(0), list: ['finally'] },
    'would run later',
  ],
  [flow(holding(item)), moveOut, '"in" reads inputs.item of "each", and would have none'],
  [flow(holding(item)), { ...wrap, paths: moveOut.paths }, 'would get that of "new"'],
  [flow(holding(item)), { ...moveOut, paths: at(0), list: body(0) }, '"each" cannot go inside itself'],
  [flow(holding(item)), { ...moveOut, paths: at(0), list: ['finally'] }, 'finally cannot hold iterator steps'],
  [flow(holding(item), a), { ...wrap, paths: [...moveOut.paths, ...at(1)] }, 'different lists'],
  [
    flow(holding('type: wait'), 'id: b, type: eval, script: "steps.each.results.map((r) => r.in)"'),
    moveOut,
    'script of "b" reads "in"',
  ],
  [
    flow(holding('type: wait'), 'id: b, type: shell, cwd: "{{steps.each.count}}"'),
    { kind: 'unwrapStep', path: ['steps', 0] },
    '"b" reads "each" itself',
  ],
  [
    flow(holding('type: wait'), 'id: b, type: shell, cwd: "{{steps.each.count}}"'),
    { ...moveOut, paths: at(1), list: body(0) },
    'cannot stand inside it',
  ],
  [
    flow(a, holding('type: wait'), 'id: in, type: wait', 'id: b, type: shell, cwd: "{{steps.in.completed}}"'),
    { ...moveOut, paths: at(3), list: body(1) },
    'another step would go by the id "in"',
  ],
])('refusal %# names its steps', (text, intent, reason) => expect(() => edit(text, intent)).toThrow(reason));

test('an extracted workflow is given what its steps read, keeps secrets, and runs as they did', async () => {
  const text = `inputs:
  token: { type: string, default: hunter2-hunter2 }
  py: { type: string, default: '3.10' }
  unread: { default: 1 }
secrets: [token, env.TENANT, REGION]
steps:
  - { id: get-name, type: shell, command: echo ada }
  - { id: key, type: shell, command: echo open-sesame, secretOutputs: [stdout] }
  - { id: maybe, type: shell, command: echo no, condition: 'false' }
  # Greets
  - id: greet
    type: shell
    env: { KEY: '{{steps.key.stdout}}' }
    command: echo $KEY {{steps.get-name.stdout}} {{steps.maybe.stdout ?? 'none'}} {{inputs.token}} {{run.workflowId}}
  - { id: shout, type: eval, script: 'return [steps.greet.stdout, steps["get-name"].exitCode, inputs.py]' }
  - { id: last, type: shell, command: 'echo {{steps.shout.result}} {{steps.greet.skipped}}' }
`;
  const { edits, created } = changeFor(text, 'yaml', { kind: 'extractSteps', paths: at(3, 4), id: 'hello' });
  expect(created.text).toMatch(
    /^inputs:\n {2}token:\n {4}type: string\n[^]*secrets:\n {2}- token\n {2}- key_stdout\n {2}- env.TENANT\n {2}- env.REGION\nsteps:\n {2}# Greets\n/,
  );
  expect(created.text).not.toMatch(/hunter2|unread/);
  expect(created.text).toContain("{{inputs.get_name_stdout}} {{inputs.maybe.stdout ?? 'none'}}");
  const ws = workspace();
  ws.define('hello', created.text);
  const [before, after] = [await ws.run(text), await ws.run(applyEdits(text, edits))];
  expect(before.result.stdout).toBe('*** ada none *** test 0 3.10 false');
  expect(after.result).toEqual(before.result);
});

/** Each step returns its id, and only if what it reads by template and by script is what those steps returned. */
function workflowOf(shapes) {
  const steps = [];
  const paths = new Map<string, string>();
  for (const [index, { holder, template, script, after }] of shapes.entries()) {
    const open = holder > 0 && steps.at(-1)?.runSteps ? steps.at(-1) : undefined;
    if (holder === 2 && !open) steps.push({ id: `c${index}`, type: 'iterator', items: [1], runSteps: [] });
    const container = holder > 0 && steps.at(-1)?.runSteps ? steps.at(-1) : undefined;
    const list = container?.runSteps ?? steps;
    const pick = (number) => (number === null || index === 0 ? undefined : `s${number % index}`);
    const pathTo = (id) => `steps.${list.some((step) => step.id === id) ? id : paths.get(id)}.result`;
    const [id, byTemplate, byScript] = [`s${index}`, pick(template), pick(script)];
    list.push({
      id,
      type: 'eval',
      ...(after && list.length > 0 && { after: [list.at(-1).id, list[0].id].slice(0, list.length) }),
      ...(byTemplate && { condition: `{{${pathTo(byTemplate)} == '${byTemplate}'}}` }),
      script: byScript ? `return ${pathTo(byScript)} === '${byScript}' && '${id}'` : `return '${id}'`,
    });
    paths.set(id, container ? `${container.id}.results[0].${id}` : id);
  }
  return { steps };
}

function intentOf(value, [kind, where, count, to]) {
  const located = allLists(value).flat();
  const { path } = located[where % located.length];
  const paths = located.map((one) => one.path).filter((one) => `${one.slice(0, -1)}` === `${path.slice(0, -1)}`);
  const some = paths.slice(path.at(-1) as number).slice(0, 1 + (count % 3));
  const containers = located.filter(({ step }) => member(step, 'runSteps')).map((one) => one.path);
  const lists = [['steps'], ...containers.map((one) => [...one, 'runSteps'])];
  return [
    { kind: 'transferSteps', paths: some, list: lists[to % lists.length] },
    { kind: 'wrapSteps', paths: some, step: { id: `w${located.length}-${to}`, type: 'iterator', items: [1] } },
    { kind: 'unwrapStep', path: containers[to % containers.length] ?? path },
    { kind: 'duplicateSteps', paths: some },
    { kind: 'extractSteps', paths: some, id: 'part' },
    { kind: 'transferSteps', paths: some.slice(0, 1), list: lists.at(-1) },
  ][kind % 6];
}

test('after any restructuring that is not refused by name, every step runs as it did and no comment is lost', async () => {
  const ws = workspace();
  const number = fc.noBias(fc.nat(59));
  const read = fc.option(number, { freq: 2 });
  const shape = fc.record({ holder: fc.nat(2), template: read, script: read, after: fc.boolean() });
  const returned = (value) =>
    typeof value === 'object' && value !== null ? Object.values(value).flatMap(returned) : value;
  const property = fc.asyncProperty(
    fc.array(shape, { minLength: 3, maxLength: 6 }),
    fc.constantFrom('yaml' as const, 'json' as const),
    choices,
    fc.tuple(number, number, number, number),
    async (shapes, format, style, numbers) => {
      const value = workflowOf(shapes);
      const { text, lines } = write(value, format, style);
      const intent = intentOf(value, numbers);
      let change;
      try {
        change = changeFor(text, format, intent);
      } catch (error) {
        return void expect(error.message).toMatch(/^"[sc]\d" |wait for each other: \w/);
      }
      const after = applyEdits(text, change.edits);
      const both = after + (change.created?.text ?? '');
      // A container's own lines go when it does.
      const stays = ({ path }) =>
        intent.kind !== 'unwrapStep' ||
        `${path.slice(0, 2)}` !== `${intent.path}` ||
        (path[2] === 'runSteps' && path.length > 3);
      for (const line of lines.filter(stays).filter(({ path }) => !path.includes('after')))
        expect(both).toContain(/note, \d+|off\d+/.exec(line.text)?.[0] ?? '');
      if (/runSteps\W*\]/.test(JSON.stringify(parseDocument(after, format).value).replace(/\s/g, ''))) return;
      expect((await loadText(after, format, 'w')).problems).toEqual([]);
      if (change.created) ws.define('part', parseDocument(change.created.text, format).value);
      const run = await ws.run(parseDocument(after, format).value);
      const results = Object.values(run.steps).flatMap((step) => returned(member(step, 'output')));
      expect(new Set(results.filter((result) => result !== 1))).toEqual(new Set(shapes.map((_, index) => `s${index}`)));
    },
  );
  await fc.assert(property, { numRuns: Number(process.env.BATON_TEST_RUNS ?? 60) });
});
