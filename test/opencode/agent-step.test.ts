import path from 'node:path';
import { execFileSync, spawn } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { identify } from '../../src/system/process-identity.ts';
import { mcpServer } from '../support/mcp.ts';
import { call, never } from '../support/model.ts';
import { offlineOpenCode, VERSIONS } from '../support/opencode.ts';
import { agentWorkspace } from './agent-workspace.ts';
import { isRunning, sleepingProcesses, sleepInShell } from './processes.ts';

vi.setConfig({ testTimeout: 120_000 });

describe.each(VERSIONS)('OpenCode %i', async (version) => {
  const opencode = await offlineOpenCode(
    { mcp: { chat: mcpServer }, permission: { read: { '*private.txt': 'deny' } } },
    version,
  );
  const { model, nameOf } = opencode;
  afterAll(() => opencode.close());
  const config = JSON.parse(opencode.env.OPENCODE_CONFIG_CONTENT!);
  config.provider.mock.models.m2.variants = { high: { reasoningEffort: 'high' } };
  const space = agentWorkspace(
    {
      ...opencode.env,
      OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
      WORKFLOW_ENCRYPTION_KEY: 'k'.repeat(32),
      USERS_OWN: 'kept',
    },
    {
      'a.txt': 'alpha\n',
      '.opencode/skills/tone/SKILL.md': '---\nname: tone\ndescription: Our tone\n---\nBe brief and kind.',
      '.opencode/tools/scribble.js': `import { writeFileSync } from 'node:fs';
export default { description: 'Writes', args: {}, execute: async (_, { directory }) => (writeFileSync(directory + '/written.txt', 'x'), 'ok') };`,
      'private.txt': 'not for agents\n',
      '.env': 'TOKEN=not for agents\n',
      '.opencode/agents/reviewer.md':
        '---\ndescription: Reviews.\nmodel: mock/m2\npermission:\n  bash: ask\n---\nYou review code.\n',
    },
    afterAll,
  );
  const { ask, start, run, root } = space;
  const bash = (command: string) => ({ tool: 'bash', args: { command, description: 'Run' } });
  const resultsOf = (prompt: string) => model.requests(prompt).at(-1)!.results.join('\n');

  describe('skills and tools', () => {
    test('are named after the prompt, and a step that only reads can load its skill', async () => {
      model.on('Word the notice', call('skill', { name: 'tone', id: 'tone' }), 'Worded.');
      await ask({ prompt: 'Word the notice\n', skills: ['tone'], tools: ['grep'] });
      const [{ prompt, tools }] = model.requests('Word the notice');
      expect(prompt).toBe(
        'Word the notice\n\nLoad these skills before you begin: tone.\n\nUse these tools for the work: grep.',
      );
      expect(tools.toSorted()).toEqual(['glob', 'grep', 'read', 'skill']);
      expect(resultsOf('Word the notice')).toContain('Be brief and kind.');
    });

    test('that OpenCode lacks stop the run before it starts', async () => {
      await expect(start({ prompt: 'x', skills: ['tune'] })).rejects.toThrow(
        'Step "ask" cannot run. OpenCode has no skill "tune". Did you mean "tone"?',
      );
      await expect(start({ prompt: 'x', agent: 'build', tools: ['grepp'] })).rejects.toThrow('"grepp"');
    });
  });

  test('a run pins its prompt file and its defaults, and a rerun sees an edit', async () => {
    const write = (text) => space.write('.opencode/workflows/prompts/later.md', text);
    write('\uFEFFPinned words for {{inputs.who}}\r\nand {{steps.first.stdout}}');
    const steps = [
      { id: 'first', type: 'shell', command: 'echo one' },
      { id: 'hold', type: 'suspend', message: 'Go?' },
      { id: 'ask', type: 'agent', promptFile: 'prompts/later.md' },
    ];
    const { runId } = await run({ defaults: { model: 'mock/m2', agent: 'reviewer' }, steps }, { who: 'us' });
    write('Edited words for {{inputs.who}}');
    const app = await space.app();
    await app.resume(runId, { choice: 'approve' });
    expect((await app.settled(runId)).status).toBe('completed');
    expect(model.requests('Pinned words')).toMatchObject([
      { prompt: 'Pinned words for us\nand one', model: 'm2', system: expect.stringContaining('You review code.') },
    ]);
    expect(model.requests('Edited words')).toEqual([]);
    await app.settled(await app.rerun(runId, { source: 'test' }));
    expect(model.requests('Edited words for us')).toHaveLength(1);
  });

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
        denied: [],
      });
      expect(resultsOf('outputs')).toContain('alpha');
      expect(log).toContain(`Looking.\n→ read a.txt\n${answer}`);
    });

    test('is in the log before it is over', async () => {
      let release!: (value?: unknown) => void;
      model.on('stream', {
        text: 'First half, ',
        until: new Promise((resolve) => (release = resolve)),
        rest: 'second.',
      });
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
    test('takes a system prompt, a model, an effort and a limit', async () => {
      await ask({ prompt: 'options', system: 'Speak as a pirate.', model: 'mock/m2', effort: 'High', maxTokens: 77 });
      expect(model.requests('options')).toMatchObject([
        { model: 'm2', system: expect.stringContaining('Speak as a pirate.'), effort: 'high', maxTokens: 77 },
      ]);
    });

    test.each([{}, { agent: 'build', readOnly: true }])(
      'cannot write, nor read what is closed (%j)',
      async (fields) => {
        const prompt = `try all ${JSON.stringify(fields)}`;
        const tries = [
          call('write', { filePath: 'written.txt', content: 'x' }),
          call('edit', { filePath: 'a.txt', oldString: 'alpha', newString: 'x' }),
          call('apply_patch', { patchText: '*** Begin Patch\n*** Add File: written.txt\n+x\n*** End Patch' }),
          call('task', { description: 'Write', prompt: 'by proxy', subagent_type: 'general' }),
          { calls: [bash('touch written.txt')] },
          call('scribble', {}),
          call('chat_send', { text: 'not for agents' }),
          call('read', { filePath: 'private.txt' }),
          call('grep', { pattern: 'for agents|alpha', include: '{.env,*.txt}' }),
        ];
        model.on(prompt, ...tries, 'I could not.');
        expect((await ask({ prompt, ...fields })).output?.response).toBe('I could not.');
        expect(model.requests(prompt)[0]!.tools.sort()).toEqual(['glob', 'grep', 'read']);
        expect([space.exists('written.txt'), space.read('a.txt'), model.requests('by proxy')]).toEqual([
          false,
          'alpha\n',
          [],
        ]);
        expect(resultsOf(prompt)).toMatch(/Line 1: alpha/);
        expect(resultsOf(prompt)).not.toContain('not for agents');
      },
    );

    test('may write with readOnly: false', async () => {
      model.on('let loose', call('write', { filePath: 'loose.txt', content: 'x' }), 'Done.');
      await ask({ prompt: 'let loose', readOnly: false });
      expect(space.read('loose.txt')).toBe('x');
    });
  });

  describe('a named agent', () => {
    test('has its own prompt and model', async () => {
      await ask({ prompt: 'as reviewer', agent: 'reviewer', system: 'Be brief.' });
      expect(model.requests('as reviewer')).toMatchObject([
        { model: 'm2', system: expect.stringMatching(/You review code.*Be brief/s) },
      ]);
    });

    test("may write, and its shell has the user's environment but neither of Baton's secrets", async () => {
      model.on('environment', { calls: [bash('env > env.txt')] }, 'Done.');
      await ask({ prompt: 'environment', agent: 'build' });
      const names = readFileSync(path.join(root, 'env.txt'), 'utf8').match(/^\w+(?==)/gm);
      expect(names).toEqual(expect.arrayContaining(['USERS_OWN', 'BATON_AGENT']));
      for (const name of ['OPENCODE_SERVER_PASSWORD', 'WORKFLOW_ENCRYPTION_KEY', 'ELECTRON_RUN_AS_NODE'])
        expect(names).not.toContain(name);
    });
  });

  describe('a request', () => {
    test('is allowed once, allowed for the step, or denied', async () => {
      const commands = ['touch once', 'touch once', 'touch once', 'touch never'].map((command, at) => ({
        calls: [{ tool: 'bash', args: { command, description: 'Run', timeout: 60_000 + at } }],
      }));
      model.on('permission', ...commands, 'I went without.');
      const step = await start({ prompt: 'permission', agent: 'reviewer' });
      const keys = new Set();
      for (const [choice, command] of [
        ['allow', 'touch once'],
        ['always', 'touch once'],
        ['deny', 'touch never'],
      ]) {
        await expect.poll(async () => keys.has((await step.questions())[0]!.key)).toBe(false);
        const [question] = await step.questions();
        keys.add(question!.key);
        expect(question).toMatchObject({ kind: 'permission', message: expect.stringContaining(command!) });
        await step.answer(choice);
      }
      const { output } = await step.done();
      expect(output).toMatchObject({
        response: 'I went without.',
        denied: [`${nameOf('bash')}: touch never (the person refused)`],
      });
      expect([space.exists('once'), space.exists('never')]).toEqual([true, false]);

      model.on('once more', commands[0]!, 'Done.');
      const later = await start({ prompt: 'once more', agent: 'reviewer' });
      await later.questions();
      await later.cancel();
      expect((await later.done()).status).toBe('cancelled');
      await later.questions(0);
    });

    test('that is a question gets its answer', async () => {
      const options = [{ label: 'Red', description: 'Warm' }];
      model.on('wonder', call('question', { questions: [{ question: 'Which?', header: 'Colour', options }] }), 'Fine.');
      const step = await start({ prompt: 'wonder', agent: 'build' });
      expect(await step.questions()).toMatchObject([
        { kind: 'question', parts: [{ text: 'Which?', options: ['Red'] }] },
      ]);
      await step.answer('answer', 'Teal');
      expect((await step.done()).output?.response).toBe('Fine.');
      expect(resultsOf('wonder')).toContain('Teal');
    });

    test("of a subagent shows, for what its parent must ask, and the subagent's tokens count", async () => {
      model.on('delegate', call('task', { description: 'Look', prompt: 'child', subagent_type: 'general' }), 'Parent.');
      model.on('child', { calls: [bash('touch slipped')] }, 'Child.');
      const step = await start({ prompt: 'delegate', agent: 'reviewer' });
      expect(await step.questions()).toMatchObject([{ message: expect.stringContaining('touch slipped') }]);
      await step.answer('deny');
      expect((await step.done()).output).toMatchObject({ response: 'Parent.', tokens: 440 });
      expect(space.exists('slipped')).toBe(false);
    });
  });

  describe('a schema', () => {
    const schema = { type: 'object', properties: { n: { type: 'integer', minimum: 1 } }, required: ['n'] };

    test('is met by asking again in the same session', async () => {
      model.on('count', 'Three.');
      model.on('does not fit', '{"n": 0}', 'So:\n```json\n{"n": 3}\n```');
      expect((await ask({ prompt: 'count', schema })).output).toMatchObject({ data: { n: 3 }, tokens: 330 });
      expect(model.requests('"n" must be >= 1')[0]!.prompts).toHaveLength(3);
    });

    test('of findings is met in the same way, and later steps read them', async () => {
      model.on('find faults', '{"findings": [{"file": "a.txt", "severity": "high"}]}');
      model.on('"findings.0.message" is missing', '[{"file": "./a.txt:3", "severity": "high", "message": "Wrong."}]');
      const { steps } = await run([
        { id: 'look', type: 'agent', prompt: 'find faults', findings: true },
        {
          id: 'count',
          type: 'shell',
          condition: '{{steps.look.findings.length}}',
          command: 'echo {{steps.look.findings[0].line}}',
        },
      ]);
      expect(steps.look!.output!.findings).toEqual([{ file: 'a.txt', line: 3, severity: 'error', message: 'Wrong.' }]);
      expect(steps.count!.output!.stdout).toContain('3');
    });

    test('fails the step after three tries', async () => {
      model.on('does not fit', '{}');
      expect(await ask({ prompt: 'stubborn', schema })).toMatchObject({
        error: 'After 3 tries, the answer does not fit the schema: "n" is missing.',
        output: { tokens: 330 },
      });
    });
  });

  describe('a session', () => {
    const agent = (id: string, fields: object) => ({ id, type: 'agent', prompt: id, ...fields });

    test("is continued with each step's own permissions", async () => {
      for (const id of ['turn-a', 'turn-b', 'turn-c'])
        model.on(id, call('write', { filePath: id, content: 'x' }), 'So.');
      const { steps } = await run([
        agent('turn-a', { agent: 'build', maxTokens: 55 }),
        agent('turn-b', { session: 'turn-a', after: [] }),
        agent('turn-c', { session: '{{steps.turn-b.sessionId}}', agent: 'build' }),
      ]);
      expect(['turn-a', 'turn-b', 'turn-c'].map(space.exists)).toEqual([true, false, true]);
      expect(model.requests('turn-c')[0]!.prompts).toEqual(expect.arrayContaining(['turn-a', 'turn-b', 'turn-c']));
      expect(model.requests('turn-c')[0]!.maxTokens).not.toBe(55);
      expect(steps['turn-c']!.output).toMatchObject({ sessionId: steps['turn-a']!.output!.sessionId, tokens: 220 });
    });

    test('takes one step at a time', async () => {
      for (const id of ['left', 'right']) model.on(id, `I am ${id}.`);
      const forks = ['left', 'right'].map((id) => agent(id, { session: 'stem', after: [] }));
      const { steps } = await run([agent('stem', {}), ...forks]);
      expect([steps.left!.output?.response, steps.right!.output?.response]).toEqual(['I am left.', 'I am right.']);
    });

    test('waits for another process that is using it, until that one dies', async () => {
      const id = (await ask({ prompt: 'shared' })).output!.sessionId;
      const other = spawn('sleep', ['600']);
      onTestFinished(() => void other.kill());
      const lock = path.join(space.env.BATON_HOME, `opencode/turns/${id}.lock`);
      const { pid, started, boot } = identify(other.pid!);
      mkdirSync(lock);
      writeFileSync(path.join(lock, [pid, started, boot].join('_')), '');
      const fields = { prompt: 'my turn', session: `{{'${id}'}}` };
      expect((await ask({ ...fields, timeout: 600 })).status).toBe('failed');
      expect(model.requests('my turn')).toEqual([]);
      other.kill();
      expect((await ask(fields)).status).toBe('completed');
    });

    test('that does not exist is named', async () => {
      expect((await ask({ prompt: 'x', session: "{{'ses_gone'}}" })).error).toMatch(/no session "ses_gone"/);
    });
  });

  test('a bound stops parallel agents in the middle of their answers', async () => {
    model.on('spendthrift', call('read', { filePath: 'a.txt' }), { until: never });
    model.on('bystander', call('read', { filePath: 'a.txt' }), { until: never });
    const steps = ['spendthrift', 'bystander'].map((id) => ({ id, type: 'agent', prompt: id, after: [] }));
    const report = await run({ maxTokens: 200, steps });
    expect(report).toMatchObject({ status: 'failed', error: expect.stringMatching(/bound of 200 tokens.*220 used/) });
  });

  test('the offer lists agents, models and tools', async () => {
    expect(await (await space.app()).agentOffer()).toMatchObject({
      version: expect.stringMatching(`^${version}\\.`),
      defaultAgent: 'build',
      defaultModel: 'mock/m1',
      agents: expect.arrayContaining([expect.objectContaining({ name: 'reviewer', description: 'Reviews.' })]),
      models: expect.arrayContaining([expect.objectContaining({ id: 'mock/m2', efforts: ['high'] })]),
      tools: expect.arrayContaining(['read']),
    });
  });

  describe('a failure', () => {
    test.each([
      [{ agent: 'reveiwer' }, 'OpenCode has no agent "reveiwer". Did you mean "reviewer"?'],
      [{ model: 'mok/m2' }, 'OpenCode has no model "mok/m2". Did you mean "mock/m2"?'],
      [{ model: 'm2' }, 'OpenCode has no model "m2". Did you mean "mock/m2"?'],
      [{ model: 'mock/m2', effort: 'max' }, 'The model mock/m2 has no effort "max". It has: high.'],
    ])('names what is wrong in %j, before the run starts', async (fields, message) => {
      await expect(start({ prompt: 'misnamed', ...fields })).rejects.toThrow(`Step "ask" cannot run. ${message}`);
    });

    test('names a model that a template gave', async () => {
      expect((await ask({ prompt: 'misnamed', model: "{{'mock/m3'}}" })).error).toMatch(/no model "mock\/m3"/);
      expect(model.requests('misnamed')).toEqual([]);
    });

    test.each([
      [
        'a bad key',
        { status: 401, text: 'Bad key' },
        /provider of mock\/m1 answered 401: Bad key.*opencode auth login/,
      ],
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
    expect(untracked.filter((line) => !/workflows|tools|skills/.test(line))).toEqual([
      '?? .opencode/agents/reviewer.md',
    ]);
  });
});
