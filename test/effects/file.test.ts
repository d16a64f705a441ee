import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { file } from '../../src/effects/file.ts';
import { effectContext, emptyRoot } from '../support/effect-context.ts';

let root;
beforeEach(() => void (root = emptyRoot()));
const at = (path) => join(root, path);
const run = (action, path, options = {}) => file.run({ type: 'file', action, path, ...options }, effectContext(root));

test.each([
  ['text', 'é\r\n\n', 'é\r\n\n'],
  ['nothing', '', ''],
  ['a number', 1.5, '1.5'],
  ['an object', { a: [1] }, '{\n  "a": [\n    1\n  ]\n}\n'],
  ['a large text', '日'.repeat(500_000), '日'.repeat(500_000)],
])('%s is written into new folders, read and deleted', async (_, content, text) => {
  expect(await run('write', '..a/b/c', { content })).toEqual({ success: true });
  expect((await run('read', at('..a/b/c'))).content === text).toBe(true);
  for (let time = 0; time < 2; time++) expect(await run('delete', '..a/b/c')).toEqual({ success: true });
  expect(fs.readdirSync(at('..a/b'))).toEqual([]);
});

test('a write replaces the file at once, keeps its mode and goes through a link', async () => {
  fs.writeFileSync(at('real'), 'old', { mode: 0o750 });
  fs.symlinkSync('real', at('link'));
  const reader = fs.openSync(at('real'), 'r');
  await run('write', 'link', { content: 'new' });
  expect([fs.readFileSync(reader, 'utf8'), fs.readFileSync(at('real'), 'utf8')]).toEqual(['old', 'new']);
  expect(fs.statSync(at('real')).mode & 0o777).toBe(0o750);
  fs.closeSync(reader);
});

test('deleting a link removes the link alone', async () => {
  fs.writeFileSync(at('../kept'), '');
  fs.symlinkSync('../kept', at('link'));
  await run('delete', 'link');
  expect([fs.readdirSync(root), fs.existsSync(at('../kept'))]).toEqual([[], true]);
});

test.each(['../new', 'up/new', 'up/deep/new', 'dangling', 'winding'])('%s needs allowOutside', async (path) => {
  fs.symlinkSync('..', at('up'));
  fs.symlinkSync('../new', at('dangling'));
  fs.symlinkSync('.', at('here'));
  fs.symlinkSync('here/../new', at('winding'));
  await expect(run('write', path, { content: 'a' })).rejects.toThrow('allowOutside');
  expect(fs.readdirSync(at('..'))).toHaveLength(1);
  await run('write', path, { content: 'a', allowOutside: true });
  await expect(run('read', path)).rejects.toThrow('allowOutside');
  expect(await run('read', path, { allowOutside: true })).toEqual({ content: 'a' });
  if (path.endsWith('new')) await expect(run('delete', path)).rejects.toThrow('allowOutside');
});

test('a workspace that is reached through a link is still inside itself', async () => {
  fs.symlinkSync(root, at('../linked'));
  root = at('../linked');
  expect(await run('write', 'a', { content: '' })).toEqual({ success: true });
});

test.each([
  ['read', 'nope', 'Cannot read "nope": there is no such file'],
  ['read', 'fifo', 'a pipe'],
  ['write', 'fifo', 'a pipe'],
  ['read', 'fifo/a', 'not a folder'],
  ['read', 'circle', 'circle'],
  ['read', 'a\0', 'NUL'],
  ['delete', '.', 'a folder'],
  ['write', 'a', 'no "content"'],
])('%s of %j is explained', async (action, path, message) => {
  execFileSync('mkfifo', [at('fifo')]);
  fs.symlinkSync('circle', at('circle'));
  await expect(run(action, path)).rejects.toThrow(message);
});
