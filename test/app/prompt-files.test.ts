import { mkdirSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { formatProblem } from '../../src/model/errors.ts';
import { workspace } from '../support/workspace.ts';

const FOLDER = '.opencode/workflows';
const ask = (promptFile, more = {}) => ({ id: 'ask', type: 'agent', promptFile, ...more });
const echo = (id, command = `echo ${id}`) => ({ id, type: 'shell', command });
const nightly = { schedule: '0 3 * * *' };

async function problemsOf(ws, definition) {
  const file = ws.define('job', definition);
  const { problems } = await (await ws.app()).check(file);
  return problems.map((problem) => formatProblem(file, problem).replaceAll(`${ws.path(FOLDER)}/`, ''));
}

const stateOf = async (ws, id = 'job') =>
  (await (await ws.app()).workflows()).find((entry) => entry.id === id).triggers.state;

describe('promptFile', () => {
  test('is as a prompt that is written out, at any depth, with or without BOM and CRLF', async () => {
    const text = 'Read {{steps.list.stdout}}\nfor {{inputs.who}} in {{env.PLACE}}.\n';
    const ws = workspace({ [`${FOLDER}/p/a.md`]: text, 'docs/b.TXT': `\uFEFF${text.replaceAll('\n', '\r\n')}` });
    const stepsWith = (one, other) => [
      { id: 'ask', type: 'agent', after: [], ...one },
      { id: 'each', type: 'iterator', after: [], items: [1], runStep: { type: 'agent', ...other } },
      { id: 'work', type: 'loop', after: [], goal: 'x', phases: [{ id: 'do', ...one }] },
      { ...echo('list'), after: [] },
    ];
    const definitionOf = async (...fields) => (await ws.app()).definition(ws.define('job', stepsWith(...fields)));
    const read = await definitionOf({ promptFile: 'p/a.md' }, { promptFile: '../../docs/b.TXT' });
    expect(read).toEqual(await definitionOf({ prompt: text }, { prompt: text }));
    expect(read).toMatchObject({ inputs: { who: {} }, env: ['PLACE'] });
    expect(read.steps.map(({ needs }) => needs)).toEqual([['list'], ['list'], ['list'], []]);
  });

  test("serves a loop's file, and a loop that extends it from another folder", async () => {
    const ws = workspace({ [`${FOLDER}/mine.yaml`]: 'extends: base\nmaxRounds: 2\n' });
    const home = join(ws.env.HOME, '.opencode/workflows');
    mkdirSync(home, { recursive: true });
    writeFileSync(join(home, 'base.yaml'), 'phases: [{ id: do, promptFile: do.md }]');
    writeFileSync(join(home, 'do.md'), 'Do it.');
    const app = await ws.app();
    expect((await app.definition('loop-mine')).loop.phases[0]).toEqual({ id: 'do', prompt: 'Do it.' });
  });

  test('has its problems at their places in its file', async () => {
    const ws = workspace({ [`${FOLDER}/a.md`]: '\uFEFF# Task\r\n\r\nSee {{steps.lits.stdout}}\r\nand {{input.who}}.' });
    expect(await problemsOf(ws, { inputs: { who: 'string' }, steps: [echo('list'), ask('a.md')] })).toEqual([
      expect.stringMatching(/^a.md:4:7: error: \{\{input.who\}\} would stay/),
      expect.stringMatching(/^a.md:3:13: error: There is no step "lits".* Did you mean "list"/),
    ]);
    const unsaved = { [ws.path(`${FOLDER}/a.md`)]: 'Mended' };
    expect((await (await ws.app()).check(ws.path(`${FOLDER}/job.yaml`), undefined, unsaved)).problems).toEqual([]);
  });

  test('that cannot be used has one problem, at the field', async () => {
    const ws = workspace({
      [`${FOLDER}/p/review.md`]: 'Review.',
      [`${FOLDER}/blank.md`]: ' \n',
      [`${FOLDER}/latin.md`]: Buffer.from([0xe9]),
      '.env': 'KEY=private',
    });
    const outside = join(ws.base, 'diary.md');
    writeFileSync(outside, 'private {{steps.secret.x}}');
    symlinkSync(outside, ws.path(`${FOLDER}/link.md`));
    symlinkSync(ws.base, ws.path(`${FOLDER}/up`));
    symlinkSync(ws.path('.env'), ws.path(`${FOLDER}/keys.md`));
    for (const [step, message] of [
      [ask('p/reveiw.md'), 'There is no file p/reveiw.md. Did you mean "p/review.md"?'],
      [ask('blank.md'), 'blank.md is empty'],
      [ask('latin.md'), 'not UTF-8'],
      [ask('{{inputs.x}}.md'), 'takes no {{ }}'],
      [ask(5), 'ends in .md or .txt'],
      [ask('p/review.md', { prompt: 'x' }), 'not both'],
      [ask(outside), 'is a path from the folder of this file'],
      [ask('../../../diary.md'), 'leads out of the workspace'],
      [ask('../../../absent.md'), 'leads out of the workspace'],
      [ask('link.md'), 'leads out of the workspace'],
      [ask('up/diary.md'), 'leads out of the workspace'],
      [ask('../../.env'), 'ends in .md or .txt'],
      [ask('keys.md'), 'is a link to a file that does not end'],
    ]) {
      const problems = await problemsOf(ws, [step]);
      expect(problems).toEqual([expect.stringContaining(message)]);
      expect(problems[0]).toMatch(/^job.yaml:5:17: error/);
      expect(JSON.stringify(await (await ws.app()).workflows())).not.toContain('private');
    }
    expect(await problemsOf(ws, [ask(undefined)])).toEqual([expect.stringContaining('"prompt" is missing')]);
  });

  test('is refused in a workflow that a script returns, which has no folder', async () => {
    const ws = workspace({ [`${FOLDER}/a.md`]: 'x', 'a.md': 'x' });
    const script = `return { workflow: { steps: [${JSON.stringify(ask('a.md'))}] } }`;
    const { steps } = await ws.run([{ id: 'make', type: 'eval', script }]);
    expect(steps.make.error).toContain('no file of its own');
  });

  test("in a draft starts at the draft's folder, and stays in the workspace", async () => {
    const ws = workspace({ [`${FOLDER}/a.md`]: 'See {{steps.nope.x}}' });
    writeFileSync(join(ws.base, 'diary.md'), 'private');
    const preview = async (name) =>
      (await ws.app()).previewDraft({ text: JSON.stringify({ id: 'new', steps: [ask(name)] }) });
    await expect(preview('a.md')).rejects.toThrow(/a.md:1:13: error: There is no step "nope"/);
    await expect(preview('../../../diary.md')).rejects.toThrow('leads out of the workspace');
  });

  test('is watched, also before it exists, and a list follows it', async () => {
    const ws = workspace();
    ws.define('job', [ask('../../prompts/deep/a.md')]);
    const app = await ws.app();
    let heard;
    await app.watch(async ({ type }) => type === 'workflows' && (heard = (await app.workflows())[0]));
    await expect.poll(() => heard?.problems).toMatchObject([{ code: 'bad-prompt-file' }]);
    for (const name of ['first', 'second']) {
      ws.write('prompts/deep/a.md', `Hello {{inputs.${name}}}`);
      await expect.poll(() => Object.keys(heard.inputs), { timeout: 20_000 }).toEqual([name]);
    }
  });
});

describe('a consent', () => {
  test.each([
    ['its own prompt', [ask('p/a.md')], 'p/a.md'],
    ['the prompt of a workflow that it calls', [{ id: 'call', type: 'workflow', workflow: 'inner' }], 'p/a.md'],
    ['a workflow that it calls by path', [{ id: 'call', type: 'workflow', workflow: 'p/part.yaml' }], 'p/part.yaml'],
    ['the prompt of that one', [{ id: 'call', type: 'workflow', workflow: 'p/part.yaml' }], 'p/a.md'],
    ['the prompt of a loop', [{ id: 'work', type: 'loop', goal: 'x', loop: 'own' }], 'p/a.md'],
  ])('covers %s', async (_, steps, changed) => {
    const ws = workspace({
      [`${FOLDER}/p/a.md`]: 'Look.',
      [`${FOLDER}/p/part.yaml`]: 'steps: [{ id: ask, type: agent, promptFile: a.md }]',
      [`${FOLDER}/own.yaml`]: 'phases: [{ id: do, promptFile: p/a.md }]',
    });
    ws.define('inner', [ask('p/a.md')]);
    const [file, app, name] = [ws.define('job', { trigger: nightly, steps }), await ws.app(), `${FOLDER}/${changed}`];
    const edit = () => ws.write(name, `${ws.read(name)}\n# more`);
    await app.enable(file);
    expect(await stateOf(ws)).toBe('armed');
    const before = ws.read(name);
    await app.saved(edit(), before, ws.read(name));
    expect(await stateOf(ws)).toBe('armed');
    edit();
    expect(await stateOf(ws)).toBe('disabled');
    await app.enable(file);
    expect(await stateOf(ws)).toBe('armed');
  });

  test('takes in a prompt that a save in the editor adds', async () => {
    const ws = workspace({ [`${FOLDER}/a.md`]: 'Look.' });
    const app = await ws.app();
    await app.enable(ws.define('job', { trigger: nightly, steps: [echo('one')] }));
    const before = ws.read(`${FOLDER}/job.yaml`);
    const file = ws.define('job', { trigger: nightly, steps: [ask('a.md')] });
    await app.saved(file, before, ws.read(`${FOLDER}/job.yaml`));
    expect(await stateOf(ws)).toBe('armed');
  });

  test('to a definition in code covers its prompts, whose paths it must spell out', async () => {
    const code = (name) => `export default { id: 'job', trigger: { webhook: true },
      steps: [{ id: 'ask', type: 'agent', promptFile: ${name} }] };`;
    const ws = workspace({ [`${FOLDER}/a.md`]: 'Look.' });
    const [app, file] = [await ws.app(), ws.write(`${FOLDER}/job.mjs`, code("'a.md'"))];
    await app.enable(file);
    expect((await app.definition('job')).steps[0].prompt).toBe('Look.');
    ws.write(`${FOLDER}/a.md`, 'Delete.');
    await expect(app.definition('job')).rejects.toThrow('not enabled');
    await app.enable(ws.write(`${FOLDER}/job.mjs`, code("'a.' + 'md'")));
    await expect(app.definition('job')).rejects.toThrow('must stand whole');
  });
});

describe('a workflow by its path', () => {
  const call = (workflow) => ({ id: 'call', type: 'workflow', workflow, inputs: { word: 'hi' } });
  const parts = {
    [`${FOLDER}/parts/outer.yaml`]: JSON.stringify({ steps: [call('inner.json')] }),
    [`${FOLDER}/parts/inner.json`]: JSON.stringify({ steps: [echo('say', 'echo {{inputs.word}} >> said')] }),
    [`${FOLDER}/parts/script.js`]: "export const meta = { name: 'part', description: 'x' };\nreturn args.word;",
  };

  test('starts at the file that names it, also where it is a template or a script', async () => {
    const ws = workspace(parts);
    const steps = [
      call('./parts/outer.yaml'),
      { ...call('parts/{{inputs.part}}.json'), id: 'chosen' },
      { ...call('./parts/script.js'), id: 'scripted' },
    ];
    const report = await ws.run(steps, { part: 'inner' });
    expect([ws.read('said'), report.steps.scripted.output.result]).toEqual(['hi\nhi\n', 'hi']);
  });

  test('is still found when the workspace has moved while the run waited', async () => {
    const ws = workspace(parts);
    const { runId } = await ws.run([{ id: 'hold', type: 'suspend', message: 'Go?' }, call('parts/outer.yaml')]);
    await (await ws.app()).close();
    const root = join(ws.base, 'moved');
    renameSync(ws.root, root);
    const app = await ws.open({ root });
    await app.resume(runId, { choice: 'approve' });
    expect((await app.settled(runId)).status).toBe('completed');
  });

  test('is checked before anything runs', async () => {
    const ws = workspace({
      ...parts,
      [`${FOLDER}/parts/needy.yaml`]: 'inputs: { other: string }\nsteps: [{ id: a, type: wait, durationMs: 1 }]',
    });
    expect(await problemsOf(ws, [call('parts/gone.yaml')])).toEqual([
      expect.stringMatching(/^job.yaml:5:15: error: There is no file parts\/gone.yaml/),
    ]);
    await expect(ws.start([echo('first', 'touch ran'), call('parts/needy.yaml')])).rejects.toThrow(
      'Missing input: other',
    );
    expect(ws.exists('ran')).toBe(false);
  });
});

describe('defaults', () => {
  test("reach steps at any depth, and a step's own value wins", async () => {
    const print = 'echo "$A $B"';
    const { steps } = await workspace().run(
      {
        defaults: { env: { A: '{{inputs.a}}', B: 'usual' }, timeout: 300 },
        steps: [
          { ...echo('own', print), env: { B: 'mine' }, timeout: 60_000 },
          { id: 'each', type: 'iterator', items: [1], runStep: { type: 'shell', command: print, timeout: 60_000 } },
          { id: 'pause', type: 'wait', durationMs: 400 },
          echo('slow', 'sleep 30'),
        ],
      },
      { a: 'given' },
    );
    expect([steps.own.output.stdout, steps.each.output.results[0].stdout]).toEqual(['given mine', 'given usual']);
    expect([steps.pause.status, steps.slow.error]).toEqual(['completed', expect.stringContaining('300 ms')]);
  });

  test('give no time limit to an approval, a loop or a container, and a model only to agent steps', async () => {
    const ws = workspace();
    const file = ws.define('job', {
      defaults: { timeout: 5, model: 'a/b', agent: 'build' },
      steps: [
        { id: 'hold', type: 'suspend', message: 'Go?' },
        { id: 'work', type: 'loop', goal: 'x', loop: 'bug' },
        { id: 'each', type: 'iterator', items: [1], runStep: { type: 'agent', prompt: 'x', model: 'c/d' } },
      ],
      finally: [{ id: 'last', type: 'agent', prompt: 'x', agent: 'plan', timeout: 9 }],
    });
    const definition = await (await ws.app()).definition(file);
    expect(definition.steps.map(({ timeout, model }) => timeout ?? model)).toEqual([undefined, undefined, undefined]);
    expect(definition.steps[2].runStep).toMatchObject({ model: 'c/d', agent: 'build', timeout: 5 });
    expect(definition.finally[0]).toMatchObject({ model: 'a/b', agent: 'plan', timeout: 9 });
  });

  test('have their problems once, where they are written', async () => {
    const defaults = { model: '{{inputs.modle}}', env: { A: '{{steps.one.stdout}}' } };
    const definition = { inputs: { model: 'string' }, defaults, steps: [echo('one'), echo('two')] };
    expect(await problemsOf(workspace(), definition)).toEqual([
      expect.stringMatching(/^job.yaml:5:20: .*Did you mean "model"/),
      expect.stringMatching(/^job.yaml:7:9: .*cannot read a step/),
    ]);
  });
});

test('a step that only reads cannot be told to use another tool', async () => {
  const steps = [{ id: 'ask', type: 'agent', prompt: 'x', tools: ['grep', 'github'] }];
  const ws = workspace();
  expect(await problemsOf(ws, steps)).toEqual([expect.stringContaining('only reads, so it cannot use "github"')]);
  expect(await problemsOf(ws, { defaults: { agent: 'build' }, steps })).toEqual([]);
});
