import { chmodSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { oldGitFolder } from '../../scripts/old-git.mjs';
import { merge } from '../../src/effects/worktree/merge.ts';
import { baton } from '../support/cli.ts';
import { sh } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';
import { asRepository, put, repository } from './repository.ts';

vi.setConfig({ testTimeout: 90_000 });
const oldGit = await oldGitFolder();
const approveAndMerge = (branches, more) => [
  { id: 'ok', type: 'suspend', message: 'Merge?' },
  { id: 'land', type: 'merge', branches, ...more },
];
const filesOf = (repo, branch) => repo.git('diff', '--name-only', 'origin/main', branch).split('\n');

async function answer(repo, { runId }, request) {
  const app = await repo.app();
  await app.resume(runId, request);
  return app.settled(runId);
}

/** Work that started on `feature`, whose own commit is unfinished. The user has since gone back to `main`. */
async function startedOnFeature() {
  const repo = repository();
  repo.git('push', '-q');
  repo.git('switch', '-qc', 'feature');
  repo.commit({ 'unfinished.txt': 'x' });
  const { branch } = await repo.edit({ 'c.txt': 'c' });
  repo.git('switch', '-q', 'main');
  return { repo, branch };
}

test('work lands on the branch that it started from, though another is checked out, and the approval says so', async () => {
  const { repo, branch } = await startedOnFeature();
  const waiting = await repo.run(approveAndMerge(branch));
  expect(waiting.questions[0].message).toContain('lands on feature');
  const { steps } = await answer(repo, waiting);
  expect(steps.land.output.merged).toEqual([{ branch, files: ['c.txt'], into: 'feature' }]);
  expect([filesOf(repo, 'feature'), filesOf(repo, 'main')]).toEqual([['c.txt', 'unfinished.txt'], ['']]);
  expect([repo.status(), repo.branches()]).toEqual(['', ['feature', 'main']]);
  expect((await merge.run({ branches: branch }, repo.context())).merged).toMatchObject([{ files: [] }]);
});

test('a branch that another worktree has checked out moves with its files', async () => {
  const { repo, branch } = await startedOnFeature();
  const other = join(repo.base, 'other');
  repo.git('worktree', 'add', '-q', other, 'feature');
  await merge.run({ branches: branch, squash: 'feat: c' }, repo.context());
  expect([repo.gitIn(other, 'status', '-s'), repo.read('../other/c.txt'), repo.exists('c.txt')]).toEqual([
    '',
    'c',
    false,
  ]);
});

test.for(['into', 'amend', 'deleted'])(
  'only the worktree’s own changes land where its start is missing: %s',
  async (how) => {
    const { repo, branch } = await startedOnFeature();
    if (how === 'deleted') repo.git('branch', '-D', 'feature');
    if (how === 'amend') repo.git('switch', '-qC', 'feature');
    const { merged } = await merge.run({ branches: branch, into: how === 'into' ? 'main' : undefined }, repo.context());
    expect([merged, filesOf(repo, 'HEAD')]).toEqual([[{ branch, files: ['c.txt'] }], ['c.txt']]);
    expect(repo.git('log', '--format=%s', 'origin/main..')).toBe('chore: change c.txt');
    expect([repo.status(), repo.branches().includes(branch)]).toEqual(['', false]);
  },
);

test('where the current branch would do as well, a person is asked', async () => {
  const repo = repository();
  const { branch } = await repo.edit({ 'c.txt': 'c' });
  repo.git('switch', '-qc', 'other');
  async function untilAsked() {
    const [app, runId] = [await repo.app(), await repo.start([{ id: 'land', type: 'merge', branches: branch }])];
    await vi.waitUntil(async () => (await app.run(runId)).questions.length > 0, 30_000);
    return app.run(runId);
  }
  const declined = await answer(repo, await untilAsked(), { choice: 'decline' });
  expect([declined.error, repo.exists('c.txt')]).toEqual([expect.stringContaining('Nobody chose'), false]);
  const waiting = await untilAsked();
  expect(waiting.questions[0].parts[0].options).toEqual(['main', 'other']);
  await answer(repo, waiting, { choice: 'answer', data: ['other'] });
  expect([repo.read('c.txt'), repo.git('diff', '--name-only', 'main', 'other')]).toEqual(['c', 'c.txt']);
  await expect(merge.run({ branches: branch, into: 'nowhere' }, repo.context())).rejects.toThrow('no branch "nowhere"');
});

test('a commit that the approval did not show lands only if a person says so, and a step’s own does', async () => {
  const repo = repository();
  const { branch, worktreeDir } = await repo.edit({ 'c.txt': 'c' });
  const [ok, land] = approveAndMerge(branch);
  async function addWhileWaiting(name, choice) {
    const [app, { runId }] = [await repo.app(), await repo.run([ok, land])];
    put(worktreeDir, { [name]: '' });
    repo.gitIn(worktreeDir, 'add', name);
    repo.gitIn(worktreeDir, 'commit', '-qm', 'Late');
    await app.resume(runId);
    const asks = async () => (await app.run(runId)).questions.find(({ kind }) => kind === 'question');
    expect((await vi.waitUntil(asks, 30_000)).message).toContain(`since it was shown, in ${name}.`);
    return answer(repo, { runId }, { choice: 'answer', data: [choice] });
  }
  expect((await addWhileWaiting('late', 'Skip it')).error).toContain('changed since it was shown');
  expect(repo.exists('c.txt')).toBe(false);
  await addWhileWaiting('later', 'Land it as it is now');
  expect(['c.txt', 'late', 'later'].map(repo.exists)).toEqual([true, true, true]);

  const next = await repo.edit({ 'd.txt': 'd' });
  const command = 'touch own; git add own; git -c user.name=A -c user.email=a@b commit -qm "fix: own"';
  const steps = [ok, sh('own', command, { cwd: next.worktreeDir }), { ...land, branches: next.branch }];
  expect((await answer(repo, await repo.run(steps))).steps.land.output.merged[0].files).toEqual(['d.txt', 'own']);
});

test('a commit made after the step ended is named by the approval, and without one is asked about', async () => {
  const repo = repository();
  const context = repo.context();
  const { branch, worktreeDir } = await repo.edit({ 'c.txt': 'c' }, context);
  put(worktreeDir, { 'c.txt': 'late' });
  repo.gitIn(worktreeDir, 'commit', '-qam', 'Late');
  const ask = async () => undefined;
  await expect(merge.run({ branches: branch }, { ...context, ask })).rejects.toThrow('changed since it was shown');
  const waiting = await repo.run(approveAndMerge(branch));
  expect(waiting.questions[0].message).toContain('since its step ended, in c.txt');
  expect([(await answer(repo, waiting)).error, repo.read('c.txt')]).toEqual([null, 'late']);
});

test.for(['this git', 'git 2.34'])(
  'the approval warns of what will not land, and the result says what did: %s',
  async (which) => {
    const lines = (...changed) => [...'12345678'].map((line) => (changed.includes(line) ? 'x' : line)).join('\n');
    const env = which === 'this git' ? {} : { PATH: oldGit + delimiter + process.env.PATH };
    const repo = asRepository(workspace({ 'a.txt': lines(), 'b.txt': 'two\n' }, env));
    expect(repo.git('--version').includes('2.34.1') || which === 'this git').toBe(true);
    const work = [{ 'a.txt': lines('1') }, { 'b.txt': 'x' }, { 'b.txt': 'y' }, { 'notes/edited.md': 'x' }];
    const [first, second, third, fourth] = (await Promise.all(work.map((files) => repo.edit(files)))).map(
      ({ branch }) => branch,
    );
    repo.git('mv', 'a.txt', 'renamed.txt');
    repo.commit({ 'renamed.txt': lines('8') });
    const waiting = await repo.run(approveAndMerge([first, second, third, fourth]));
    expect(waiting.questions[0].message.split('\n')).toEqual([
      'Merge?',
      '',
      'Warning: as things stand, 2 of 4 branches will not land. The other 2 will, if you approve.',
      `- ${third} conflicts in b.txt.`,
      `- ${fourth}: It touches files that have uncommitted changes. (notes/edited.md)`,
    ]);
    const { error } = await answer(repo, waiting);
    expect(error).toContain(
      `2 of 4 branches landed, and that stays committed:\nMerged ${first} (renamed.txt)\nMerged ${second}`,
    );
    expect([repo.read('renamed.txt'), repo.read('b.txt'), repo.status()]).toEqual([lines('1', '8'), 'x', '']);
    expect((await repo.run(approveAndMerge(first))).questions[0].message).toBe('Merge?');
  },
);

test('a git that is too old is refused before the run, and by doctor', async () => {
  const ws = workspace();
  chmodSync(ws.write('bin/git', '#!/bin/sh\necho git version 2.25.1\n'), 0o755);
  ws.env.PATH = ws.path('bin') + delimiter + ws.env.PATH;
  await expect(ws.start(approveAndMerge('x'))).rejects.toThrow('Git 2.25.1 is too old');
  expect((await baton(ws, ['doctor'])).stdout).toContain('Git 2.25.1 is too old');
});
