import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkFence } from '../../src/agents/opencode/plugins/folders.embedded.js';
import { workspace } from '../support/workspace.ts';

test('patches, links and relative paths do not lead into the checkout, but Baton’s own folders in it are open', () => {
  const { base, root, path } = workspace();
  const [own, data] = [join(base, 'worktree'), path('.opencode/data')];
  symlinkSync(root, join(base, 'link'));
  const check = (tool, args) => () =>
    checkFence({ closed: [root], open: [own, data], refusal: 'No.' }, own, tool, args);
  const patch = (line) => ({ patchText: `*** Begin Patch\n${line}\n*** End Patch` });
  expect(check('apply_patch', patch(`*** Add File: ${path('new/a.txt')}`))).toThrow('No.');
  expect(check('patch', patch(`*** Update File: a.txt\n*** Move to: ${path('a.txt')}`))).toThrow('No.');
  expect(check('write', { filePath: '../link/a.txt' })).toThrow('No.');
  expect(check('apply_patch', patch(`*** Add File: a.txt\n+${root}`))).not.toThrow();
  expect(check('bash', { command: `cat '${data}/out.txt'` })).not.toThrow();
  expect(check('read', { filePath: path('a.txt') })).not.toThrow();
});
