import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { baton } from '../support/cli.ts';
import { sh } from '../support/steps.ts';
import { plainRepository } from './repository.ts';

vi.setConfig({ testTimeout: 120_000 });
const on = (repo, branch, command) => repo.run({ worktree: { branch }, steps: [sh('work', command)] });

test('a continued branch has the commits of a remote with a relative path, and can be pushed there', async () => {
  const repo = plainRepository();
  repo.git('clone', '-q', '--bare', '.', '../remote.git');
  repo.git('remote', 'add', 'origin', '../remote.git');
  const remote = (...args) => repo.gitIn(join(repo.base, 'remote.git'), ...args);
  const colleague = (parent) =>
    remote('update-ref', 'refs/heads/fix/1', remote('commit-tree', '-p', parent, '-m', 'Theirs', 'main^{tree}'));
  const push = 'git -c user.name=A -c user.email=a@b commit --allow-empty -qm Ours; git push -q origin HEAD';
  for (const parent of ['main', 'fix/1']) {
    colleague(parent);
    expect((await on(repo, 'fix/1', push)).error).toBeNull();
  }
  expect(remote('log', '--format=%s', 'fix/1').split('\n')).toEqual(['Ours', 'Theirs', 'Ours', 'Theirs', 'Work']);
  colleague('fix/1~1');
  expect((await on(repo, 'fix/1', push)).error).toContain('each have commits that the other lacks');
  expect((await on(repo, 'origin/main', push)).error).toContain("would hide the remote's");
});

test('a rerun with another `from` is refused until the work is discarded, and then starts there', async () => {
  const repo = plainRepository();
  repo.git('branch', 'rel');
  repo.commit({ 'main.txt': '' });
  const worktree = { branch: 'fix/1', from: '{{inputs.base}}' };
  const { runId } = await repo.run({ worktree, steps: [sh('work', 'touch new; ls')] }, { base: 'main' });
  const app = await repo.app();
  const rerun = async () => app.settled(await app.rerun(runId, { source: 'test', inputs: { base: 'rel' } }));
  expect((await rerun()).error).toContain(`baton discard ${runId.slice(0, 8)}`);
  await app.discard(runId, { force: true });
  expect((await rerun()).result.stdout).toBe('a.txt\nb.txt\nnew');
});

test('a branch that could not be made is not said to be kept, and a later one of its name is the user’s', async () => {
  const repo = plainRepository();
  repo.git('branch', 'fix');
  const [app, { runId, error }] = [await repo.app(), await on(repo, 'fix/1', 'true')];
  expect(error).toContain('refs/heads/fix');
  await expect(app.land(runId)).rejects.toThrow('no worktree left');
  repo.git('branch', '-m', 'fix', 'fix/1');
  await app.deleteRun(runId);
  expect(repo.branches()).toEqual(['fix/1', 'main']);
});

test('a copy of the repository leaves the original’s worktree alone', async () => {
  const repo = plainRepository();
  const { runId, worktree } = await repo.run({
    worktree: true,
    steps: [{ id: 'gate', type: 'suspend' }, sh('work', 'touch new')],
  });
  await (await repo.app()).close();
  const root = join(repo.base, 'copy');
  cpSync(repo.root, root, { recursive: true });
  const copy = await repo.open({ root });
  await copy.resume(runId);
  expect((await copy.settled(runId)).error).toContain(`belongs to the repository in ${repo.root}.`);
  await expect(copy.discard(runId, { force: true })).rejects.toThrow('belongs to the repository');
  expect(repo.git('diff', '--name-only', 'main', worktree.branch)).toBe('');
});

test('`land --commit` takes files outside a sparse checkout, with the workflow’s message', async () => {
  const repo = plainRepository({ 'x/1': '1', 'y/2': '2' });
  repo.git('sparse-checkout', 'set', 'x');
  const steps = [sh('work', 'mkdir z; touch z/new; false')];
  const { runId } = await repo.run({ worktree: { commit: 'Add z' }, steps });
  await (await repo.app()).land(runId, { commit: true });
  expect(repo.git('show', '--format=%s', '--name-status')).toBe('Add z\n\nA\tz/new');
});

test('`baton validate` checks the repository’s set-up', async () => {
  const { code, stdout } = await baton(plainRepository({ '.opencode/worktree.yaml': '\nsetpu: true\n' }), ['validate']);
  expect([code, stdout]).toEqual([2, expect.stringMatching(/worktree\.yaml:2.*"setup"/)]);
});
