import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { copySteps } from '../../src/language/edit/copy-steps.ts';
import { changeFor } from '../../src/language/edit/edits-for.ts';
import type { Intent } from '../../src/language/edit/intent.ts';
import { allLists } from '../../src/language/edit/step-lists.ts';
import { applyEdits } from '../../src/language/edit/text/source.ts';
import { loadText } from '../../src/language/load.ts';
import { asText, member } from '../../src/model/json.ts';

const edit = (text, intent, format: 'yaml' | 'json' = 'yaml') =>
  applyEdits(text, changeFor(text, format, intent).edits);
const fileOf = (...steps) => stringify({ steps }, { aliasDuplicateObjects: false });
const sh = (id, command = 'true', more = {}) => ({ id, type: 'shell', command, ...more });
const each = (runSteps, more = {}) => ({ id: 'each', type: 'iterator', items: ['a', 'b'], runSteps, ...more });
const body = ['steps', 0, 'runSteps'];
const unwrap = { kind: 'unwrapStep', path: ['steps', 0] } as const;
const moveOut = { kind: 'transferSteps', paths: [[...body, 0]], list: ['steps'] } as const;

describe("a container's secretOutputs", () => {
  const marks = (text) =>
    Object.fromEntries(
      allLists(parse(text))
        .flat()
        .filter(({ step }) => member(step, 'secretOutputs'))
        .map(({ step }) => [member(step, 'id'), [member(step, 'secretOutputs')].flat().map(asText).join(' ')]),
    );
  const listed = (...secretOutputs) => fileOf(each([sh('inner'), sh('other')], { secretOutputs }));
  const named = listed('results.*.inner.stdout');
  const lone = fileOf(each(undefined, { runStep: sh(undefined), secretOutputs: ['results.*.stdout'] }));
  const nested = fileOf(
    each([each([sh('inner'), sh('other')], { id: 'mid' })], { secretOutputs: ['results.mid.results[1].inner.stdout'] }),
  );
  const rename = { kind: 'renameStep', list: body, id: 'inner', to: 'get' };
  const wrap = { kind: 'wrapSteps', paths: moveOut.paths, step: { id: 'new', type: 'iterator' } };

  test.each([
    [named, unwrap, { inner: 'stdout' }],
    [named, moveOut, { inner: 'stdout' }],
    [named, wrap, { inner: 'stdout' }],
    [named, rename, { each: 'results.*.get.stdout' }],
    [named, { kind: 'duplicateSteps', paths: moveOut.paths }, { each: 'results.*.inner.stdout', 'inner-2': 'stdout' }],
    [
      named,
      { kind: 'duplicateSteps', paths: [['steps', 0]] },
      { each: 'results.*.inner.stdout', 'each-2': 'results.*.inner-2.stdout' },
    ],
    [named, { kind: 'removeSteps', list: body, ids: ['inner'] }, {}],
    [named, { ...moveOut, paths: [[...body, 1]] }, { each: 'results.*.inner.stdout' }],
    [listed('results.*.*.stdout'), moveOut, { each: 'results.*.*.stdout', inner: 'stdout' }],
    [listed('results.*.*.stdout.key'), unwrap, { inner: '["stdout"]["key"]', other: '["stdout"]["key"]' }],
    [listed('results'), unwrap, { inner: '*', other: '*' }],
    [lone, { kind: 'addStep', list: body, step: sh('more') }, { each: 'results.*.step.stdout' }],
    [lone, unwrap, { step: 'stdout' }],
    [nested, { ...rename, list: [...body, 0, 'runSteps'] }, { each: 'results.mid.results[1].get.stdout' }],
    [nested, { ...unwrap, path: [...body, 0] }, { inner: 'stdout' }],
    [nested, unwrap, { mid: 'results[1].inner.stdout' }],
  ])('follow edit %#', (text, intent, expected) => expect(marks(edit(text, intent))).toEqual(expected));

  test('go with a step to another workflow, and to the clipboard', () => {
    const { edits, created } = changeFor(named, 'yaml', { kind: 'extractSteps', paths: [[...body, 0]], id: 'part' });
    expect([marks(applyEdits(named, edits)), marks(created.text)]).toEqual([{}, { inner: 'stdout' }]);
    for (const [text, path] of [
      [named, [...body, 0]],
      [lone, ['steps', 0, 'runStep']],
    ] as const)
      expect(parse(copySteps(text, 'yaml', [path]))[0].secretOutputs).toEqual(['stdout']);
  });
});

describe("a script's args", () => {
  const file = (name, source, more = {}) =>
    stringify({ inputs: { [name]: 'string' }, steps: [{ id: 's', type: 'script', source, ...more }] });
  const rename = { kind: 'renameInput', name: 'who', to: 'person' };

  test.each([
    ['return `hi ${args.who}` + other.who', 'return `hi ${args.person}` + other.who'],
    ['return args && args?.["who"]', 'return args && args?.["person"]'],
    ['const { who } = args ?? {}; return who', 'const { person: who } = args ?? {}; return who'],
    ['return agent("who", { args })', 'return agent("who", { args })'],
  ])('follow a renamed input: %s', (before, after) =>
    expect(parse(edit(file('who', before), rename))).toEqual(parse(file('person', after))),
  );

  test('stay where the step gives its own', () =>
    expect(edit(file('who', 'args.who', { args: { who: 1 } }), rename)).toContain('args.who'));

  test.each([
    ['const all = args; return all.who', 'person'],
    ['const greet = (args) => args.who; return greet(args)', 'person'],
    ['return args.who', 'args'],
  ])('refuse what cannot follow: %s', (source, to) =>
    expect(() => edit(file('who', source), { ...rename, to })).toThrow('script of "s"'),
  );
});

describe('a field of an answer', () => {
  const object = (properties) => ({ type: 'object', properties });
  const file = ({ top = 'verdict', deep = 'path', short = 'code' }) =>
    fileOf(
      {
        id: 'ag',
        type: 'agent',
        prompt: 'Judge',
        schema: object({ files: { type: 'array', items: object({ [deep]: {} }) }, [top]: { type: 'string' } }),
        secretOutputs: [`data.files.${deep}`],
      },
      { id: 'ask', type: 'suspend', resumeSchema: { [short]: 'string' }, secretOutputs: [`data.${short}`] },
      sh('use', `echo {{steps.ag.data.${top}}} {{steps.ag.data.files[0].${deep}}} {{steps.ask.data.${short}}}`),
      { id: 'js', type: 'eval', script: `return steps.ag.data.${top} + other.verdict` },
      each([sh('in', `echo {{inputs.item.${deep}}}`)], { items: '{{steps.ag.data.files}}' }),
    );
  const fields = ['steps', 0, 'schema', 'properties'];
  const rename = (...path) => ({ kind: 'renameKey', path, to: 'fresh' });

  test.each([
    ['top', [...fields, 'verdict']],
    ['deep', [...fields, 'files', 'items', 'properties', 'path']],
    ['short', ['steps', 1, 'resumeSchema', 'code']],
  ])('is followed when it is renamed: %s', (which, path) =>
    expect(edit(file({}), rename(...path))).toBe(file({ [which]: 'fresh' })),
  );

  test('is not renamed under a script that reads it through a variable', () => {
    const text = file({}).replace('return steps.ag.data.verdict', 'const d = steps.ag.data; return d.verdict');
    expect(() => edit(text, rename(...fields, 'verdict'))).toThrow('The script of "js" reads "verdict"');
  });

  test('is not renamed under a prompt file that reads it', () => {
    const text = `${file({})}  - { id: next, type: agent, promptFile: next.md }\n`;
    const intent = { kind: 'batch', intents: [{ kind: 'renameKey', path: [...fields, 'verdict'], to: 'fresh' }] };
    expect(() => changeFor(text, 'yaml', intent as Intent, { 'next.md': '{{steps.ag.data.verdict}}' })).toThrow(
      'next.md has {{steps.ag.data.verdict}}',
    );
  });

  test('that the schema lacks gets a warning with the nearest name', async () => {
    const problems = async (text) =>
      (await loadText(text, 'yaml', 'w')).problems.map(({ severity, message }) => `${severity}: ${message}`);
    expect(await problems(file({}).replace('ask.data.code', 'ask.data.approved'))).toEqual([]);
    const wrong = file({}).replace(/\.(verdict|path|code)\}\}/g, '.$1s}}');
    expect(await problems(wrong)).toEqual([
      'warning: The schema of "ag" has no field "verdicts". Did you mean "verdict"?',
      'warning: The schema of "ag" has no field "paths". Did you mean "path"?',
      'warning: The resumeSchema of "ask" has no field "codes". Did you mean "code"?',
    ]);
    expect(await problems(wrong.replace('    schema:\n', '$&      additionalProperties: true\n'))).toHaveLength(2);
  });
});

describe.each(['\n', '\r\n'])('comments stay with their items (%j)', (eol) => {
  const expectEdit = (text, intent, format, expected) =>
    expect(edit(text.replaceAll('\n', eol), intent, format)).toBe(expected.replaceAll('\n', eol));
  const item = (id, comma) => `    // about ${id}\n    { "id": "${id}", "type": "wait" }${comma} // tail ${id}\n`;
  const json = (...lines) => `{\n  "steps": [\n${lines.join('')}  ]\n}\n`;
  const both = json(item('a', ','), item('b', ''));

  test('when the first step in JSON is wrapped', () => {
    const intent = { kind: 'wrapSteps', paths: [['steps', 0]], step: { id: 'each', type: 'iterator' } };
    const head = '    {\n      "id": "each",\n      "type": "iterator",\n      "runSteps": [\n';
    const inner = item('a', '').replace(/^(?=.)/gm, '    ');
    expectEdit(both, intent, 'json', json(head, inner, '      ]\n    },\n', item('b', '')));
  });

  test('when a list in JSON is reordered', () => {
    const value = ['b', 'a'].map((id) => ({ id, type: 'wait' }));
    expectEdit(both, { kind: 'setField', path: ['steps'], value }, 'json', json(item('b', ','), item('a', '')));
  });

  test.each([
    ['  # first\n  - title: One # t1\n    detail: |\n      text\n', '  # second\n  - title: Two\n    # below\n'],
    ['  - One # t1\n', '  # second\n  - "Two"\n'],
  ])('when a list in YAML is reordered %#', (one, two) => {
    const yaml = (...items) => `# all\nphases:\n${items.join('\n')}  - last\nname: x\n`;
    const intent = { kind: 'setField', path: ['phases'], value: parse(yaml(two, one)).phases };
    expectEdit(yaml(one, two), intent, 'yaml', yaml(two, one));
  });
});

describe('the banner', () => {
  const note = (text, intent) => changeFor(text, 'yaml', intent).note;

  test('says that an unwrapped step is no longer read from one item', () =>
    expect(note(fileOf(each([sh('x')]), sh('use', '{{steps.each.results[1].x.stdout}}')), unwrap)).toBe(
      '"use" now reads "x" as it runs outside "each", and no longer from one item.',
    ));

  test('tells of a new id, and a refusal has the id in the file', () => {
    const file = (command) => fileOf(each([sh('pre', command)]), sh('pre'));
    expect(note(file('true'), unwrap)).toBe('"pre" is now "pre-2", since another step has that id.');
    expect(() => note(file('{{inputs.item}}'), unwrap)).toThrow(/^"pre" reads inputs.item .* in "pre" first\.$/);
  });

  const add = (after) => ({ kind: 'addStep', list: ['steps'], step: sh('new'), after });
  test.each([
    [{ kind: 'duplicateSteps', paths: [['steps', 1]] }, 'b-2'],
    [{ kind: 'duplicateSteps', paths: [['steps', 0]] }, undefined],
    [add(['a']), 'new'],
    [add([]), 'new'],
    [add(['b']), undefined],
    [{ kind: 'transferSteps', paths: [['steps', 1]], list: ['finally'] }, 'a'],
  ])("says when another step comes to give the run's result %#", (intent, id) =>
    expect(note(fileOf(sh('a'), sh('b')), intent)).toBe(
      id && `The run's result now comes from "${id}", which is the last step, and no longer from "b".`,
    ),
  );
});
