import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { repository } from './repository.ts';

vi.setConfig({ testTimeout: 120_000 });
const sh = (id, command, more = {}) => ({ id, type: 'shell', command, ...more });

test('every step works in the worktree, and what is left is committed', async () => {
  const repo = repository();
  repo.write('a.txt', 'mine\n');
  repo.define('inner', [sh('add', 'echo nested > nested.txt')]);
  const run = await repo.run(
    {
      worktree: { branch: 'fix/{{inputs.issue}}', setup: 'echo {{inputs.issue}} > {{run.artifacts}}/setup.txt' },
      steps: [
        sh('where', 'pwd; git branch --show-current; echo {{run.dir}} {{run.branch}}; cat a.txt {{run.artifacts}}/*'),
        { id: 'write', type: 'file', action: 'write', path: 'b.txt', content: 'fixed\n' },
        { id: 'inner', type: 'workflow', workflow: 'inner' },
      ],
      finally: [sh('last', 'echo last > last.txt')],
    },
    { issue: '12' },
  );
  expect(run.error).toBeNull();
  const { dir, base } = run.worktree;
  expect(run.worktree).toMatchObject({ branch: 'fix/12', target: 'main', base: repo.git('rev-parse', 'HEAD') });
  expect(run.steps.where.output.stdout.split('\n')).toEqual([dir, 'fix/12', `${dir} fix/12`, 'one', '12']);
  expect(repo.git('diff', '--name-only', base, 'fix/12').split('\n')).toEqual(['b.txt', 'last.txt', 'nested.txt']);
  expect(repo.gitIn(dir, 'status', '--porcelain')).toBe('');
  expect([repo.read('a.txt'), repo.read('b.txt'), repo.exists('last.txt')]).toEqual(['mine\n', 'two\n', false]);
});

test('any workflow can be given a worktree, which goes if nothing changed', async () => {
  const repo = repository();
  repo.define('look', [sh('where', 'pwd')]);
  const app = await repo.app();
  const run = await app.settled(await app.start({ workflow: 'look', source: 'test', worktree: true }));
  expect(run.worktree).toMatchObject({ dir: run.steps.where.output.stdout, removed: true });
  expect([existsSync(run.worktree.dir), repo.branches()]).toEqual([false, ['main']]);
});

test('a rerun goes on in the same worktree, with its work, set-up and artifacts', async () => {
  const repo = repository();
  const count = (name) => `echo ${name} >> {{run.artifacts}}/ran`;
  const steps = (check) => [sh('work', `${count('work')}; echo work > work.txt`), sh('check', check)];
  const worktree = { setup: count('setup') };
  const first = await repo.run({ worktree, steps: steps('false') });
  expect(first.status).toBe('failed');
  repo.define('test', { worktree, steps: steps('cat work.txt {{run.artifacts}}/ran') });
  const app = await repo.app();
  expect((await app.planRerun(first.runId, { source: 'test' })).steps.map(({ fate }) => fate)).toEqual([
    'reused',
    'runs',
  ]);
  const second = await app.settled(await app.rerun(first.runId, { source: 'test' }));
  expect(second.steps.check.output.stdout).toBe('work\nsetup\nwork');
  expect(second.worktree).toEqual(first.worktree);
  await app.deleteRun(first.runId);
  await expect(app.deleteRun(second.runId)).rejects.toThrow('not merged');
  expect(readFileSync(join(second.worktree.dir, 'work.txt'), 'utf8')).toBe('work\n');
});
