import fc from 'fast-check';
import { expect, test } from 'vitest';
import { resolveInputs } from '../../src/language/inputs.ts';
import { loadText } from '../../src/language/load.ts';

const load = (text) => loadText(text, text.startsWith('{"') ? 'json' : 'yaml', 'test');
const shell = (fields, id = 'a') => `  - { id: ${id}, type: shell, ${fields} }\n`;
const one = (fields) => `steps:\n${shell(fields)}`;
const STEPS = one('command: ls');

async function valid(text) {
  const { workflow, problems } = await load(text);
  expect(problems).toEqual([]);
  return workflow;
}

// « and » mark the place of the file's one problem.
test.each([
  [
    `steps:\n${shell('command: ls, after: [c]', '«a»')}${shell('command: ls', 'b')}${shell('command: ls', 'c')}`,
    'a → b → c → a',
  ],
  [STEPS + shell('command: ls, after: [«aa»]', 'b'), 'no step "aa"', 'a'],
  [STEPS + shell('command: "x {{steps.«aa».stdout}}"', 'b'), 'no step "aa"', 'a'],
  [STEPS + shell('command: "x {{steps.a.«stdot»}}"', 'b'), 'no output "stdot"', 'stdout'],
  [`${STEPS}  - { id: b, type: agent, prompt: x, session: «aa» }\n`, 'no step "aa"', 'a'],
  [`${STEPS}  - { id: b, type: agent, prompt: x, session: «a» }\n`, 'not an agent step'],
  [`${STEPS}  - { id: b, type: agent, prompt: x, «schema»: { type: text } }\n`, 'not a valid JSON Schema'],
  [`${STEPS}finally:\n  - { id: b, type: agent, prompt: x, «schema»: { type: text } }\n`, 'not a valid JSON Schema'],
  [
    `inputs: { n: number }\ntriggers: [{ webhook: false }]\n«trigger»: { schedule: '@daily' }\n${STEPS}`,
    'cannot supply',
  ],
  [`inputs: { dir: string }\n${one('command: "ls {{«input».dir}}"')}`, 'Did you mean {{inputs.dir}}?', 'inputs'],
  [one('command: ls, condition: "{{«Inputs».go == inputs.b}}"'), 'would stay as it is', 'inputs'],
  [STEPS + shell('command: "x {{ «step».a.stdout }}"', 'b'), 'would stay as it is', 'steps'],
  [STEPS + shell('command: ls, condition: "{{!«a».exitCode}}"', 'b'), '{{!steps.a.exitCode}}', 'steps.a'],
  [one('command: "x {{«ENV».HOME}}"'), 'would stay as it is', 'env'],
  [one('command: ls, safe: true, args: [], «shell»: bash'), 'no shell runs'],
  [STEPS + shell('command: ls', '«a»'), 'Another step has the id'],
  [`inputs: { name: string }\n${one('command: "echo nme {{inputs.«nme»}}"')}`, 'not in "inputs"', 'name'],
  [`inputs: { input: string }\n${one('command: "echo {{inputs.«inpu»}}"')}`, 'not in "inputs"', 'input'],
  [`inputs: {}\n${one('command: "echo {{inputs.«changedFile»}}"')}`, 'not in "inputs"'],
  [one('«comand»: ls'), 'Unknown key', 'command'],
  [`«descripton»: x\r\n${STEPS}`, 'Unknown key', 'description'],
  ['{"steps": [{"id": "a", "type": "wait", "durationMs": 1, "«retyr»": {}}]}', 'Unknown key', 'retry'],
  [one('command: ls, condition: «"{{inputs.a}} == 1"»'), 'outside {{ }}'],
  [one('command: "eval «{{inputs.a}}»"'), 'eval'],
  [one('command: sh, safe: true, args: [-c, "echo «{{inputs.a}}»"]'), 'sh -c'],
  [one('command: sudo, safe: true, args: [/bin/bash, -ec, "«{{inputs.a}}»"]'), 'sh -c'],
  [`inputs: { n: { type: number, default: «many» } }\n${STEPS}`, 'must be a number'],
  [`inputs: { n: { type: number, enum: [1, «x»] } }\n${STEPS}`, 'must be a number'],
  [`inputs: { n: { enum: [a, b], default: «c» } }\n${STEPS}`, 'one of: a, b'],
  [one('command: ls, «command»: rm'), 'given twice'],
  ['{"steps": [], «"steps"»: []}', 'given twice'],
  [one('command: ! «grep -q x file»'), 'in quotes'],
  [one('command: «*.sh»'), 'in quotes'],
  ['steps: &a\n  - «*a»\n', 'inside its own anchor'],
  ['steps:\n  - &a\n    <<: «*a»\n', 'inside its own anchor'],
  [`«trigger»: { webhook: true, schedule: "* * * * *" }\n${STEPS}`, 'one of "event"'],
  [`trigger: { event: «file.save» }\ninputs: {}\n${one('command: "ls {{inputs.changedFile}}"')}`, 'needs a "pattern"'],
  [`triggers: [{ schedule: «61 * * * *» }]\n${STEPS}`, 'not a cron expression'],
  [`trigger: { schedule: "0 2 * * *", timezone: «Mars/Base» }\n${STEPS}`, 'not a time zone'],
  [`trigger: { schedule: { type: daily, at: «25:00» } }\n${STEPS}`, '00:00 to 23:59'],
  [`trigger: { schedule: { type: once, at: «2030-02-30T09:00» } }\n${STEPS}`, 'date and time'],
  [`trigger: { schedule: { type: monthly, at: "09:00", day: «32» } }\n${STEPS}`, '1 to 31'],
  [`trigger: { webhook: true, overlap: «qeue» }\n${STEPS}`, 'one of', 'queue'],
])('%j', async (marked, message, suggestion = undefined) => {
  const [start, end] = [marked.indexOf('«'), marked.indexOf('»') - 1];
  const lines = marked.slice(0, start).split('\n');
  const { problems } = await load(marked.replace(/[«»]/g, ''));
  const place = { start, end, line: lines.length, column: lines.at(-1).length + 1 };
  expect(problems).toMatchObject([{ ...place, severity: 'error', message: expect.stringContaining(message) }]);
  expect(problems[0].suggestion).toBe(suggestion);
});

test.each([
  [`\`\`\`yaml\n${STEPS}\`\`\``, 'Remove the ```'],
  [`id:\u00A0a\n${STEPS}`, 'no-break space'],
  ['steps:\n  - command: {{inputs.a}} b\n', 'in quotes'],
  [`${STEPS}---\n${STEPS}`, 'one workflow'],
])('the syntax error in %j names its cause', async (text, cause) => {
  expect((await load(text)).problems[0].message).toContain(cause);
});

test('an output that is near no real one is only a warning', async () => {
  const { problems } = await load(STEPS + shell('command: "ls {{steps.a.nope}}"', 'b'));
  expect(problems).toMatchObject([{ code: 'unknown-output', severity: 'warning' }]);
});

test('a value may be an argument of a script under safe', async () => {
  await valid(one(`command: sh, safe: true, args: [-c, "echo 'it' \\"$1\\"", sh, "{{inputs.a}}"]`));
});

test('every form of trigger is lowered, and supplies its inputs', async () => {
  const { triggers, inputs } = await valid(`inputs: {}
trigger: { event: file.change, pattern: "*.ts" }
triggers:
  - { event: File.Save, pattern: a, overlap: restart }
  - { schedule: "0 2 * * *", timezone: Asia/Tokyo }
  - { schedule: { type: once, at: 2030-01-31 09:30 } }
  - { schedule: { type: daily, at: 9:05 }, overlap: parallel }
  - { schedule: { type: weekly, at: "18:00", day: Fri } }
  - { schedule: { type: monthly, at: "00:00", day: 15 } }
  - { webhook: true }
  - { webhook: false }
${one('command: "ls {{inputs.changedFile}} {{inputs.changedFiles}} {{inputs.payload.x}}"')}`);
  expect(triggers).toEqual([
    { kind: 'file', event: 'file.change', patterns: ['*.ts'], overlap: 'queue' },
    { kind: 'file', event: 'file.save', patterns: ['a'], overlap: 'restart' },
    { kind: 'schedule', cron: '0 2 * * *', timezone: 'Asia/Tokyo', overlap: 'skip' },
    { kind: 'schedule', once: '2030-01-31T09:30', overlap: 'skip' },
    { kind: 'schedule', cron: '5 9 * * *', overlap: 'parallel' },
    { kind: 'schedule', cron: '0 18 * * 5', overlap: 'skip' },
    { kind: 'schedule', cron: '0 0 15 * *', overlap: 'skip' },
    { kind: 'webhook', overlap: 'queue' },
  ]);
  expect(Object.keys(inputs)).toEqual(['changedFile', 'changedFiles', 'payload']);
});

test('a number keeps its spelling where text is meant, also through aliases and merges', async () => {
  const workflow = await valid(`version: &v 1.10
inputs:
  a: &input { type: string, default: *v }
  b: { <<: *input }
  c: { default: 007 }
  d: { enum: [1.9, 1.10] }
  e: string
  f: { default: 2 }
${one('command: ls, env: { V: *v }')}`);
  expect(workflow.steps[0].env).toEqual({ V: '1.10' });
  const inputs = resolveInputs(workflow, { typed: { d: '1.10', e: '1.10' } });
  expect(inputs).toEqual({ a: '1.10', b: '1.10', c: '007', d: '1.10', e: '1.10', f: 2 });
});

test('all that is wrong with the inputs is said at once, with the usage line', async () => {
  const workflow = await valid(
    `inputs: { a: string, b: boolean, count: integer, to: { enum: [x, y], default: x } }\n${STEPS}`,
  );
  const lines = [
    'Cannot run "test".',
    'Missing inputs: a (string), b (boolean).',
    'The input "count" must be a whole number.',
    'The input "to" must be one of: x, y.',
    'Usage: baton run test a=<string> b=<boolean> count=<integer> [to=<x|y>]',
  ];
  expect(() => resolveInputs(workflow, { typed: { count: '1.5', to: 'z' } })).toThrow(lines.join('\n'));
});

const waits = (length) =>
  JSON.stringify({ steps: Array.from({ length }, (_, id) => ({ id, type: 'wait', durationMs: 0 })) });
const nested = (depth) =>
  depth > 1
    ? `{ id: s${depth}, type: iterator, items: [1], runSteps: [${nested(depth - 1)}] }`
    : '{ id: s, type: wait, durationMs: 0 }';
const bomb = (level) =>
  `a0: &a0 { x: 1 }\n${Array.from({ length: 40 }, (_, at) => `a${at + 1}: &a${at + 1} ${level(`*a${at}`)}\n`).join('')}${STEPS}`;

test.each([
  ['20,001 steps', waits(20_001), 'too-many-steps'],
  ['steps 33 deep', `steps: [${nested(33)}]`, 'too-deep'],
  ['an alias bomb', bomb((alias) => `[${alias}, ${alias}]`), 'too-large'],
  ['a merge bomb', bomb((alias) => `{ <<: [${alias}, ${alias}] }`), 'too-large'],
  ['open brackets in YAML', `steps: ${'['.repeat(100_000)}`, 'too-deep'],
  ['open brackets after a quote', `name: "a"\nsteps: ${'['.repeat(100_000)}`, 'too-deep'],
  ['open brackets in JSON', `{"steps": ${'['.repeat(100_000)}`, 'too-deep'],
  ['unsaved text of over 10 MB', '#'.repeat(10 * 1024 * 1024 + 1), 'too-large'],
])('%s: refused', async (_, text, code) => {
  expect((await load(text)).problems).toMatchObject([{ code }]);
});

test('a file at the limits is valid', async () => {
  expect((await valid(waits(20_000))).steps).toHaveLength(20_000);
  await valid(`steps: [${nested(32)}]`);
});

test('any value in any field gives problems inside the text, and never a crash', async () => {
  const fields = (...names) => fc.dictionary(fc.constantFrom(...names), fc.jsonValue({ maxDepth: 2 }), { maxKeys: 2 });
  const type = fc.constantFrom('shell', 'iterator', 'suspend', 'http', 'eval', 'workflow');
  const own = fields(
    'id',
    'after',
    'command',
    'args',
    'safe',
    'runStep',
    'runSteps',
    'resumeSchema',
    'retry',
    'condition',
    'script',
  );
  const top = fields('id', 'inputs', 'secrets', 'trigger', 'triggers', 'finally', 'layout');
  const holds = async (type, own, top) => {
    const text = JSON.stringify({ steps: [{ id: 'a', type, ...own }], ...top });
    for (const { start, end } of (await load(text)).problems) expect(start <= end && end <= text.length).toBe(true);
  };
  await fc.assert(fc.asyncProperty(type, own, top, holds), { numRuns: 1000 });
});

test('a file whose lines end in CR alone loads, and its problems have the right lines', async () => {
  const { workflow, problems } = await load(
    'id: a\rsteps:\r  - id: a\r    type: shell\r    command: ls\r    colour: red\r',
  );
  expect([workflow.steps[0].command, problems.map(({ line }) => line)]).toEqual(['ls', [6]]);
});

test("an input's bare name is a warning, and other tools' braces are left alone", async () => {
  const withCommand = (command) => `inputs: { dir: string }\n${one(`command: ${JSON.stringify(command)}`)}`;
  expect((await load(withCommand('ls {{dir}}'))).problems).toMatchObject([
    { severity: 'warning', suggestion: 'inputs.dir' },
  ]);
  await valid(withCommand("echo '{{input.other}} {{step.b.stdout}} {{.Config.dir}} {{a.name}} {{dev.HOME}}'"));
  await valid(withCommand("sed 's/{{dir}}/{{inputs.dir}}/' {{ '{{' }}input.dir}}"));
});
