import { existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { inWorktree } from '../../src/effects/worktree/worktree.ts';
import { sql } from '../support/sql.ts';
import { plainRepository, put, repository } from './repository.ts';

vi.setConfig({ testTimeout: 60_000 });
const read = (...path) => readFileSync(join(...path), 'utf8');

test('commits what is left on top of the agent’s commits, and describes odd names, renames and binaries', async () => {
  const repo = repository();
  repo.git('config', 'color.ui', 'always');
  const odd = '-é "1\t2\t\n*.txt';
  const output = await repo.edit((dir) => {
    put(dir, { 'a.txt': 'uno\ndos\n' });
    repo.gitIn(dir, 'checkout', '-qb', 'own');
    repo.gitIn(dir, 'commit', '-qam', 'Own');
    renameSync(join(dir, 'b.txt'), join(dir, 'c.txt'));
    put(dir, { [odd]: 'x\n', 'p.bin': Buffer.from([0, 1, 2]) });
  });
  expect(output).toMatchObject({ changed: true, files: [odd, 'a.txt', 'c.txt', 'p.bin'], insertions: 3, deletions: 1 });
  expect(output.diff).toContain('-one\n+uno\n+dos\n');
  expect(repo.git('log', '--format=%an', `main..${output.branch}`)).toBe('Baton\nAnn');
  expect(output.worktreeDir.startsWith(repo.root)).toBe(false);
  expect([repo.status(), repo.read('a.txt')]).toEqual(['', 'one\n']);
});

test('an unchanged worktree is removed, and its session goes on in the same place', async () => {
  const repo = repository();
  let first;
  const output = await repo.edit((dir, context) => context.note({ sessionId: (first = dir) && 'ses_1' }));
  expect(output).toMatchObject({ changed: false, branch: null, worktreeDir: null, files: [], diff: '' });
  expect([existsSync(first), repo.branches()]).toEqual([false, ['main']]);
  await repo.edit({ 'c.txt': 'c' }, repo.context(), { session: 'ses_1' });
  const third = await repo.edit({ 'd.txt': 'd' }, repo.context(), { session: 'ses_1', worktree: true });
  expect(third).toMatchObject({ worktreeDir: first, files: ['c.txt', 'd.txt'] });
  await expect(repo.edit({}, repo.context(), { session: 'ses_2', worktree: true })).rejects.toThrow('began in the');
});

test('a subfolder of a linked worktree lends its OpenCode files, which stay out of every commit', async () => {
  const repo = repository({ 'app/opencode.json': '{}', 'app/.opencode/agents/old.md': 'old', 'top.txt': '' });
  const root = join(repo.base, 'linked', 'app');
  repo.git('worktree', 'add', '-q', join(root, '..'));
  const lent = {
    '.opencode/agents/old.md': 'edited',
    '.opencode/agents/new.md': 'new',
    '.opencode/node_modules/x': '',
  };
  put(root, { ...lent, '.opencode/agents/asked.md': 'before' });
  const output = await repo.edit((dir) => {
    for (const [name, text] of Object.entries(lent)) expect(read(dir, name)).toBe(text);
    expect(repo.gitIn(dir, 'status', '-s')).toBe('');
    put(dir, { 'opencode.json': '{\n"$schema": "https://opencode.ai/config.json",}', 'x.txt': 'x', '../top.txt': 'x' });
    repo.gitIn(dir, 'add', '-A');
    repo.gitIn(dir, 'commit', '-qam', 'Own');
    put(dir, { '.opencode/agents/asked.md': 'after' });
  }, repo.context({ root }));
  expect(output.files).toEqual(['.opencode/agents/asked.md', 'x.txt', '../top.txt']);
  expect(await repo.edit({}, repo.context({ root }))).toMatchObject({ changed: false });
  for (const [name, text] of Object.entries(lent)) expect(read(root, name)).toBe(text);
});

test('twelve start at once, and the one whose commit fails keeps its worktree', async () => {
  const repo = repository();
  repo.hook('pre-commit', 'if test -e 7.txt; then echo "no sevens"; exit 1; fi');
  let [started, release] = [0];
  const all = new Promise((resolve) => (release = resolve));
  const work = (index) => async (dir) => {
    if (++started === 12) release();
    await all;
    put(dir, { [`${index}.txt`]: 'x' });
  };
  const results = await Promise.allSettled(Array.from({ length: 12 }, (_, index) => repo.edit(work(index))));
  const [{ reason }] = results.splice(7, 1);
  expect(results.map(({ value }) => value.files.length)).toEqual(Array(11).fill(1));
  expect(reason.message).toContain('no sevens');
  expect(reason.message).toContain(reason.output.worktreeDir);
  expect(read(reason.output.worktreeDir, '7.txt')).toBe('x');
});

test('a cancel ends a hanging hook, recovery commits nothing, and the next try goes on from there', async () => {
  const repo = plainRepository();
  repo.hook('pre-commit', `touch "${repo.base}/hooked"; sleep 600`);
  const context = repo.context();
  const cancelled = repo.edit({ 'c.txt': 'c' }, context).catch((error) => error);
  await vi.waitUntil(() => existsSync(join(repo.base, 'hooked')), 30_000);
  context.abort();
  await cancelled;
  const { dir, branch, base } = context.handle.worktree;
  expect(context.log).toContain(dir);
  rmSync(repo.path('.git/hooks/pre-commit'));
  const { runId } = context;
  expect(await inWorktree({ worktree: true }, repo.context({ runId }), async () => undefined)).toBeUndefined();
  expect(repo.git('rev-parse', branch)).toBe(base);
  const output = await repo.edit({ 'd.txt': 'd' }, repo.context({ runId, key: 'main/step~2' }));
  expect(output).toMatchObject({ branch, files: ['c.txt', 'd.txt'] });
});

test('a run with unmerged work outlives purge and delete, until it is merged by hand', async () => {
  const repo = repository();
  const steps = [{ id: 'a', type: 'wait', durationMs: 0 }];
  const [{ runId }, plain] = [await repo.run(steps), await repo.run(steps)];
  const { branch, worktreeDir } = await repo.edit({ 'c.txt': 'c' }, repo.context({ runId }));
  sql(repo, 'UPDATE baton_runs SET ended_at = 1000');
  const app = await repo.open({ recover: true });
  await vi.waitFor(() => expect(app.run(plain.runId)).rejects.toThrow('no run'), 30_000);
  await expect(app.deleteRun(runId)).rejects.toThrow(worktreeDir);
  repo.git('merge', branch);
  await app.deleteRun(runId);
  expect([existsSync(join(worktreeDir, '..')), repo.branches()]).toEqual([false, ['main']]);
});

test('started from a git hook, or after its folder was deleted, it leaves the user’s index alone', async () => {
  const repo = repository();
  const context = repo.context();
  context.host.env = { ...context.host.env, GIT_DIR: repo.path('.git'), GIT_INDEX_FILE: repo.path('.git/index') };
  rmSync((await repo.edit({ 'c.txt': 'c' }, context)).worktreeDir, { recursive: true });
  expect((await repo.edit({ 'd.txt': 'd' }, context)).files).toEqual(['c.txt', 'd.txt']);
  expect(repo.status()).toBe('');
});

test.each(['reset', 'reset --hard', 'stash -u', 'clean -fdx'])(
  'lent files are no work after "git %s"',
  async (command) => {
    const repo = repository({ 'opencode.json': '{}', 'AGENTS.md': 'old', '.gitignore': 'out' });
    put(repo.root, { 'AGENTS.md': 'new', '.opencode/agents/new.md': 'new' });
    const output = await repo.edit((dir) => {
      repo.gitIn(dir, ...command.split(' '));
      put(dir, { 'c.txt': 'c' });
    });
    expect(output.files).toEqual(['c.txt']);
  },
);
