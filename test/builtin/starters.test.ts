import { readFileSync, rmSync, symlinkSync } from 'node:fs';
import { resolve } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { starters } from '../../src/builtin/starters/starters.ts';
import { isBoundError } from '../../src/model/run/usage.ts';
import { get, living, SERVER } from '../services/server.ts';
import { commitAll } from '../support/git.ts';
import { httpServer } from '../support/http-server.ts';
import { call } from '../support/model.ts';
import { offlineOpenCode } from '../support/opencode.ts';
import { workspace } from '../support/workspace.ts';

const textOf = (id) => starters.find((starter) => starter.id === id).text;
const scripts = (...names) =>
  JSON.stringify({ scripts: Object.fromEntries(names.map((name) => [name, `touch ${name}.done`])) });

function repository(files) {
  const ws = workspace(files);
  return { ws, git: commitAll(ws) };
}

test.for(starters.filter(({ text, scriptNamed }) => text && !scriptNamed))(
  '$title has no problem',
  async ({ id, text, description }) => {
    const ws = workspace();
    expect(await (await ws.app()).check(ws.define(id, text))).toMatchObject({ id, description, problems: [] });
  },
);

test('the script takes the name that it is given, and is the example', async () => {
  const { text, description, scriptNamed } = starters.find(({ id }) => id === 'audit');
  const ws = workspace({ '.opencode/workflows/mine.js': scriptNamed('mine') });
  expect(await (await ws.app()).workflows()).toMatchObject([{ id: 'mine', description, problems: [] }]);
  expect(readFileSync('examples/.opencode/workflows/audit.js', 'utf8')).toBe(text);
});

test('the checks run the scripts that a project has', async () => {
  const ws = workspace({ 'package.json': scripts('lint', 'build') });
  expect((await ws.run(textOf('checks'))).result.stdout).toBe('All checks passed: lint build');
  expect(['lint', 'test', 'build'].filter((name) => ws.exists(`${name}.done`))).toEqual(['lint', 'build']);
  ws.write('package.json', scripts('other'));
  expect((await ws.run(textOf('checks'))).error).toContain('Nothing was checked');
});

test('the first run is green in a folder that is no project', async () => {
  const { result } = await workspace({ 'a.txt': '', 'b.txt': '' }).run(textOf('hello'));
  expect(result.stdout).toBe('Hello from my проект, which holds 2 files and folders.');
});

test.for(['1.1.0', 'v1.1.0'])('release %s is tagged on the commit that was approved', async (version) => {
  const { ws, git } = repository({ 'a.txt': '' });
  git('tag', 'v1.0.0');
  git('commit', '--quiet', '--allow-empty', '--message', 'Second');
  const app = await ws.app();
  const runId = await ws.start(textOf('release'), { version });
  expect(await app.settled(runId)).toMatchObject({ status: 'suspended' });
  expect(git('tag')).toBe('v1.0.0\n');
  git('commit', '--quiet', '--allow-empty', '--message', 'While it waited');
  await app.resume(runId);
  expect(await app.settled(runId)).toMatchObject({ status: 'completed' });
  expect(git('tag', '--list', '--format=%(contents)', 'v1.1.0').trim()).toBe('Release v1.1.0\n\n- Second');
  expect(git('log', '-1', '--format=%s', 'v1.1.0')).toBe('Second\n');
});

test('a version that cannot be tagged fails before anybody is asked', async () => {
  const { ws, git } = repository({ 'a.txt': '' });
  git('tag', 'v1.0.0');
  expect((await ws.run(textOf('release'), { version: '1.0.0' })).error).toContain('v1.0.0 is released already.');
  expect((await ws.run(textOf('release'), { version: '1 1' })).error).toContain('cannot be the name of a tag');
});

test("what ESLint finds does not fail the lint, but ESLint's absence does", async () => {
  const ws = workspace({
    'eslint.config.mjs': "export default [{ rules: { eqeqeq: 'error' } }];",
    'a b.js': '1 == 2;',
  });
  expect((await ws.run(textOf('lint'), { changedFile: 'a b.js' })).error).toContain('node_modules/.bin/eslint');
  symlinkSync(resolve('node_modules'), ws.path('node_modules'));
  for (const inputs of [{ changedFile: 'a b.js' }, {}])
    expect(await ws.run(textOf('lint'), inputs)).toMatchObject({
      status: 'completed',
      result: { problems: [{ file: 'a b.js', line: 1, code: 'eqeqeq' }] },
    });
});

describe('with agents', async () => {
  const opencode = await offlineOpenCode();
  const { model } = opencode;
  const ws = workspace({ 'old.js': 'on main\n' }, opencode.env, afterAll);
  afterAll(() => opencode.close());
  const git = commitAll(ws);
  git('branch', '-M', 'main');

  test('a draft is revised in one conversation, and saved once it is approved', async () => {
    model.on('a limerick', 'First.', 'Second.', 'Third.');
    const app = await ws.app();
    let report = await ws.run(textOf('draft'), { brief: 'a limerick' });
    for (const [shown, request] of Object.entries({
      'First.': { feedback: 'Ruder' },
      'Second.': { feedback: 'Less' },
      'Third.': {},
    })) {
      expect([report.error, report.questions[0]?.message, ws.exists('DRAFT.md')]).toEqual([null, shown, false]);
      await app.resume(report.runId, request);
      report = await app.settled(report.runId);
    }
    expect(ws.read('DRAFT.md')).toBe('Third.\n');
    rmSync(ws.path('DRAFT.md'));
    const endings = model
      .requests('a limerick')
      .at(-1)
      .prompts.map((prompt) => prompt.trim().split(' ').at(-1));
    expect(endings).toEqual(['limerick', 'Ruder', 'Less']);
  });

  test('three agents review all that a branch changes, and nothing where it changes nothing', async () => {
    expect(await ws.run(textOf('review'))).toMatchObject({
      cost: 0,
      error: expect.stringContaining('nothing to review'),
    });
    git('checkout', '--quiet', '-b', 'topic');
    git('add', ws.write('new.js', 'committed\n'));
    git('commit', '--quiet', '--message', 'New');
    ws.write('old.js', 'not committed\n');
    const asked = ['Find bugs', 'Find security holes', 'has no test'];
    for (const message of asked)
      model.on(message, JSON.stringify({ findings: [{ file: 'new.js', line: 1, severity: 'error', message }] }));
    expect((await ws.run(textOf('review'))).result).toBe(asked.map((words) => `new.js:1: ${words}`).join('\n'));
    for (const words of asked) expect(model.requests(words)[0].prompt).toMatch(/\+committed.*\+not committed/s);
  });

  test('work while away needs a chat, and tells it of the approval', async ({ onTestFinished }) => {
    expect(await ws.run(textOf('away'), { task: 'Tidy away' })).toMatchObject({
      cost: 0,
      error: expect.stringContaining('Set CHAT_WEBHOOK_URL'),
    });
    const chat = await httpServer(undefined, onTestFinished);
    const app = await ws.open({ env: { CHAT_WEBHOOK_URL: `${chat.url}/hook` } });
    model.on('Tidy away', 'It is "tidy".');
    await app.settled(await app.start({ workflow: 'test', inputs: { task: 'Tidy away' }, source: 'test' }));
    expect(chat.requests.map(({ body }) => JSON.parse(body))).toEqual([
      { text: expect.stringMatching(/^"accept" waits for you: vscode:\/\/\S+\n.*\nIt is "tidy"\.$/) },
    ]);
    await app.close();
  });

  test('new files are reviewed, generated ones are named instead, and a large change is split', async () => {
    const lines = Array.from({ length: 9000 }, (_, index) => `line ${index} é`);
    const files = {
      'новый file.js': `${lines.join('\n')}\n`,
      'package-lock.json': '"locked"\n'.repeat(170_000),
      '.gitattributes': 'made.js linguist-generated\n',
      'made.js': 'by a machine\n',
      'logo.png': '\0',
    };
    const written = Object.entries(files).map(([name, text]) => ws.write(name, text));
    const [before, status] = [model.requests('Find bugs').length, git('status', '--short')];
    const { result } = await ws.run(textOf('review'));
    expect(result.split('\n').at(-1)).toBe(
      'Not reviewed: logo.png (binary, or over 4 MB), made.js (generated), package-lock.json (generated).',
    );
    const prompts = model
      .requests('Find bugs')
      .slice(before)
      .map(({ prompt }) => prompt);
    expect(Math.max(...prompts.map(({ length }) => length))).toBeLessThan(85_000);
    expect(prompts.join('').match(/(?<=^\+)line .*/gm)).toEqual(lines);
    expect(prompts.at(-1)).toContain('новый file.js (continued)');
    expect(prompts.join('')).not.toMatch(/locked|by a machine/);
    expect(git('status', '--short')).toBe(status);
    for (const file of written) rmSync(file);
  });

  test('the tests are mended until they pass, and the bound on cost asks first', async () => {
    const command = 'test -e mended';
    model.on('# Phase "fix"', 'Not yet.', call('bash', { command: 'touch mended', description: 'Mend' }), 'Mended.');
    model.on('# Phase "verify-goal"', '{"verdict":"STOP"}');
    const { runId, questions } = await ws.run(textOf('fix-tests'), { command, maxCost: 0.0013 });
    expect(questions).toMatchObject([{ kind: 'bound', message: expect.stringContaining('has spent') }]);
    const app = await ws.app();
    expect(isBoundError((await app.step(runId, 'main/mend@2/fix')).error)).toBe(true);
    await app.resume(runId, { choice: 'continue' });
    expect(await app.settled(runId)).toMatchObject({ status: 'completed', result: { verified: true, rounds: 2 } });
    expect(await ws.run(textOf('fix-tests'), { command })).toMatchObject({ status: 'completed', cost: 0 });
  });
});

test('each package is tested in its own folder', async () => {
  const folders = ['.', 'packages/api', 'apps/веб site'];
  const { ws } = repository(Object.fromEntries(folders.map((folder) => [`${folder}/package.json`, scripts('test')])));
  expect(await ws.run(textOf('test-packages'))).toMatchObject({ status: 'completed' });
  expect(folders.filter((folder) => ws.exists(`${folder}/test.done`))).toEqual(folders.slice(1));
});

test("an API's answer is kept in a file", async () => {
  const { url } = await httpServer((_, response) => response.end('{"ok":true}'));
  const ws = workspace();
  const runId = await ws.start(textOf('fetch'), { url });
  expect(await (await ws.app()).settled(runId)).toMatchObject({ status: 'completed' });
  expect(ws.read(`responses/${runId}.json`)).toBe('{"ok":true}');
});

test('the preview answers while its approval waits, and is gone once it is deployed', async () => {
  const ws = workspace({
    ...SERVER,
    'package.json': JSON.stringify({ scripts: { dev: 'node server.cjs', deploy: 'touch deployed' } }),
  });
  const { runId, questions, services } = await ws.run(textOf('preview'));
  expect(questions[0].message).toContain(services.preview.url);
  expect(await get(services.preview.url)).toContain('hello');
  const app = await ws.app();
  await app.resume(runId);
  await app.settled(runId);
  expect(ws.exists('deployed')).toBe(true);
  expect(living(ws)).toEqual([]);
});
