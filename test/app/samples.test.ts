import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { assistant } from '../../src/language/assist/assistant.ts';
import { previewQuery, sampleQuery } from '../../src/language/assist/sample-scope.ts';
import { valueAt } from '../../src/model/json.ts';
import { workspace } from '../support/workspace.ts';

const [TOKEN, KEY] = ['tok-3141592653', 'key-2718281828'];
const USERS = [
  { name: 'Ada & Bo', tags: ['x', 'y'] },
  { name: 'Cy', tags: [] },
];
const DEFINITION = {
  id: 'test',
  inputs: { who: { type: 'string', default: 'nobody' }, token: { type: 'string', default: 'default-secret' } },
  secrets: ['token'],
  steps: [
    { id: 'echo', type: 'shell', command: 'echo {{inputs.who}} {{inputs.token}} {{env.KEY}}' },
    { id: 'get', type: 'eval', script: `return { users: ${JSON.stringify(USERS)}, 'a b': 1, big: 'x'.repeat(2e6) }` },
    { id: 'off', type: 'shell', condition: 'false', command: 'true' },
    {
      id: 'each',
      type: 'iterator',
      items: '{{steps.get.result.users}}',
      runSteps: [
        { id: 'greet', type: 'shell', command: 'echo hi {{inputs.item.name}}' },
        { id: 'inner', type: 'shell', command: 'true' },
      ],
    },
    { id: 'last', type: 'shell', command: 'exit 3' },
  ],
  finally: [{ id: 'end', type: 'shell', command: 'true' }],
};
const [LAST, INNER] = [
  ['steps', 4],
  ['steps', 3, 'runSteps', 1],
];

/** What a field comes to, with each value in ⟨ ⟩. */
async function previewIn(ws, fields, { at = LAST, source = {}, workflow = DEFINITION } = {}) {
  const [name, value] = Object.entries(fields).at(-1);
  const query = previewQuery(workflow, at, { ...valueAt(workflow, at), ...fields }, [name], value);
  const { parts, ...rest } = await (await ws.app()).preview({ workflowId: 'test', ...source }, query);
  return { ...rest, text: parts.map(({ kind, text }) => (kind === 'value' ? `⟨${text}⟩` : text)).join('') };
}

/** What the text editor offers after `typed`, in a step that is added last. */
async function offeredIn(ws, typed) {
  const head = `${stringify({ ...DEFINITION, finally: undefined })}  - id: new\n    type: shell\n    command: echo ${typed}`;
  const at = [`${head}\n`, 'yaml', head.length] as const;
  const samples = await (await ws.app()).samples({ workflowId: 'test' }, assistant.samplesWanted(...at));
  return Object.fromEntries(assistant.complete(...at, { samples }).map(({ insert, sample }) => [insert, sample?.text]));
}

describe('after a run', () => {
  const ws = workspace({}, { KEY }, afterAll);
  let runId;
  beforeAll(async () => void ({ runId } = await ws.run(DEFINITION, { who: 'Ada', token: TOKEN })));

  test.each([
    [{ command: 'say {{steps.echo.stdout}}!' }, 'say ⟨Ada *** ***⟩!'],
    [{ command: '{{inputs.token}} {{env.KEY}} {{inputs.token == "a"}}' }, '⟨***⟩ ⟨***⟩ ⟨***⟩'],
    [{ command: '{{env.PATH != ""}}' }, '⟨true⟩'],
    [{ command: 'ls {{steps.get.result.users[0].tags}}' }, 'ls ⟨x y⟩'],
    [{ stdin: '[{{steps.off.stdout}}] {{inputs.none ?? 7}}' }, '[⟨⟩] ⟨7⟩'],
    [
      { type: 'http', url: 'https://a.test/?q={{steps.get.result.users[0].name}}' },
      '⟨https://a.test/?q=Ada%20%26%20Bo⟩',
    ],
    [{ type: 'http', body: '{"who": {{inputs.who}} }' }, '⟨{"who": "Ada" }⟩'],
    [{ type: 'http', body: { n: '{{steps["echo"].exitCode}}' } }, '⟨{"n":0}⟩'],
  ])('%j comes to %s', async (fields, text) => {
    expect(await previewIn(ws, fields)).toMatchObject({ text, lacking: [] });
  });

  test('a condition is judged, unless it reads a secret', async () => {
    const holds = async (condition) => (await previewIn(ws, { condition })).holds;
    expect(await holds("{{inputs.who == 'Ada'}}")).toBe(true);
    expect(await holds('{{steps.echo.exitCode}}')).toBe(false);
    expect(await holds("{{env.KEY == 'a'}}")).toBeUndefined();
  });

  test("what would fail the step is said in the engine's words", async () => {
    expect(await previewIn(ws, { command: '{{inputs.who}} {{steps.get.result.usres}}' })).toMatchObject({
      text: '⟨Ada⟩ {{steps.get.result.usres}}',
      error: expect.stringMatching(/has no value.*"users"/),
    });
    expect((await previewIn(ws, { command: '{{steps.off.stdout}}' })).error).toContain('skipped');
    expect((await previewIn(ws, { type: 'iterator', items: '{{inputs.who}}' })).error).toContain('must be a list');
  });

  test('a large value and a long text are cut short', async () => {
    const { text } = await previewIn(ws, { stdin: `${'word '.repeat(9999)}{{steps.get.result.big}}` });
    expect(text).toMatch(/^… (word )+⟨x{400}… \(1,999,600 more\)⟩$/);
  });

  test('a step in an iterator sees the first item, or the one that is shown', async () => {
    const fields = { command: '{{inputs.index}} {{inputs.item.name}} {{steps.greet.stdout}}' };
    expect((await previewIn(ws, fields, { at: INNER })).text).toBe('⟨0⟩ ⟨Ada & Bo⟩ ⟨hi Ada & Bo⟩');
    const source = { runId, key: 'main/each[1]/inner' };
    expect((await previewIn(ws, fields, { at: INNER, source })).text).toBe('⟨1⟩ ⟨Cy⟩ ⟨hi Cy⟩');
  });

  test('a final step sees the failure', async () => {
    expect((await previewIn(ws, { command: '{{inputs.error.stepId}}' }, { at: ['finally', 0] })).text).toBe('⟨last⟩');
  });

  test('an input that has been made a secret since is masked wherever it went', async () => {
    const workflow = { ...DEFINITION, secrets: ['who'] };
    expect((await previewIn(ws, { command: '{{steps.echo.stdout}}' }, { workflow })).text).toBe('⟨*** *** ***⟩');
  });

  test('completion goes into the real outputs, with samples', async () => {
    expect(await offeredIn(ws, '{{inputs.')).toEqual({ who: '"Ada"', token: '***' });
    expect(await offeredIn(ws, '{{steps.echo.')).toMatchObject({ stdout: '"Ada *** ***"', exitCode: '0' });
    expect(await offeredIn(ws, '{{steps.get.result.')).toEqual({
      '.users': '[2 items]',
      "['a b']": '1',
      '.big': `"${'x'.repeat(80)}…"`,
    });
    expect(await offeredIn(ws, '{{steps.get.result.users.')).toEqual({
      '[0]': '{name, tags}',
      '[1]': '{name, tags}',
      '.length': '2',
    });
    expect(await offeredIn(ws, '{{steps.get.result.users[1].na')).toEqual({ name: '"Cy"', tags: '[0 items]' });
  });

  test('a pin wins over the run, with its secrets masked, but not where the run is shown as it ran', async () => {
    const app = await ws.app();
    await app.pin('test', 'echo', { stdout: `pinned ${KEY}` });
    const fields = { command: '{{steps.echo.stdout}} {{steps.echo.exitCode}}' };
    expect(await previewIn(ws, fields)).toMatchObject({ text: '⟨pinned ***⟩ ⟨0⟩', origins: ['pin'] });
    expect(await previewIn(ws, fields, { source: { runId, asItRan: true } })).toMatchObject({
      text: '⟨Ada *** ***⟩ ⟨0⟩',
      origins: ['run'],
    });
    await app.pin('test', 'echo');
  });
});

test('before any run there are the defaults, and what lacks a value is named', async () => {
  const ws = workspace();
  expect(await previewIn(ws, { command: '{{inputs.who}} {{inputs.token}} {{steps.echo.stdout ?? 1}}' })).toEqual({
    text: '⟨nobody⟩ ⟨***⟩ {{steps.echo.stdout ?? 1}}',
    origins: ['default'],
    lacking: ['steps.echo'],
  });
  expect(await offeredIn(ws, '{{inputs.')).toEqual({ who: '"nobody"', token: '***' });
});

test('a step that the latest run did not reach has its values from an earlier one', async () => {
  const ws = workspace();
  const workflow = {
    steps: [
      { id: 'gate', type: 'shell', command: 'exit {{inputs.code}}' },
      { id: 'say', type: 'shell', command: 'echo early' },
      { id: 'last', type: 'shell', command: 'true' },
    ],
  };
  for (const code of [0, 1]) await ws.run(workflow, { code });
  const fields = { command: '{{inputs.code}} {{steps.say.stdout}}' };
  expect((await previewIn(ws, fields, { workflow, at: ['steps', 2] })).text).toBe('⟨1⟩ ⟨early⟩');
});

test('an output that is marked secret after the run is masked in every sample', async () => {
  const ws = workspace();
  const get = { id: 'get', type: 'shell', command: `echo '{"ticket": "made-up-ticket", "user": "ada"}'` };
  const rest = [
    { id: 'tell', type: 'shell', command: 'echo got {{steps.get.stdout}}' },
    { id: 'last', type: 'shell', command: 'true' },
  ];
  await ws.run({ id: 'test', steps: [get, ...rest] });
  const workflow = { id: 'test', steps: [{ ...get, secretOutputs: ['stdout.ticket'] }, ...rest] };
  const at = ['steps', 2];
  for (const id of ['get', 'tell']) {
    const { text } = await previewIn(ws, { command: `{{steps.${id}.stdout}}` }, { at, workflow });
    expect(text).toContain('{"ticket": "***", "user": "ada"}');
    const samples = await (await ws.app()).samples({ workflowId: 'test' }, sampleQuery(workflow, at, ['steps', id]));
    expect(samples.find(({ name }) => name === 'stdout').text).toMatch(/\*\*\*.*ada/);
  }
});
