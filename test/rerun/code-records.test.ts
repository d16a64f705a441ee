import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { changesSinceAsked } from '../../src/effects/code/since-asked.ts';
import { repository } from '../git/repository.ts';
import { sh } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';

async function asking(ws) {
  const { runId, questions } = await ws.run([sh('make', 'echo made > made.txt'), { id: 'gate', type: 'suspend' }]);
  const host = { root: ws.root, env: ws.env, home: ws.env.BATON_HOME, dataDir: ws.stored() };
  return () => changesSinceAsked(host, runId, questions[0].askedAt);
}

test('a waiting run knows the files, the commit and the branch that it asked about', async () => {
  const ws = repository({ 'a.txt': 'one\n', 'b c.txt': 'two\n', '.gitignore': '*.log\n' });
  const changes = await asking(ws);
  ws.write('x.log', 'ignored');
  ws.write('made.txt', 'made\n');
  expect(await changes()).toEqual({ files: [] });
  ws.write('a.txt', 'edited\n');
  rmSync(ws.path('b c.txt'));
  expect(await changes()).toEqual({ files: ['a.txt', 'b c.txt'] });
  ws.git('checkout', '-qb', 'other');
  ws.commit({ 'b c.txt': 'two\n' });
  expect(await changes()).toEqual({
    files: ['a.txt'],
    branch: { from: 'main', to: 'other' },
    commit: { from: ws.git('rev-parse', 'main'), to: ws.git('rev-parse', 'other') },
  });
});

test('outside git it knows the files', async () => {
  const ws = workspace({ 'a.txt': 'one\n', 'b.txt': 'two\n' });
  const changes = await asking(ws);
  ws.write('a.txt', 'edited\n');
  expect(await changes()).toEqual({ files: ['a.txt'] });
});
