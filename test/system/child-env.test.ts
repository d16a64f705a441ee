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

test('a shell step gets the key only where its "env" passes it on', async () => {
  const ws = withKey();
  const env = { WORKFLOW_ENCRYPTION_KEY: '{{env.WORKFLOW_ENCRYPTION_KEY}}' };
  await ws.run([sh('plain', `${SEEN} > plain`), sh('given', `${SEEN} > given`, { env })]);
  expect([ws.read('plain'), ws.read('given')]).toEqual(['o[]\n', `o[${KEY}]\n`]);
});

test('a git hook does not get the key', async () => {
  const ws = withKey();
  const { git, commit } = asRepository(ws);
  git('checkout', '-qb', 'work');
  commit({ 'a.txt': 'a' });
  git('checkout', '-q', 'main');
  chmodSync(ws.write('.git/hooks/post-merge', `#!/bin/sh\n${SEEN} > .git/seen\n`), 0o755);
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
