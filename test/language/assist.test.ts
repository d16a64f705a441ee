import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { assistant } from '../../src/language/assist/assistant.ts';
import { templateCompletions } from '../../src/language/assist/template-completions.ts';
import { applyEdits } from '../../src/language/edit/text/source.ts';
import { loadText } from '../../src/language/load.ts';
import { parseDocument } from '../../src/language/parse/parse-document.ts';
import { BatonError } from '../../src/model/errors.ts';
import { stepTypes } from '../../src/model/steps/registry.ts';

/** `‸` marks the caret. */
const at = (marked) =>
  [marked.replace('‸', ''), marked.startsWith('{') ? 'json' : 'yaml', marked.indexOf('‸')] as const;
const choices = { workflow: [{ label: 'deploy', detail: 'Ships it.' }] };
const offered = (marked, options = {}) => assistant.complete(...at(marked), { choices, ...options });
const labels = (marked, options?) => offered(marked, options).map(({ label }) => label);
function accept(marked, label) {
  const { start, end, insert } = offered(marked).find((item) => item.label === label);
  return applyEdits(at(marked)[0], [{ start, end, text: insert }]);
}
const problems = async (text, format) => (await loadText(text, format, 'x')).problems.map(({ message }) => message);

const HEAD = `inputs:
  target: { type: string, description: Where to. }
steps:
  - id: build
    type: shell
    command: make
  - id: ask
    type: suspend
    resumeSchema: { note: string }
`;
const step = (lines) => `${HEAD}  - id: here\n    ${lines}\n  - { id: later, type: wait, durationMs: 1 }\n`;
const json = (last) => `{ // note\n"steps": [{ "id": "build", "type": "shell", "command": "make" },\n${last}\n]}`;
const SNIPPETS = stepTypes.map((type) => `${type} step`);
const WAIT_KEYS = [
  'durationMs',
  'description',
  'after',
  'condition',
  'retry',
  'timeout',
  'failOnError',
  'idempotent',
  'reuse',
  'secretOutputs',
];

describe('completion', () => {
  test.each([
    [step('type: wait\n    ‸'), WAIT_KEYS],
    [step('dur‸\n    type: wait'), WAIT_KEYS],
    [step('type: wait\n    du‸').replaceAll('\n', '\r\n'), WAIT_KEYS],
    [`${step('type: wait\n    ‸')}  - { id: "broken\n`, WAIT_KEYS],
    [`${HEAD}  - { id: a, type: wait, ‸ }`, WAIT_KEYS],
    [`${HEAD}  - { id: a, type: wait, d‸`, WAIT_KEYS],
    [step('‸'), ['type']],
    [step('type: wait\n    retry:\n      delay: 1\n      ‸'), ['attempts', 'backoff']],
    ['inputs:\n  a:\n    type: string\n    ‸', ['description', 'default', 'enum', 'minimum', 'maximum', 'from']],
    ['trigger:\n  schedule:\n    ‸', ['type', 'at', 'day']],
    [step('type: ‸'), stepTypes],
    [step('type: file\n    action: "w‸"'), ['read', 'write', 'delete']],
    [step('type: shell\n    safe: ‸'), ['true', 'false']],
    ['trigger:\n  event: file.‸', ['file.change', 'file.save']],
    [step('type: wait\n    after: ‸'), ['build', 'ask']],
    [step('type: wait\n    after: [build, ‸'), ['ask']],
    [step('type: wait\n    after:\n      - ask\n      - ‸'), ['build']],
    [step('type: workflow\n    workflow: ‸'), ['deploy']],
    [`secrets: [‸]\n${HEAD}`, ['target']],
    ['steps:\n  - type: http\n    secretOutputs: [‸]', expect.arrayContaining(['body', 'headers'])],
    [`${HEAD}  - ‸`, ['id', 'type', ...SNIPPETS]],
    [`${HEAD}  sh‸\n`, SNIPPETS],
    ['steps:\n  ‸', SNIPPETS],
    [step('type: shell\n    command: echo {{‸'), ['inputs', 'steps', 'env', 'run', 'contains', 'join', 'json']],
    [step('type: shell\n    command: echo {{inputs.target ? join(steps.‸'), ['build', 'ask']],
    [`${HEAD}finally:\n  - { id: z, type: shell, command: "{{run.‸}}" }`, expect.arrayContaining(['status', 'cost'])],
    [step('type: shell\n    command: {{steps.‸}}'), ['build', 'ask']],
    [step('type: shell\n    command: "{{ steps.bu‸'), ['build', 'ask']],
    [
      step('type: shell\n    command: |\n      a\n      b {{steps.build.‸'),
      ['stdout', 'stderr', 'exitCode', 'url', 'problems', 'json', 'lines', 'skipped', 'failed', 'error'],
    ],
    [step("type: wait\n    condition: '{{ ''a'' == steps[''ask''].data.‸ }}'"), ['note']],
    [step('type: shell\n    env: { A: "{{run.‸}}" }'), ['id', 'workflowId', 'startedAt', 'dir', 'branch', 'artifacts']],
    [step('type: iterator\n    runStep:\n      type: shell\n      command: a {{inputs.‸'), ['item', 'index', 'target']],
    [`${HEAD}finally:\n  - { id: z, type: shell, command: "{{inputs.‸}}" }`, ['error', 'target']],
    [`${HEAD}onWait:\n  - { id: z, type: shell, command: "{{inputs.‸}}" }`, ['wait', 'target']],
    [`${HEAD}onWait:\n  - { id: z, type: shell, command: "{{inputs.wait.‸}}" }`, ['message', 'kind', 'step', 'link']],
    [`${HEAD}finally:\n  - { id: z, type: shell, command: "{{steps.‸}}" }`, ['build', 'ask']],
    [
      'trigger: { webhook: true }\nsteps:\n  - { type: shell, command: "{{inputs.a}} {{inputs.b‸}}" }',
      ['payload', 'a'],
    ],
    ['steps:\n  - &a { id: a, type: wait }\n  - <<: *a\n    id: b\n    ‸', WAIT_KEYS],
    [step('type: shell\n    command: echo {{run.id}} ‸'), []],
    [step('type: shell\n    command: |\n      ‸'), []],
    [step('type: shell\n    description: a {{‸'), []],
    [step('type: shell # ‸'), []],
    [step('# ‸'), []],
    [json('{ "id": "b", "type": "shell", "after": ["‸"] }'), ['build']],
    [json('{ "id": "b", "type": "shell", "after": [‸] }'), ['build']],
    [json('{ "id": "b", "type": "shell", "command": "{{steps.‸'), ['build']],
    [json('‸'), SNIPPETS],
  ])('%#: offers what fits the place', (marked, expected) => {
    expect(labels(marked)).toEqual(expected);
  });

  test('an empty file is offered its id and steps first', () =>
    expect(labels('‸').slice(0, 2)).toEqual(['id', 'steps']));

  test('what a schema offers is not offered twice', () => {
    for (const marked of [json('{ "type": "‸" }'), json('{ "type": "wait", "‸" }'), step('type: wait\n    ‸')])
      expect(labels(marked, { schemaServed: true })).toEqual([]);
  });

  test.each([
    [step('ty‸'), 'type', '    type: \n'],
    [step('ty‸: wait'), 'type', '    type: wait\n'],
    [step('type: shell\n    command: a {{st‸}}'), 'steps', 'a {{steps.}}'],
    [step('type: shell\n    command: a {{steps.b‸}}'), 'build', 'a {{steps.build}}'],
    [step("type: shell\n    command: '{{inputs.‸}}'").replace('target', 'a b'), 'a b', "'{{inputs[''a b'']}}'"],
    [json('{ "type": "wait", "after": [b‸] }'), 'build', '["build"]'],
  ])('%#: an item takes the place of what is typed', (marked, label, expected) => {
    expect(accept(marked, label)).toContain(expected);
  });

  test.each(SNIPPETS)('a filled-in %s is valid', async (label) => {
    const inner = '{ "id": "in", "type": "wait", "durationMs": 1 }';
    for (const marked of [`${HEAD}  - ‸\n`, `${HEAD}  ‸\n`, json('‸')]) {
      const text = accept(marked, label)
        .replace(/\$\{\d[:|]([^,}]*)[^}]*\}/g, '$1')
        .replace('$0', inner)
        .replace(/\$\d/g, 'x');
      expect(await problems(text, at(marked)[1])).toEqual([]);
    }
  });

  test("an iterator's results lead to the outputs of its steps", () => {
    const steps = [{ id: 'each', type: 'iterator', runSteps: [{ id: 'get', type: 'file' }] }, { id: 'b' }];
    const after = (typed) => templateCompletions({ steps }, ['steps', 1], typed)?.items.map(({ label }) => label);
    expect(after('{{steps.each.results[0].')).toEqual(['get']);
    expect(after('{{steps.each.results[inputs.n].get.')).toEqual(['content', 'success', 'skipped', 'failed', 'error']);
    expect(after("{{inputs.a == 'ste")).toEqual([]);
    expect(after('steps.')).toBeUndefined();
  });
});

test.each([
  [step('type: shell\n    fail‸OnError: true'), 'failOnError', 'The default is `true`.'],
  [step('type: ht‸tp'), 'http', '`status`'],
  [step('type: wait\n    after: bu‸ild'), 'steps.build', 'Shell: make'],
  [step('type: shell\n    command: a {{inputs.tar‸get}}'), 'inputs.target', 'Where to.'],
  [step('type: shell\n    command: a {{steps.build.exit‸Code}}'), 'steps.build.exitCode', 'Its exit code.'],
  [step('type: workflow\n    workflow: dep‸loy'), 'deploy', 'Ships it.'],
])('hover %#', (marked, title, says) => {
  const hover = assistant.hover(...at(marked), { choices });
  expect(hover.title).toBe(title);
  expect([hover.text, ...hover.notes].join()).toContain(says);
});

const LINKED = `inputs: { who: string }
secrets: [who]
steps:
  - { id: build, type: shell, command: "echo build {{inputs.who}}" } # build
  - id: each
    type: iterator
    after: [build]
    items: "{{ steps['build'].stdout }}"
    runSteps:
      - { id: js, type: eval, script: return steps.build.stdout + inputs.who }
layout: { build: [0, 0] }
`;

describe('navigation', () => {
  const marking = (spans) =>
    applyEdits(
      LINKED,
      spans.map((span) => ({ ...span, text: 'X' })),
    );

  test('a step is found from each place that names it, and renamed from there', () => {
    const { declaration, uses } = assistant.namedAt(LINKED, 'yaml', LINKED.indexOf('build'));
    const expected = LINKED.replace(/(?<!echo |# )build/g, 'X');
    expect(marking([declaration, ...uses])).toBe(expected);
    for (const { start } of uses) {
      expect(assistant.namedAt(LINKED, 'yaml', start).declaration).toEqual(declaration);
      expect(applyEdits(LINKED, assistant.rename(LINKED, 'yaml', start, 'X'))).toBe(expected);
    }
    expect(() => assistant.rename(LINKED, 'yaml', declaration.start, 'each')).toThrow('already a step');
    expect(() => assistant.renameSpan(LINKED, 'yaml', 0)).toThrow('Only a step');
  });

  test('an input is found in secrets, templates and scripts', () => {
    const { declaration, uses } = assistant.namedAt(LINKED, 'yaml', LINKED.lastIndexOf('who'));
    expect(marking([declaration, ...uses])).toBe(LINKED.replaceAll('who', 'X'));
  });

  test('a step is found in the session that continues it', () => {
    const text = 'steps:\n  - { id: plan, type: agent }\n  - { id: work, type: agent, session: plan }\n';
    expect(assistant.namedAt(text, 'yaml', text.indexOf('plan')).uses).toMatchObject([
      { start: text.lastIndexOf('plan') },
    ]);
  });

  test('an inner step hides an outer one of its name', () => {
    const [text, ...rest] = at(LINKED.replace('id: js', 'id: build').replace('steps.build', 'steps.‸build'));
    expect(assistant.namedAt(text, ...rest).declaration.start).toBe(text.lastIndexOf('id: build') + 4);
  });

  test('the outline nests steps, even of a broken text', () => {
    const names = (entries) =>
      entries.map(({ name, children }) => (children[0] ? `${name}(${names(children)})` : name));
    expect(names(assistant.outline(`${LINKED}name: "`, 'yaml')).join()).toBe(
      'inputs(who),secrets,steps(build,each(js)),layout,name',
    );
  });
});

test.each([
  [step('type: sh‸el\n    command: a'), 'Change to "shell"', 'type: shell\n    command: a'],
  [step('type: shell\n    com‸and: a'), 'Change to "command"', 'command: a'],
  [step('type: shell\n    command: a {{inputs.‸region}}'), 'Declare the input "region"', '  region: string\n'],
  [step('type: shell\n    command: ‸{{inputs.target}}'), 'Put the value in quotes', "command: '{{inputs.target}}'\n"],
  [
    step('type: shell\n    command: {{inputs.target}} ‸-v # why'),
    'Put the value in quotes',
    "'{{inputs.target}} -v' # why",
  ],
  [`${HEAD}  - { id: a, type: shell, command: ‸{{run.id}} }`, 'Put the value in quotes', "'{{run.id}}' }"],
  [
    step('type: suspend\n    condition: ‸"{{inputs.target}} == prod and steps.build.exitCode == 0"'),
    'Put the whole condition in {{ }}',
    "{{inputs.target == 'prod' && steps.build.exitCode == 0}}",
  ],
  [
    step('type: eval\n    script: return steps.‸build_it').replace('id: build', 'id: build-it'),
    'Change to "build-it"',
    "steps['build-it']",
  ],
  [json('{ "id": "b", "type": "suspend", "after": ["bi‸ld"] }'), 'Change to "build"', '["build"]'],
])('quick fix %# leaves no problem', async (marked, title, expected) => {
  const [text, format, offset] = at(marked);
  const fixes = await assistant.quickFixes(text, format, { start: offset, end: offset });
  expect(fixes.map((fix) => fix.title)).toEqual([title]);
  const fixed = applyEdits(text, fixes[0].edits);
  expect(fixed).toContain(expected);
  expect(await problems(fixed, format)).toEqual([]);
});

test('no caret in a mangled file throws, or gets an answer outside the text', async () => {
  const sources = [
    [LINKED, 'yaml'],
    [JSON.stringify(parseDocument(LINKED, 'yaml').value), 'json'],
  ] as const;
  const junk = fc.constantFrom(
    ...'{}[]"\':,#|.\n\t\\',
    '',
    '{{',
    '- ',
    '\r\n',
    '&a ',
    '*a ',
    '? ',
    '!!set ',
    '__proto__',
  );
  const cuts = fc.array(fc.tuple(fc.nat(400), fc.nat(12), junk), { maxLength: 6 });
  const property = fc.asyncProperty(fc.constantFrom(...sources), cuts, async ([source, format], changes) => {
    const text = changes.reduce(
      (now, [from, length, put]) => now.slice(0, from) + put + now.slice(from + length),
      source,
    );
    const spans = [...assistant.outline(text, format)] as { start: number; end: number }[];
    spans.push(
      ...(await assistant.quickFixes(text, format, { start: 0, end: text.length })).flatMap((fix) => fix.edits),
    );
    for (let offset = 0; offset <= text.length; offset++) {
      spans.push(assistant.hover(text, format, offset), assistant.namedAt(text, format, offset));
      try {
        spans.push(assistant.renameSpan(text, format, offset));
      } catch (error) {
        if (!(error instanceof BatonError)) throw error;
      }
    }
    for (let offset = 0; offset <= text.length; offset++) spans.push(...assistant.complete(text, format, offset));
    expect(
      spans.filter((span) => span && !(span.start >= 0 && span.start <= span.end && span.end <= text.length)),
    ).toEqual([]);
  });
  await fc.assert(property, { numRuns: 25 });
});

test('a function is completed with its bracket, and explained', () => {
  expect(accept(step('type: shell\n    command: echo {{jo‸}}'), 'join')).toContain('{{join(}}');
  const { title } = assistant.hover(...at(step('type: shell\n    command: echo {{con‸tains(inputs.target, 1)}}')));
  expect(title).toBe('contains(whole, part)');
});
