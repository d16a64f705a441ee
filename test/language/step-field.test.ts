import { expect, test } from 'vitest';
import { assistant } from '../../src/language/assist/assistant.ts';
import { highlightsIn } from '../../src/language/assist/highlights.ts';
import { templateCompletions } from '../../src/language/assist/template-completions.ts';
import { applyEdits } from '../../src/language/edit/text/source.ts';

const TEXT = `steps:
  - id: each
    type: iterator
    items: [1]
    runStep:
      type: shell
      command: echo a # kept
  - id: ask
    type: agent
    prompt: Hello
`;
const [COMMAND, PROMPT] = [
  { ids: ['each', 'step'], place: ['command'] },
  { ids: ['ask'], place: ['prompt'] },
];
const write = (text, address, value) => applyEdits(text, assistant.writeField(text, 'yaml', address, value).edits);

test('what is written to a field changes only that field, and reads back the same', () => {
  expect(write(TEXT, COMMAND, 'echo b')).toBe(TEXT.replace('echo a', 'echo b'));
  for (const value of ['two\n  lines\n', '{{inputs.a}}: "b"', '1.10', ''])
    expect(assistant.readField(write(TEXT, PROMPT, value), 'yaml', PROMPT).text).toBe(value);
});

test('what was half typed leaves no trace', () => {
  const halfway = write(TEXT, COMMAND, 'echo a: ');
  const { edits } = assistant.writeField(halfway, 'yaml', COMMAND, 'echo a:b', TEXT);
  expect(applyEdits(halfway, edits)).toBe(TEXT.replace('echo a', 'echo a:b'));
});

test('a field is found again after steps are added above it, and after its step is renamed', () => {
  const field = assistant.readField(TEXT, 'yaml', PROMPT);
  const longer = TEXT.replace('steps:\n', 'steps:\n  - { id: new, type: agent, prompt: Hello }\n');
  expect(write(longer, field, 'Bye')).toBe(longer.replace('prompt: Hello\n', 'prompt: Bye\n'));
  expect(assistant.readField(TEXT.replace('id: ask', 'id: tell'), 'yaml', field).ids).toEqual(['tell']);
});

test('a field stays with its step when two steps swap their ids', () => {
  const text = (one, other) =>
    `steps:\n  - { id: ${one}, type: shell, command: x }\n  - { id: ${other}, type: shell, command: y }\n`;
  const field = assistant.readField(text('a', 'b'), 'yaml', { ids: ['a'], place: ['command'] });
  expect(assistant.readField(text('b', 'a'), 'yaml', field)).toMatchObject({ ids: ['b'], text: 'x' });
});

test.each([
  ['another step has taken its place', TEXT.replace('id: ask', 'id: other').replace('Hello', 'Hi'), /no longer has/],
  ['its step has another type', TEXT.replace('type: agent', 'type: wait'), /no longer has the prompt of "ask"/],
  ['the text is broken', `${TEXT}  - [`, /has a mistake/],
])('nothing is written to a field where %s', (_, text, message) => {
  expect(() => write(text, assistant.readField(TEXT, 'yaml', PROMPT), 'Bye')).toThrow(message);
});

test('completion in a field knows what its step can see', () => {
  const { items } = assistant.completeField(TEXT, 'yaml', COMMAND, 'echo {{inputs.');
  expect(items.map(({ label }) => label)).toEqual(['item', 'index']);
});

test("completion goes into an agent's schema and a phase's contract", () => {
  const bug = { type: 'object', properties: { line: { type: 'integer', description: 'Where.' } } };
  const schema = { type: 'object', properties: { bugs: { type: 'array', items: bug } } };
  const steps = [
    { id: 'ask', type: 'agent', schema },
    { id: 'fix', type: 'loop', phases: [{ id: 'plan', contract: bug }] },
    { id: 'last' },
  ];
  const after = (typed) =>
    templateCompletions({ steps }, ['steps', 2], typed).items.map(({ insert, detail }) => `${insert} ${detail}`);
  expect(after('{{steps.ask.data.')).toEqual(['bugs array']);
  expect(after('{{steps.ask.data.bugs.')).toEqual(['[0] object']);
  expect(after('{{steps.ask.data.bugs[3].')).toEqual(['line integer · Where.']);
  expect(after('{{steps.fix.phases.plan.')).toEqual(['line integer · Where.']);
});

test('placeholders are highlighted where a field takes them, and in JavaScript what it reads', () => {
  const marked = (text, field) =>
    highlightsIn(text, field).map(({ start, end, fault }) => text.slice(start, end) + (fault ? '!' : ''));
  const command = 'a {{inputs.x + 1}} {{.Id}} {{ env.B }}';
  expect(marked(command, { template: 'command' })).toEqual(['{{inputs.x + 1}}!', '{{ env.B }}']);
  expect(marked(command, { editor: 'shell' })).toEqual([]);
  const script = "steps['a-b'].stdout.trim() + my.inputs.c + inputs?.d";
  expect(marked(script, { editor: 'javascript' })).toEqual(["steps['a-b'].stdout", 'inputs?.d']);
});
