import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { baton } from '../support/cli.ts';
import { workspace } from '../support/workspace.ts';

test('an input from the staged diff is filled unless it is given, and nothing staged is refused', async () => {
  const ws = workspace({ 'staged.txt': 'one\n', 'other.txt': 'two\n' });
  const git = (...args) => execFileSync('git', args, { cwd: ws.root, env: ws.env });
  ws.define('keep', {
    inputs: { diff: { type: 'string', from: 'stagedDiff' } },
    steps: [{ id: 'keep', type: 'shell', command: 'printf %s {{inputs.diff}} > kept' }],
  });
  git('init', '-q');
  git('config', 'color.ui', 'always');
  expect(await baton(ws, ['run', 'keep'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('No changes are staged'),
  });

  git('add', 'staged.txt');
  await baton(ws, ['run', 'keep']);
  expect(ws.read('kept')).toMatch(/^diff --git a\/staged.txt b\/staged.txt\n.*\n\+one\n$/s);
  await baton(ws, ['run', 'keep', 'diff=mine']);
  expect(ws.read('kept')).toBe('mine');
});
