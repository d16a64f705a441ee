import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { planConnection } from '../../src/agent-tools/connect/connect.ts';
import { baton } from '../support/cli.ts';
import { workspace } from '../support/workspace.ts';
import { cli } from './scene.ts';

const ENTRY = '"./.opencode/baton-plugin.js"';
const withoutOpenCode = { PATH: '' };

test.each([
  ['opencode.jsonc', '\uFEFF{\r\n\t// mine\r\n\t"plugin": ["a"], // too\r\n}\r\n', `["a", ${ENTRY}]`],
  ['opencode.json', '{\r\n    "model": "a/b" /* mine */\r\n}', `\r\n    "plugin": [${ENTRY}]`],
  ['opencode.json', '', ENTRY],
  ['.opencode/opencode.json', '{}', '"./baton-plugin.js"'],
])('%s only gains the entry: %j', (name, text, gained) => {
  const ws = workspace({ [name]: text });
  const { file, after } = planConnection(ws.root, 'plugin').changes.at(-1);
  expect(file).toBe(ws.path(name));
  expect(after).toContain(gained);
  expect([...after].reduce((at, letter) => at + Number(text[at] === letter), 0)).toBe(text.length);
  ws.write(name, after);
  expect(planConnection(ws.root, 'plugin').changes.map((change) => change.file)).not.toContain(file);
});

test.each([
  ['{\n  "a": 1\n  "b": 2\n}', 'opencode.json:3:3: Comma expected'],
  ['{"plugin": "a"}', 'opencode.json:1:12: "plugin" must be a list'],
  ['[]', 'must be a JSON object'],
  [Buffer.from('{} // café', 'latin1'), 'not UTF-8'],
])('a broken file is refused with its place: %j', (text, message) => {
  expect(() => planConnection(workspace({ 'opencode.json': text }).root, 'plugin')).toThrow(message);
});

test('a dry run writes nothing, a project gets no path of this machine, and --global leaves it alone', async () => {
  const ws = workspace({}, withoutOpenCode);
  expect((await baton(ws, ['connect', '--dry-run'])).stdout).toContain(ENTRY);
  expect([ws.exists('opencode.json'), existsSync(join(ws.env.HOME, '.local'))]).toEqual([false, false]);
  await baton(ws, ['connect', '--global']);
  expect(readFileSync(join(ws.env.HOME, '.config/opencode/opencode.json'), 'utf8')).toContain('"./baton-plugin.js"');
  expect(ws.exists('opencode.json')).toBe(false);
  await baton(ws, ['connect']);
  const written = ws.read('opencode.json') + ws.read('.opencode/baton-plugin.js');
  for (const path of [ws.base, dirname(cli), process.execPath]) expect(written).not.toContain(path);
  expect((await baton(ws, ['connect', '--json'])).json.changed).toEqual([]);
});

test('the link finds an extension that has moved to a new folder, with no Node on PATH', () => {
  const ws = workspace({}, withoutOpenCode);
  const [old, updated] = ['0.9.0', '0.10.0'].map((version) => join(ws.base, `extensions/baton.baton-${version}`));
  for (const name of ['dist', 'package.json']) cpSync(join(cli, '../..', name), join(old, name), { recursive: true });
  const options = { cwd: ws.root, env: ws.env, encoding: 'utf8', stdio: 'pipe' };
  execFileSync(process.execPath, [join(old, 'dist/cli.js'), 'connect'], options);
  renameSync(old, updated);
  expect(execFileSync(join(ws.env.HOME, '.local/state/baton/baton'), ['--version'], options)).toMatch(/^\d+\.\d+/);
});
