import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { workflowTool } from '../../src/agent-tools/tools/workflow.ts';
import { assistant } from '../../src/language/assist/assistant.ts';
import { baton } from '../support/cli.ts';
import { workspace } from '../support/workspace.ts';

const BASE = 'check: npm test\nmaxRounds: 2\nphases:\n  - { id: look, agent: explore }\n  - { id: mend }\n';
const QA =
  'id: qa\nextends: base\nmaxCost: "3"\nphases:\n  - { id: look, agent: null }\n  - { id: probe, after: look }\n';
const withFiles = (files) =>
  workspace(Object.fromEntries(Object.entries(files).map(([name, text]) => [`.opencode/workflows/${name}`, text])));

test('a file with phases is the workflow loop-<id>, with all that it inherits', async () => {
  const app = await withFiles({ 'base-loop.yaml': BASE, 'x.yaml': `\uFEFF${QA.replaceAll('\n', '\r\n')}` }).app();
  const [base, qa] = await app.workflows();
  expect([base.id, qa.id, qa.problems]).toEqual(['loop-base', 'loop-qa', []]);
  expect(qa.loop.phases.map(({ id }) => id)).toEqual(['look', 'probe', 'mend', 'verify-goal']);
  expect(qa.loop.phases[0].agent).toBe('loop-orchestrator');
  const { inputs } = await app.definition('loop-qa');
  expect(Object.values(inputs).map((input) => input.default)).toEqual([undefined, 'npm test', 2, 3]);
  await expect(app.start({ workflow: 'loop-qa', source: 'test' })).rejects.toThrow('Missing input: goal');
});

test("built-in loops stay out of the list, and a user's file replaces and may extend one", async () => {
  const space = workspace();
  const app = await space.app();
  expect(await app.workflows()).toEqual([]);
  const builtIn = await app.loops();
  expect(builtIn.map(({ id }) => id.slice(5)).join()).toBe('build,feature,refactor,performance,bug,security');
  expect(builtIn.flatMap(({ problems }) => problems)).toEqual([]);
  space.define('mine', 'id: bug\nextends: bug\nphases: [{ id: tell, after: patch }]');
  const { loop } = await app.definition('loop-bug');
  expect(loop.phases.map(({ id }) => id).join()).toContain('hypothesize,patch,tell,regression-test');
  expect((await app.loops()).filter(({ loop }) => loop.builtin)).toHaveLength(5);
  space.define('mine', 'id: bug\nphases: [');
  await expect(app.definition('loop-bug')).rejects.toThrow('mine.yaml');
  await expect(app.definition('loop-biuld')).rejects.toThrow('"loop-build"');
});

test.each([
  ['extends: Base\nphases: []', 'Base', /no loop "Base".*"base"/],
  ['phases: [{ id: a, loop: nope }]', 'nope', /no loop "nope"/],
  ['phases: [{ id: a, loop: it }]', 'it', /it → it/],
  ['extends: other\nphases: []', 'other', /it → other → it/],
  ['phases: [{ id: a }, { id: A }]', 'A', /Another phase/],
  ['extends: base\nphases: [{ id: a, after: mned }]', 'mned', /no phase "mned".*"mend"/],
  ['extends: base\nphases: [{ id: Mend }]', 'Mend', /letter case/],
  ['phases: [{ id: a, contract: { type: thing } }]', 'contract', /not a valid JSON Schema/],
  ['phases: [{ id: a, validation: "test {{inputs.goal}}" }]', '{{inputs.goal}}', /run as it is written/],
  ['check: "test {{inputs.goal}}"\nphases: [{ id: a }]', '{{inputs.goal}}', /run as it is written/],
  ['phases: [{ id: a, prompt: "{{inputs.gaol}}" }]', 'gaol', /not in "inputs"/],
  ['phases: [{ id: a, loop: base, agent: explore }]', 'agent', /runs a loop/],
  ['phases: [{ id: a }, { id: verify-goal, validation: x }]', 'validation', /The verifier/],
  ['phases: []', 'phases', /needs a phase/],
  ['maxrounds: 2\nphases: [{ id: a }]', 'maxrounds', /"maxRounds"/],
  ['maxRounds: 0\nphases: [{ id: a }]', '0', /1 or more/],
  ['steps: [{ id: s, type: loop, goal: g, loop: bsae }]', 'bsae', /no loop "bsae"/],
])('%j is refused at %s', async (text, place, message) => {
  const space = withFiles({ 'base.yaml': BASE, 'other.yaml': 'extends: it\nphases: []', 'it.yaml': text });
  const { id, problems } = await (await space.app()).check(space.path('.opencode/workflows/it.yaml'));
  expect(problems.map(({ start, end, message }) => [text.slice(start, end), message])).toEqual([
    [place, expect.stringMatching(message)],
  ]);
  await expect((await space.app()).definition(id)).rejects.toThrow(message);
});

test('the published schema takes a loop, and refuses a bad one', () => {
  const valid = new Ajv({ strict: false }).compile(JSON.parse(readFileSync('schemas/workflow.schema.json', 'utf8')));
  expect([BASE, QA.replace('"3"', '3'), 'phases: [{ name: a }]'].map((text) => valid(parse(text)))).toEqual([
    true,
    true,
    false,
  ]);
});

test("completion offers a loop's keys, and a phase's", () => {
  const labels = (text) => assistant.complete(text, 'yaml', text.length, {}).map(({ label }) => label);
  expect(labels('phases:\n  - id: a\n')).toEqual(expect.arrayContaining(['extends', 'maxRounds']));
  expect(labels('phases:\n  - id: a\n')).not.toContain('steps');
  expect(labels('phases:\n  - id: a\n    ')).toEqual(expect.arrayContaining(['contract', 'validation']));
});

test('the command line shows and validates a built-in loop, and knows it without its prefix', async () => {
  const space = workspace();
  const [shown, valid, bare] = await Promise.all(
    ['show loop-bug', 'validate loop-bug', 'run bug'].map((line) => baton(space, line.split(' '))),
  );
  expect(shown.stdout).toMatch(/Phases\n +reproduce[^]*verify-goal/);
  expect(valid.code).toBe(0);
  expect(bare.stderr).toContain('Did you mean "loop-bug"?');
});

test("an agent needs a person's consent to give a loop a check or bounds", async () => {
  const app = await withFiles({ 'base.yaml': BASE }).app();
  const asked = [];
  const confirm = async (message) => (asked.push(message), 'no');
  const run = (params) =>
    workflowTool.run(
      { mode: 'run', workflowId: 'loop-base', params },
      { app, confirm, signal: new AbortController().signal },
    );
  for (const params of [{ check: 'touch x' }, { check: '' }, { maxRounds: 99 }, { maxCost: 99 }])
    await expect(run({ goal: 'g', ...params })).rejects.toThrow('A person must agree');
  await expect(run({ check: 'npm test' })).rejects.toThrow('Missing input: goal');
  expect(asked.map((message) => message.split('\n')[1])).toEqual([
    'check: "touch x"',
    'check: ""',
    'maxRounds: 99',
    'maxCost: 99',
  ]);
  expect(await app.runs()).toEqual([]);
});
