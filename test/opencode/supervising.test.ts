import { afterAll, describe, expect, test, vi } from 'vitest';
import { askToResume } from '../../src/agent-tools/tools/ask-to-resume.ts';
import { runWords } from '../../src/views/waiting-words.ts';
import { runOnTerminal } from '../cli/on-terminal.ts';
import { baton } from '../support/cli.ts';
import { call, held } from '../support/model.ts';
import { offlineOpenCode, VERSIONS } from '../support/opencode.ts';
import { filesWith } from '../support/stored-bytes.ts';
import { agentWorkspace } from './agent-workspace.ts';

vi.setConfig({ testTimeout: 180_000 });

const until = (check) => vi.waitUntil(check, { timeout: 90_000, interval: 20 });
const bash = (command, workdir?) => call('bash', { command, workdir, description: 'Run' });
const SECRET = 'hunter2-is-the-password';
const PASTED = `ghp_${'a1'.repeat(18)}`;
const options = ['Red', 'Green', 'Blue'].map((label) => ({ label, description: `Like ${label} paint` }));
const which = call('question', { questions: [{ question: 'Which?', header: 'Colours', multiple: true, options }] });

describe.each(VERSIONS)('OpenCode %i', async (version) => {
  const opencode = await offlineOpenCode({ permission: { bash: 'ask', edit: 'ask' } }, version);
  const { model } = opencode;
  afterAll(() => opencode.close());
  const files = { 'scratch/x': '', 'keepme/x': '', 'lib/c.js': 'one\ntwo\n' };
  const space = agentWorkspace({ ...opencode.env, DEPLOY_TOKEN: SECRET }, files, afterAll);
  const app = await space.app();
  const asked = (words, times = 1) => until(() => model.requests(words).length >= times);

  function startSteps(steps) {
    space.define('steps', steps);
    return app.start({ workflow: 'steps', source: 'test' });
  }

  /** Gives each of a run's questions in turn, with the way to answer it. */
  function questionsOf(runId) {
    const seen = new Set();
    return async () => {
      const question = await until(async () => (await app.run(runId)).questions.find(({ key }) => !seen.has(key)));
      seen.add(question.key);
      return { ...question, answer: (choice, data?) => app.resume(runId, { step: question.key, choice, data }) };
    };
  }

  test('a request shows the whole command and its folder, and a grant covers no other', async () => {
    const others = [
      ['cd keepme && rm -f x', undefined, space.root],
      ['rm -f x', 'keepme', space.path('keepme')],
      ['git log -1 && echo gone > lib/c.js', undefined, space.root],
    ];
    const granted = [bash('cd scratch && rm -f x'), bash('rm -f x', 'scratch')];
    const rest = others.map(([command, workdir]) => bash(command, workdir));
    model.on('Clear up', ...granted, ...granted, ...rest, bash('echo a\u001b[2K'), 'Cleared.');
    const step = await space.start({ prompt: 'Clear up', agent: 'build' });
    const next = questionsOf(step.runId);
    for (let left = granted.length; left > 0; left--) await (await next()).answer('always');
    for (const [command, , folder] of others) {
      const question = await next();
      expect(question.message).toBe(`The agent asks to run this in ${folder}:\n${command}`);
      expect(runWords(await app.run(step.runId))).toBe('Waiting for permission');
      await question.answer('deny');
    }
    const hidden = await next();
    expect(hidden.message).toContain('echo a\\u{1b}[2K');
    await hidden.answer('deny');
    expect((await step.done()).output.denied[2]).toContain('git log -1 && echo gone > lib/c.js');
    expect([space.exists('scratch/x'), space.exists('keepme/x')]).toEqual([false, true]);
  });

  test("an edit shows its diff, masked, under its call's label, and a grant covers only its file", async () => {
    const edit = (oldString, newString) => call('edit', { filePath: 'lib/c.js', oldString, newString });
    model.on(
      'Rename',
      edit('two', SECRET),
      edit('one', '1'),
      call('write', { filePath: 'd.js', content: 'd\n'.repeat(900) }),
      'So.',
    );
    const source = `return agent('Rename', { label: 'renamer', agentType: 'build' })`;
    const runId = await startSteps([{ id: 'go', type: 'script', source, editsWorkspace: true }]);
    const next = questionsOf(runId);
    const first = await next();
    expect(first).toMatchObject({ title: 'renamer', covers: 'every later edit of lib/c.js' });
    expect(first.diff).toBe('@@ -1,2 +1,2 @@\n one\n-two\n+***\n');
    const { stdout } = await baton(space, ['status', runId]);
    expect(stdout).toMatch(/is waiting for permission[^]*renamer asks:[^]*edit lib\/c.js[^]*-two\n *\+\*\*\*/);
    const confirm = vi.fn(async () => 'no');
    await expect(askToResume({ app, confirm }, runId, { step: 'renamer' })).rejects.toThrow('did not agree');
    expect(confirm).toHaveBeenCalledWith(expect.stringMatching(/"allow" at "renamer"[^]*-two\n\+\*\*\*/));
    await app.resume(runId, { step: 'renamer', choice: 'always' });
    const second = await next();
    expect(second.message).toContain('edit d.js');
    await expect(askToResume({ app, confirm }, runId, {})).rejects.toThrow('too long to show here');
    await second.answer('deny');
    await app.settled(runId);
    expect(space.read('lib/c.js')).toBe(`1\n${SECRET}\n`);
  });

  test('of several requests at once, each has its own answer', async () => {
    model.on('Three', { calls: ['a', 'b', 'c'].flatMap((name) => bash(`touch three-${name}`).calls) }, 'Tried.');
    const step = await space.start({ prompt: 'Three', agent: 'build' });
    const open = await step.questions(3);
    for (const [at, choice] of ['deny', 'allow', 'deny'].entries()) {
      await app.resume(step.runId, { step: open[at].key, choice });
      await until(async () => (await step.log()).match(/^(Denied|Allowed)/gm)?.length > at);
    }
    expect((await step.done()).output).toMatchObject({ response: 'Tried.', denied: { length: 2 } });
    expect(open.map(({ message }) => space.exists(message.split(' ').at(-1)))).toEqual([false, true, false]);
  });

  test('a question keeps its descriptions, and takes several choices', async () => {
    model.on('Paint', which, 'Painted.');
    const step = await space.start({ prompt: 'Paint', agent: 'build' });
    expect(await step.questions()).toMatchObject([
      { parts: [{ multiple: true, descriptions: options.map(({ description }) => description) }] },
    ]);
    await step.answer('answer', ['Red', 'Blue']);
    expect((await step.done()).log).toContain('Answered "Which?": Red, Blue');
    expect(model.requests('Paint').at(-1).results.join()).toContain('Red, Blue');
  });

  test('a run that meets a rate limit says so until it goes on', async () => {
    const turn = held();
    model.on('Hurry', { status: 429, text: 'Rate limit reached', retryAfterMs: 1500 }, { text: 'Done.', ...turn });
    const step = await space.start({ prompt: 'Hurry' });
    const run = await until(() => app.run(step.runId).then((now) => now.held && now));
    expect(runWords(run)).toMatch(/^Waiting for a rate limit, until \d/);
    await until(async () => runWords(await app.run(step.runId)) === 'Running');
    turn.release();
    expect((await step.done()).status).toBe('completed');
  });

  describe('a message', () => {
    test('reaches the model before its next response, once, and is in the log', async () => {
      const turn = held();
      model.on('Survey', { ...call('read', { filePath: 'lib/c.js' }), ...turn }, 'Never told.');
      model.on('Only lib', 'Told.');
      const step = await space.start({ prompt: 'Survey' });
      await asked('Survey');
      expect(await baton(space, ['say', step.runId.slice(0, 8), `Only lib ${SECRET} ${PASTED}`])).toMatchObject({
        code: 0,
      });
      turn.release();
      const { output, log } = await step.done();
      expect([output.response, log]).toEqual(['Told.', expect.stringContaining('You said: Only lib *** ***\n')]);
      expect(model.requests('Only lib')).toMatchObject([{ prompts: ['Survey', expect.stringContaining(SECRET)] }]);
      expect(model.requests('Only lib')[0].tools.toSorted()).toEqual(['glob', 'grep', 'read']);
      expect(model.requests('Survey')).toHaveLength(1);
      expect(filesWith(space, PASTED)).toBe('');
      await expect(app.say(step.runId, 'More')).rejects.toThrow(/No agent is at work in run \w+: it is completed/);
    });

    test('that comes as the turn ends is either read once or refused', async () => {
      for (const ms of [0, 30, 60, 90, 120]) {
        const turn = held();
        model.on(`Race ${ms}.`, { text: 'First.', ...turn });
        model.on(`Late ${ms}.`, 'Second.');
        const step = await space.start({ prompt: `Race ${ms}.` });
        await asked(`Race ${ms}.`);
        setTimeout(turn.release, ms);
        const taken = await app.say(step.runId, `Late ${ms}.`).then(
          (said) => said.taken,
          (error) => (expect(error.code).toMatch(/too-late|not-listening/), false),
        );
        expect((await step.done()).output.response).toBe(taken ? 'Second.' : 'First.');
        expect(model.requests(`Late ${ms}.`).map(({ prompts }) => prompts.length)).toEqual(taken ? [2] : []);
      }
    });

    test("goes to the one of a script's calls that is named", async () => {
      const turn = held();
      model.on('Side', { text: 'Plain.', ...turn });
      model.on('Go left', 'Left.');
      const source = `return Promise.all(['one', 'two'].map((label) => agent('Side ' + label, { label })))`;
      const runId = await startSteps([{ id: 'go', type: 'script', source }]);
      await asked('Side', 2);
      await expect(app.say(runId, 'Go left')).rejects.toThrow('Several agents are at work: "one", "two".');
      await expect(app.say(runId, 'Go left', 'twi')).rejects.toThrow('Did you mean "two"?');
      await expect(app.say(runId, ' ', 'two')).rejects.toThrow('The message is empty.');
      await app.say(runId, 'Go left', 'two');
      turn.release();
      expect((await app.settled(runId)).steps.go.output.result).toEqual(['Plain.', 'Left.']);
    });
  });

  // What follows is above the back end, so the version that starts sooner stands for both.
  if (version === 1) return;

  test("a message reaches a loop's phase, and a playbook", async () => {
    const phases = ['work', 'verify-goal'].map((id) => ({ id, prompt: `Phase ${id}` }));
    space.define('once', { phases });
    space.define('chore', { instructions: 'Do the chore' });
    model.on('Phase verify-goal', '{"verdict":"STOP"}');
    for (const [workflow, words, inputs] of [
      ['loop-once', 'Phase work', { goal: 'g' }],
      ['chore', 'Do the chore', {}],
    ]) {
      const turn = held();
      model.on(words, { text: 'Working.', ...turn });
      const runId = await app.start({ workflow, inputs, source: 'test' });
      await asked(words);
      await app.say(runId, `Mind ${workflow}`);
      turn.release();
      expect((await app.settled(runId)).status).toBe('completed');
      expect(model.requests(`Mind ${workflow}`)).toHaveLength(1);
    }
  });

  test('a message survives a kill, and a terminal takes several choices', async () => {
    model.on('Decorate', bash('touch never'));
    space.define('w', [{ id: 'ask', type: 'agent', agent: 'build', prompt: 'Decorate' }]);
    const first = baton(space, ['run', 'w']);
    await asked('Decorate');
    const [{ runId }] = await app.runs({ workflowId: 'w' });
    await questionsOf(runId)();
    await app.say(runId, 'Ask me first');
    first.child.kill('SIGKILL');
    await first;
    await expect(app.say(runId, 'Hello?')).rejects.toThrow('has lost its process');
    expect([(await app.report(runId)).questions, (await app.runs({ workflowId: 'w' }))[0].questions]).toEqual([[], []]);

    model.on('Ask me first', which, bash('cd lib && rm c.js'), 'Decorated.');
    const terminal = runOnTerminal(space, `resume ${runId}`);
    await terminal.answer(/2\. Green: Like Green paint[^]*Numbers, such as 1,2/, '1, 3');
    await terminal.answer(/run this in .*проект:\s+cd lib && rm c.js[^]*deny \/ later\?/, 'd');
    expect(await terminal.exited).toBe(0);
    const { prompt, results } = model.requests('Ask me first').at(-1);
    expect([prompt, results[0]]).toEqual([
      expect.stringMatching(/^Decorate[^]*Ask me first/),
      expect.stringContaining('Red, Blue'),
    ]);
  });
});
