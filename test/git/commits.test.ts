import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { merge } from '../../src/effects/worktree/merge.ts';
import { plainRepository, put, repository } from './repository.ts';

vi.setConfig({ testTimeout: 90_000 });
const subjectOf = (repo, branch) => repo.git('log', '-1', '--format=%s', branch);
const failureOf = (edit) => edit.then(expect.unreachable, (error) => error);

test('with no agent at hand, the message passes the real commitlint, and a refusal loses nothing', async () => {
  const repo = repository();
  await repo.installCommitlint();
  const context = repo.context({ key: `main/${'long'.repeat(40)}` });
  const { branch } = await repo.edit({ [`${'deep/'.repeat(20)}README.`]: 'x' }, context);
  expect(subjectOf(repo, branch)).toBe('chore: change one file');
  const { message, output } = await failureOf(repo.edit({ 'c.txt': 'FIXME' }));
  expect([message, readFileSync(join(output.worktreeDir, 'c.txt'), 'utf8')]).toEqual([
    expect.stringContaining('no FIXME'),
    'FIXME',
  ]);
});

test('a plain message follows the history, unless a hook wants another', async () => {
  const repo = plainRepository();
  expect(subjectOf(repo, (await repo.edit({ 'c.txt': 'c' })).branch)).toBe('Change c.txt');
  repo.hook('commit-msg', 'grep -q "^chore: " "$1"');
  expect(subjectOf(repo, (await repo.edit({ 'c.txt': 'c' })).branch)).toBe('chore: change c.txt');
});

test('what a hook mends itself is committed', async () => {
  const repo = repository();
  repo.hook('pre-commit', 'grep -q tidy c.txt || { echo tidy > c.txt; exit 1; }');
  expect((await repo.edit({ 'c.txt': 'messy' })).diff).toContain('+tidy');
});

test('the files of repositories that the agent made land, also where it committed a link to one', async () => {
  const repo = repository();
  const output = await repo.edit((dir) => {
    const init = (folder, commits) => {
      put(dir, { [`${folder}/x.txt`]: 'x' });
      repo.gitIn(join(dir, folder), 'init', '-q');
      if (commits)
        for (const args of [
          ['add', 'x.txt'],
          ['commit', '-qm', 'x'],
        ])
          repo.gitIn(join(dir, folder), ...args);
    };
    init('linked', true);
    repo.gitIn(dir, 'add', '-A');
    repo.gitIn(dir, 'commit', '-qm', 'Link');
    init('new app', false);
    init('new app/inner', false);
    init('used', true);
    repo.gitIn(dir, 'init', '-q', 'blank');
  });
  const files = ['linked/x.txt', 'new app/inner/x.txt', 'new app/x.txt', 'used/x.txt'];
  expect(output.files).toEqual(files);
  await merge.run({ branches: output }, repo.context());
  expect([files.map(repo.read), repo.status(), existsSync(output.worktreeDir)]).toEqual([
    ['x', 'x', 'x', 'x'],
    '',
    false,
  ]);
});

test.for(['edited', 'committed', 'absent'])('work in a submodule fails the step and is kept: %s', async (how) => {
  const repo = repository();
  repo.git('config', 'submodule.vendor/lib.ignore', 'all');
  if (how === 'absent') repo.git('submodule', 'deinit', '-f', 'vendor/lib');
  const work = (dir) => {
    put(dir, { 'vendor/lib/new.txt': 'x' });
    if (how !== 'committed') return;
    repo.gitIn(join(dir, 'vendor/lib'), 'add', '-A');
    repo.gitIn(join(dir, 'vendor/lib'), 'commit', '-qm', 'x');
  };
  const { message, output } = await failureOf(repo.edit(work));
  expect(message).toMatch(/submodule vendor\/lib.*kept in/s);
  expect(readFileSync(join(output.worktreeDir, 'vendor/lib/new.txt'), 'utf8')).toBe('x');
});
