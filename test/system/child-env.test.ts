import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { childEnv } from '../../src/system/child-env.ts';
import { asRepository } from '../git/repository.ts';
import { baton } from '../support/cli.ts';
import { sh } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';

const KEY = 'k'.repeat(32);
const withKey = (files = {}, env = {}) => workspace(files, { WORKFLOW_ENCRYPTION_KEY: KEY, OTHER: 'o', ...env });
const SEEN = 'echo "$OTHER[$WORKFLOW_ENCRYPTION_KEY]"';

test('the key is withheld in any letter case', () => {
  expect(childEnv({ Workflow_Encryption_Key: KEY, A: '', B: undefined })).toStrictEqual({ A: '' });
});

test('no step gets the key, by its environment, a template or a script', async () => {
  const ws = withKey();
  const script = {
    id: 'script',
    type: 'eval',
    script: 'return Object.values(env).some((value) => /^k+$/.test(value))',
  };
  const { result } = await ws.run({
    secrets: ['env.WORKFLOW_ENCRYPTION_KEY'],
    steps: [sh('plain', `${SEEN} > plain`), script],
  });
  expect([ws.read('plain'), result]).toEqual(['o[]\n', false]);
  const env = { INNER: '{{env.WORKFLOW_ENCRYPTION_KEY}}' };
  await expect(ws.run([sh('given', 'true', { env })])).rejects.toThrow('No step may read WORKFLOW_ENCRYPTION_KEY');
});

test('a git hook does not get the key', async () => {
  const ws = withKey();
  const { git, commit, hook } = asRepository(ws);
  git('checkout', '-qb', 'work');
  commit({ 'a.txt': 'a' });
  git('checkout', '-q', 'main');
  hook('post-merge', `${SEEN} > .git/seen`);
  await ws.run([{ id: 'land', type: 'merge', branches: ['work'] }]);
  expect(ws.read('.git/seen')).toBe('o[]\n');
});

test('a definition in code does not get the key', async () => {
  const ws = withKey({
    '.opencode/workflows/coded.js': `const { OTHER, WORKFLOW_ENCRYPTION_KEY: key = '' } = process.env;
      export default { id: 'coded', steps: [{ id: 'a', type: 'file', action: 'write', path: 'seen', content: OTHER + key }] };`,
  });
  await baton(ws, ['run', 'coded']);
  expect(ws.read('seen')).toBe('o');
});

test('the programs that doctor tries do not get the key', async () => {
  const ws = withKey({}, { BATON_OPENCODE: './program', BATON_SHELL: './program' });
  chmodSync(ws.write('program', `#!/bin/sh\n${SEEN} >> "$HOME/seen"\n`), 0o755);
  await baton(ws, ['doctor']);
  expect(ws.read('../home/seen')).toBe('o[]\no[]\n');
});
