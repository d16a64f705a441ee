import { existsSync, rmSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { merge } from '../../src/effects/worktree/merge.ts';
import { writtenByGit } from '../../src/triggers/file/git-writes.ts';
import { baton } from '../support/cli.ts';
import { workspace } from '../support/workspace.ts';
import { armed } from '../triggers/file-support.ts';
import { asRepository, plainRepository, put, repository } from './repository.ts';

vi.setConfig({ testTimeout: 60_000 });
const land = (repo, branches, squash?) => merge.run({ branches, failOnConflict: false, squash }, repo.context());

async function killOnceLanded(repo) {
  repo.hook(
    'post-merge',
    'test ! -e .git/once || exit 0; touch .git/once .git/held; while test -e .git/held; do sleep 0.05; done',
  );
  const killed = baton(repo, ['run', 'land']);
  await vi.waitUntil(() => repo.exists('.git/held'), 30_000);
  killed.child.kill('SIGKILL');
  rmSync(repo.path('.git/held'));
  await killed;
}

test('a conflict leaves no trace, the rest land, and running it again is harmless', async () => {
  const repo = repository();
  const edits = await Promise.all([{ 'a.txt': 'x' }, { 'a.txt': 'y' }, { 'c.txt': 'c' }, {}].map((f) => repo.edit(f)));
  const [first, second, third] = edits.map(({ branch }) => branch);
  const given = [null, '', {}, { data: { branch: 'no' } }, { results: edits.map((fix) => ({ fix })) }, first];
  const conflicts = [{ branch: second, files: ['a.txt'] }];
  const merged = [
    { branch: first, files: ['a.txt'] },
    { branch: third, files: ['c.txt'] },
  ];
  expect(await land(repo, given)).toEqual({ merged, conflicts, skipped: [] });
  expect([repo.status(), repo.read('a.txt'), repo.branches()]).toEqual(['', 'x', [second, 'main']]);
  expect(edits.slice(0, 3).map(({ worktreeDir }) => existsSync(worktreeDir))).toEqual([false, true, false]);
  expect(await writtenByGit(repo, ['a.txt', 'c.txt'])).toEqual(new Set(['a.txt', 'c.txt']));

  const head = repo.git('rev-parse', 'HEAD');
  expect(await land(repo, edits)).toMatchObject({ merged: [{ branch: first }, { branch: third }], conflicts });
  expect(repo.git('rev-parse', 'HEAD')).toBe(head);
});

test('uncommitted work is left as it is, and a branch that touches it is skipped', async () => {
  const repo = repository();
  repo.git('config', 'merge.autoStash', 'true');
  const names = ['a.txt', 'b.txt', 'new.txt', 'ignored.txt', 'free.txt'];
  const edits = await Promise.all(names.map((name) => repo.edit({ [name]: 'theirs' })));
  repo.commit({ '.gitignore': 'ignored.txt' });
  for (const name of names.slice(0, 4)) repo.write(name, 'mine');
  repo.git('add', 'b.txt');
  const before = repo.status();
  const { merged, skipped } = await land(repo, edits);
  expect(merged).toMatchObject([{ files: ['free.txt'] }]);
  expect(skipped.map(({ files }) => files)).toEqual([['a.txt'], ['b.txt'], ['new.txt'], []]);
  expect(skipped[3].reason).toContain('ignored.txt');
  expect(names.map(repo.read)).toEqual(['mine', 'mine', 'mine', 'mine', 'theirs']);
  expect([repo.status(), repo.git('stash', 'list')]).toEqual([before, '']);
});

test('says why it skips', async () => {
  const repo = plainRepository();
  const reasons = async (branches) => (await land(repo, branches)).skipped.map(({ reason }) => reason).join('|');
  const edit = await repo.edit({ 'a.txt': 'x' });
  expect(await reasons(['--abort', 'main~0'])).toBe('There is no such branch.|There is no such branch.');
  repo.commit({ 'a.txt': 'y' });
  expect(() => repo.git('merge', edit.branch)).toThrow();
  expect(await reasons(edit)).toContain('A merge is in progress');
  repo.git('merge', '--abort');
  expect(() => repo.git('rebase', edit.branch)).toThrow();
  expect(await reasons(edit)).toContain('A rebase is in progress');
  repo.git('rebase', '--abort');
  repo.git('checkout', '--detach');
  expect(await reasons(edit)).toContain('detached');
  put(edit.worktreeDir, { 'more.txt': '' });
  expect(await reasons(edit)).toContain(edit.worktreeDir);
  await repo.edit(async (_, { handle }) => expect(await reasons(handle.worktree)).toContain('still working'));
});

test('merges that start at once all land, also on files that a killed merge had staged', async () => {
  const repo = repository();
  const edits = await Promise.all([1, 2, 3].map((name) => repo.edit({ [name]: 'x' })));
  repo.git('checkout', edits[0].branch, '--', '1');
  const outputs = await Promise.all(edits.map((edit) => land(repo, edit)));
  expect(outputs.map(({ merged }) => merged[0].files)).toEqual([['1'], ['2'], ['3']]);
  expect([repo.status(), repo.branches()]).toEqual(['', ['main']]);
});

test('the step fails on a conflict unless told otherwise, and keeps the user’s own branches', async () => {
  const repo = repository();
  const { branch } = await repo.edit({ 'a.txt': 'x' });
  repo.git('checkout', '-qb', 'mine');
  repo.commit({ 'a.txt': 'y' });
  repo.git('checkout', 'main');
  const step = { id: 'land', type: 'merge', branches: ['mine', branch] };
  const { steps } = await repo.run([step]);
  expect(steps.land).toMatchObject({ status: 'failed', output: { merged: [{ branch: 'mine' }] } });
  expect(steps.land.error).toContain('conflicts in a.txt');
  expect((await repo.run([{ ...step, failOnConflict: false }])).status).toBe('completed');
  expect(repo.branches()).toContain('mine');
});

test('a process killed between two branches is carried on, and its locks hold nothing up', async () => {
  const repo = repository();
  const edits = await Promise.all([1, 2].map((name) => repo.edit({ [name]: 'x' })));
  repo.define('land', [{ id: 'land', type: 'merge', branches: edits.map(({ branch }) => branch) }]);
  await killOnceLanded(repo);
  const app = await repo.open({ recover: true });
  const report = await app.settled((await app.runs())[0].runId);
  expect(report.steps.land.output.merged).toHaveLength(2);
  expect([repo.status(), repo.branches()]).toEqual(['', ['main']]);
});

test('squash lands all that can land as one commit, once, and keeps the other worktrees', async () => {
  const repo = repository();
  const work = [
    { 'a.txt': 'x' },
    { 'a.txt': 'y' },
    { 'b.txt': 'x', 'c.txt': 'lost' },
    { 'out/x': 'x' },
    { 'c.txt': 'c' },
  ];
  const edits = await Promise.all(work.map((files) => repo.edit(files)));
  const [first, conflicting, edited, ignored, last] = edits.map(({ branch }) => branch);
  repo.commit({ '.gitignore': 'out' });
  for (const name of ['b.txt', 'out/x', 'staged.txt']) repo.write(name, 'mine');
  repo.git('add', 'staged.txt');
  const [status, head] = [repo.status(), repo.git('rev-parse', 'HEAD')];
  expect(await land(repo, edits, '# All of it\n\n--amend')).toMatchObject({
    merged: [
      { branch: first, files: ['a.txt'] },
      { branch: last, files: ['c.txt'] },
    ],
    conflicts: [{ branch: conflicting, files: ['a.txt'] }],
    skipped: [
      { branch: edited, files: ['b.txt'] },
      { branch: ignored, files: ['out/x'] },
    ],
  });
  expect(repo.git('log', '-1', '--format=%P %B')).toBe(`${head} # All of it\n\n--amend`);
  expect(['a.txt', 'b.txt', 'c.txt', 'out/x'].map(repo.read)).toEqual(['x', 'mine', 'c', 'mine']);
  expect(edits.map(({ worktreeDir }) => existsSync(worktreeDir))).toEqual([false, true, true, true, false]);

  expect((await land(repo, edits, 'Again')).merged).toMatchObject([{ branch: first }, { branch: last }]);
  expect([repo.git('rev-parse', 'HEAD^'), repo.status()]).toEqual([head, status]);
  await expect(land(repo, edits, ' ')).rejects.toThrow('Give the commit a message');
});

test('a squash that git refuses removes nothing, and takes up the files that a killed one had staged', async () => {
  const repo = plainRepository({ 'a.txt': '1\n2\n3\n4\n' });
  const edits = await Promise.all(['x\n2\n3\n4\n', '1\n2\n3\ny\n'].map((text) => repo.edit({ 'a.txt': text })));
  repo.hook('reference-transaction', 'test "$1" != prepared || ! grep -q refs/heads/main');
  expect((await land(repo, edits, 'Both')).skipped).toHaveLength(2);
  expect([repo.branches().length, repo.status()]).toEqual([3, 'M  a.txt']);
  rmSync(repo.path('.git/hooks/reference-transaction'));
  expect((await land(repo, edits, 'Both')).merged).toHaveLength(2);
  expect([repo.branches(), repo.status(), repo.read('a.txt')]).toEqual([['main'], '', 'x\n2\n3\ny\n']);
});

test('a squash that was killed once it had landed lands nothing again, even after a revert', async () => {
  const repo = plainRepository();
  const [own, other] = await Promise.all([1, 2].map((name) => repo.edit({ [name]: 'x' })));
  repo.git('branch', 'mine', other.branch);
  repo.define('land', [{ id: 'land', type: 'merge', branches: [own.branch, 'mine'], squash: 'Both' }]);
  await killOnceLanded(repo);
  repo.git('revert', '--no-edit', 'HEAD');
  const app = await repo.open({ recover: true });
  expect((await app.settled((await app.runs())[0].runId)).steps.land.output.merged).toHaveLength(2);
  expect(repo.git('log', '-3', '--format=%s')).toBe('Revert "Both"\nBoth\nWork');
  expect(repo.branches()).toEqual([other.branch, 'main', 'mine']);
});

test.for([true, false])('squash: %s is no commit message', async (squash) => {
  const steps = [{ id: 'land', type: 'merge', branches: 'x', squash }];
  await expect(workspace().start(steps)).rejects.toThrow('a commit message');
});

test('no repository, or no commit, is an error before the run', async () => {
  const steps = [{ id: 'land', type: 'merge', branches: 'x' }];
  await expect(workspace().start(steps)).rejects.toThrow(/Step "land".*git init/s);
  const repo = repository();
  repo.git('checkout', '--orphan', 'empty');
  await expect(repo.start(steps)).rejects.toThrow('no commit yet');
});

test('what a merge writes does not fire the trigger that led to it', async (context) => {
  let repo;
  const steps = [{ id: 'land', type: 'merge', branches: ['one', 'two'] }];
  const t = await armed(context, {}, steps, { files: { 'src/a.ts': '' }, prepare: (ws) => (repo = asRepository(ws)) });
  for (const name of ['one', 'two']) repo.git('branch', name, (await repo.edit({ [`src/${name}.ts`]: 'x' })).branch);
  await t.save('src/a.ts');
  await t.statuses(['completed']);
  await t.quiet();
  expect([repo.read('src/two.ts'), await t.batches()]).toEqual(['x', [['src/a.ts']]]);
});
