import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { starters } from '../../src/builtin/starters/starters.ts';
import { commitAll } from '../support/git.ts';
import { httpServer } from '../support/http-server.ts';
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
  expect(await ws.run(textOf('checks'))).toMatchObject({ status: 'completed' });
  expect(['lint', 'test', 'build'].filter((name) => ws.exists(`${name}.done`))).toEqual(['lint', 'build']);
});

test('a release is tagged with the commits since the last one, once it is approved', async () => {
  const { ws, git } = repository({ 'a.txt': '' });
  git('tag', 'v1.0.0');
  git('commit', '--quiet', '--allow-empty', '--message', 'Second');
  const app = await ws.app();
  const runId = await ws.start(textOf('release'), { version: '1.1.0' });
  expect(await app.settled(runId)).toMatchObject({ status: 'suspended' });
  expect(git('tag')).toBe('v1.0.0\n');
  await app.resume(runId);
  expect(await app.settled(runId)).toMatchObject({ status: 'completed' });
  expect(git('tag', '--list', '--format=%(contents)', 'v1.1.0').trim()).toBe('Version 1.1.0\n\n- Second');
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
