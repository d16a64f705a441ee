import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { liveIn } from '../support/lived-in.ts';
import { workspace } from '../support/workspace.ts';

test('the tests’ repository has working hooks, a submodule, a remote and unfinished work', async () => {
  const repo = liveIn(workspace({ 'a.txt': 'one\n' }));
  const identity = ['-c', 'user.name=Ann', '-c', 'user.email=ann@example.com'];
  function commit(text, message) {
    repo.write('a.txt', text);
    const options = { cwd: repo.root, env: repo.env, stdio: 'pipe' };
    execFileSync('git', [...identity, 'commit', '-m', message, 'a.txt'], options);
  }
  expect(() => commit('FIXME', 'fix: a')).toThrow('no FIXME');
  expect(() => commit('two', 'Change a.txt')).toThrow('type-empty');
  commit('two', 'fix: a');
  await repo.installCommitlint();
  expect(() => commit('three', 'fix: a.')).toThrow('subject-full-stop');
  repo.commit();
  repo.git('push', '-q');
  expect(repo.gitIn(repo.remote, 'show', 'main:a.txt')).toBe('three');
  expect([repo.status(), repo.gitIn(repo.path('vendor/lib'), 'ls-files')]).toEqual(['', 'lib.txt']);
});
