import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { call, never } from '../support/model.ts';
import { offlineOpenCode } from '../support/opencode.ts';
import { agentWorkspace } from './agent-workspace.ts';
import { isRunning, sleepingProcesses, sleepInShell } from './processes.ts';

vi.setConfig({ testTimeout: 120_000 });

const opencode = await offlineOpenCode({ permission: { read: { '*private.txt': 'deny' } } });
const { model } = opencode;
afterAll(() => opencode.close());
const { ask, start, root } = agentWorkspace(
  { ...opencode.env, WORKFLOW_ENCRYPTION_KEY: 'k'.repeat(32), USERS_OWN: 'kept' },
  {
    'a.txt': 'alpha\n',
    'private.txt': 'not for agents\n',
    '.env': 'TOKEN=not for agents\n',
    '.opencode/agents/reviewer.md': '---\nmodel: mock/m2\npermission:\n  bash: ask\n---\nYou review code.\n',
  },
  afterAll,
);
const bash = (command: string) => ({ tool: 'bash', args: { command, description: 'Run' } });
const resultsOf = (prompt: string) => model.requests(prompt).at(-1)!.results.join('\n');

describe('an answer', () => {
  test('gives its text, its JSON, and what all its turns used', async () => {
    const answer = 'Found:\n```json\n{"word": "alpha"}\n```';
    model.on(
      'outputs',
      { text: 'Looking.', ...call('read', { filePath: 'a.txt' }) },
      { reasoning: 'Hm.', text: answer },
    );
    const { output, log } = await ask({ prompt: 'outputs' });
    expect(output).toEqual({
      response: answer,
      data: { word: 'alpha' },
      tokens: 220,
      cost: 0.0009,
      sessionId: expect.stringMatching(/^ses_/),
    });
    expect(resultsOf('outputs')).toContain('alpha');
    expect(log).toContain(`Looking.\n→ read a.txt\n${answer}`);
  });

  test('is in the log before it is over', async () => {
    let release!: (value?: unknown) => void;
    model.on('stream', { text: 'First half, ', until: new Promise((resolve) => (release = resolve)), rest: 'second.' });
    const step = await start({ prompt: 'stream' });
    await expect.poll(step.log).toContain('First half,');
    release();
    expect((await step.done()).output).toMatchObject({ response: 'First half, second.', data: null });
  });

  test('goes to its own step when several run at once', async () => {
    const names = ['ant', 'bee', 'cow', 'doe'];
    for (const name of names) model.on(`name ${name}`, `I am ${name}.`);
    const steps = await Promise.all(names.map((name) => ask({ prompt: `name ${name}` })));
    expect(steps.map(({ output, log }) => [output?.response, log.trim()])).toEqual(
      names.map((name) => [`I am ${name}.`, `I am ${name}.`]),
    );
  });
});

describe('a step that names no agent', () => {
  test('takes a system prompt and a model', async () => {
    await ask({ prompt: 'options', system: 'Speak as a pirate.', model: 'mock/m2' });
    expect(model.requests('options')).toMatchObject([
      { model: 'm2', system: expect.stringContaining('Speak as a pirate.') },
    ]);
  });

  test('cannot write, nor read what the user has closed to agents', async () => {
    const reads = ['private.txt', '.env'].map((filePath) => call('read', { filePath }));
    const write = call('write', { filePath: 'written.txt', content: 'x' });
    model.on('try all', write, { calls: [bash('touch written.txt')] }, ...reads, 'I could not.');
    expect((await ask({ prompt: 'try all' })).output?.response).toBe('I could not.');
    expect(model.requests('try all')[0]!.tools.sort()).toEqual(['glob', 'grep', 'read']);
    expect(existsSync(path.join(root, 'written.txt'))).toBe(false);
    expect(resultsOf('try all')).not.toContain('not for agents');
  });
});

describe('a named agent', () => {
  test('has its own prompt and model', async () => {
    await ask({ prompt: 'as reviewer', agent: 'reviewer' });
    expect(model.requests('as reviewer')).toMatchObject([
      { model: 'm2', system: expect.stringContaining('You review code.') },
    ]);
  });

  test("may write, and its shell has the user's environment but neither of Baton's secrets", async () => {
    model.on('environment', { calls: [bash('env > env.txt')] }, 'Done.');
    await ask({ prompt: 'environment', agent: 'build' });
    const names = readFileSync(path.join(root, 'env.txt'), 'utf8').match(/^\w+(?==)/gm);
    expect(names).toContain('USERS_OWN');
    for (const name of ['OPENCODE_SERVER_PASSWORD', 'WORKFLOW_ENCRYPTION_KEY', 'ELECTRON_RUN_AS_NODE'])
      expect(names).not.toContain(name);
  });

  test('is refused what it must ask for, and goes on', async () => {
    model.on('permission', { calls: [bash('touch asked.txt'), bash('touch ./asked.txt')] }, 'I went without.');
    const { output, log } = await ask({ prompt: 'permission', agent: 'reviewer' });
    expect(output?.response).toBe('I went without.');
    expect(log).toContain('Refused: the agent asked for the permission "bash" (touch asked.txt).');
    expect(existsSync(path.join(root, 'asked.txt'))).toBe(false);
  });

  test('is told that nobody answers its question', async () => {
    const options = [{ label: 'Red', description: 'Warm' }];
    model.on('wonder', call('question', { questions: [{ question: 'Which?', header: 'Colour', options }] }), 'Red.');
    const { output, log } = await ask({ prompt: 'wonder', agent: 'build' });
    expect(output?.response).toBe('Red.');
    expect(log).toContain('Not answered: the agent asked "Which?".');
    expect(resultsOf('wonder')).toContain('Nobody can be asked');
  });

  test("counts its subagent's tokens, and hears its requests", async () => {
    model.on('delegate', call('task', { description: 'Look', prompt: 'child', subagent_type: 'general' }), 'Parent.');
    model.on('child', call('read', { filePath: '.env' }), 'Child.');
    const { output, log } = await ask({ prompt: 'delegate', agent: 'build' });
    expect(output).toMatchObject({ response: 'Parent.', tokens: 440 });
    expect(log).toContain('Refused: the agent asked for the permission "read"');
  });
});

describe('a failure', () => {
  test.each([
    [{ agent: 'reveiwer' }, 'OpenCode has no agent "reveiwer". Did you mean "reviewer"?'],
    [{ model: 'mok/m2' }, 'OpenCode has no model "mok/m2". Did you mean "mock/m2"?'],
    [{ model: 'm2' }, 'OpenCode has no model "m2". Did you mean "mock/m2"?'],
  ])('names what is wrong in %j', async (fields, message) => {
    expect(await ask({ prompt: 'misnamed', ...fields })).toMatchObject({ status: 'failed', error: message });
    expect(model.requests('misnamed')).toEqual([]);
  });

  test.each([
    ['a bad key', { status: 401, text: 'Bad key' }, /provider of mock\/m1 answered 401: Bad key.*opencode auth login/],
    ['an outage', { status: 500, text: 'Down' }, /answered 500: Down/],
    ['a cut-off answer', { text: 'It was the', finish: 'length' }, /cut off/],
    ['a refusal', { finish: 'content_filter' }, /refused/],
    ['silence', { text: ' ' }, /empty answer/],
  ])('is what comes of %s', async (prompt, reply, message) => {
    model.on(prompt, reply);
    expect(await ask({ prompt })).toMatchObject({ status: 'failed', error: expect.stringMatching(message) });
  });

  test('that the provider gets over shows only in the log', async () => {
    model.on('busy', { status: 429, text: 'Slow down' }, 'At last.');
    const { output, log } = await ask({ prompt: 'busy' });
    expect(output?.response).toBe('At last.');
    expect(log).toMatch(/The provider failed: Slow down \(retry 1 in/);
  });
});

test("cancel ends the step's model call or command, and no other step's", async () => {
  model.on('endless', { text: 'Well ', until: never });
  model.on('sleepy', sleepInShell('cancel.pids'));
  const [talking, sleeping] = [await start({ prompt: 'endless' }), await start({ prompt: 'sleepy', agent: 'build' })];
  const { command } = await sleepingProcesses(root, 'cancel.pids');
  await expect.poll(talking.log).toContain('Well');

  await talking.cancel();
  await talking.done();
  await expect.poll(() => model.requests('endless')[0]!.cut).toBe(true);
  expect(isRunning(command)).toBe(true);

  await sleeping.cancel();
  await sleeping.done();
  await expect.poll(() => isRunning(command)).toBe(false);
});

test('a step that is stopped as it begins leaves no session working', async () => {
  model.on('too slow', { until: never });
  for (const timeout of [10, 20, 40, 80, 160])
    expect((await ask({ prompt: 'too slow', timeout })).status).toBe('failed');
  await ask({ prompt: 'a later step' });
  await expect.poll(() => model.requests('too slow').filter(({ cut }) => !cut)).toEqual([]);
});

test('what OpenCode writes in the project does not show in git', async () => {
  await ask({ prompt: 'hello' });
  const git = (...args: string[]) => execFileSync('git', args, { cwd: root, encoding: 'utf8' });
  git('init', '-q');
  const untracked = git('status', '--porcelain', '-uall', '.opencode').trim().split('\n');
  expect(untracked.filter((line) => !line.includes('/workflows/'))).toEqual(['?? .opencode/agents/reviewer.md']);
});
