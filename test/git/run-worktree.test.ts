import { existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { boxIdOfKey } from '../../src/diagram/diagram.ts';
import { nameOf } from '../../src/views/labels.ts';
import { RunTree } from '../../src/views/run-tree.ts';
import { baton, killedAfterCommit } from '../support/cli.ts';
import { liveIn } from '../support/lived-in.ts';
import { sh } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';
import { plainRepository, repository } from './repository.ts';

vi.setConfig({ testTimeout: 120_000 });
const gate = { id: 'gate', type: 'suspend' };
const changed = ({ sets }) => sets.map(({ branch, files }) => [branch, ...files.map(({ after }) => after.path)]);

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
  const trial = await app.settled(await app.tryStep({ workflow: 'test', step: 'check', source: 'test' }));
  expect(trial.result.stdout).toBe('work\nsetup\nwork');
  expect(repo.gitIn(first.worktree.dir, 'status', '--short')).toBe('?? work.txt');
  await expect(app.deleteRun(trial.runId)).rejects.toThrow('not merged');
  expect((await app.planRerun(first.runId, { source: 'test' })).steps.map(({ fate }) => fate)).toEqual([
    'reused',
    'runs',
  ]);
  const second = await app.settled(await app.rerun(first.runId, { source: 'test', inDoubt: 'reuse' }));
  expect(second.steps.check.output.stdout).toBe('work\nsetup\nwork');
  expect(second.worktree).toEqual(first.worktree);
  for (const { runId } of [first, trial]) await app.deleteRun(runId);
  expect((await app.artifacts(second.runId)).files).toMatchObject([{ path: 'ran', bytes: 11 }]);
  await expect(app.deleteRun(second.runId)).rejects.toThrow('not merged');
  expect(readFileSync(join(second.worktree.dir, 'work.txt'), 'utf8')).toBe('work\n');

  repo.git('merge', '-q', second.worktree.branch);
  const { dir } = await app.artifacts(second.runId);
  await app.deleteRun(second.runId);
  expect([existsSync(dir), existsSync(second.worktree.dir), repo.branches()]).toEqual([false, false, ['main']]);
});

test('a worktree that was deleted fails the run, and a rerun does all the work again', async () => {
  const repo = repository();
  const steps = [sh('work', 'echo work > work.txt'), gate, sh('check', 'cat work.txt')];
  const { runId, worktree } = await repo.run({ worktree: true, steps });
  rmSync(worktree.top, { recursive: true });
  const app = await repo.app();
  await app.resume(runId);
  expect((await app.settled(runId)).error).toContain('worktree is gone');
  const again = await app.rerun(runId, { source: 'test' });
  expect((await app.settled(again)).status).toBe('suspended');
  await app.resume(again);
  expect((await app.settled(again)).steps.check.output.stdout).toBe('work');
});

test('a waiting run shows its own changes and none of the user’s, and goes on after the repository is moved', async () => {
  const repo = plainRepository({ 'a.txt': 'one\n', 'opencode.json': '{}\n' });
  repo.write('opencode.json', '{ "model": "mine" }\n');
  const work = sh(
    'work',
    'echo 1 > one.txt; git add -A; git -c user.name=A -c user.email=a@b commit -qm One; echo 2 > two.txt',
  );
  const { runId, worktree } = await repo.run({
    worktree: true,
    steps: [work, gate, sh('log', 'git log -1 --format=%s')],
  });
  repo.write('a.txt', 'mine\n');
  const app = await repo.app();
  expect(changed(await app.changes(runId))).toEqual([[worktree.branch, 'one.txt', 'two.txt']]);
  await app.close();
  const root = join(repo.base, 'moved');
  renameSync(repo.root, root);
  const moved = await repo.open({ root });
  await moved.resume(runId);
  expect(await moved.settled(runId)).toMatchObject({ status: 'completed', result: { stdout: 'One' } });
  expect(changed(await moved.changes(runId))).toEqual([[worktree.branch, 'one.txt', 'two.txt']]);
});

test('a branch is continued, unless the user or another run is on it', async () => {
  const repo = plainRepository();
  const on = (branch, ...steps) =>
    repo.run({ worktree: { branch, commit: 'Add to {{inputs.to}}' }, steps }, { to: 'it' });
  const add = sh('add', 'echo more >> a.txt');
  expect((await on('main', add)).error).toContain(`The branch main is checked out in ${repo.root}`);
  expect((await on('--force', add)).error).toContain('git does not take as a name');
  const waiting = await on('topic', add, gate);
  expect((await on('topic', add)).error).toContain(`Run ${waiting.runId.slice(0, 8)} is working on topic`);
  const app = await repo.app();
  await app.cancel(waiting.runId);
  await app.settled(waiting.runId);
  expect((await on('topic', add)).error).toContain('left uncommitted changes on topic');
  repo.gitIn(waiting.worktree.dir, 'commit', '-qam', 'By hand');
  expect((await on('topic', add)).status).toBe('completed');
  expect((await on('topic', sh('look', 'true'))).worktree.removed).toBe(true);
  expect(repo.git('log', '--format=%s', 'topic').split('\n')).toEqual(['Add to it', 'By hand', 'Work']);
  expect([repo.git('show', 'topic:a.txt'), repo.read('a.txt')]).toEqual(['one\nmore\nmore', 'one\n']);
});

test('ten runs at once start from a fresh remote branch, pass the hooks, and leave the checkout alone', async () => {
  const repo = liveIn(workspace());
  const stale = repo.git('rev-parse', 'origin/main');
  repo.git('push', '-q', 'origin', 'main');
  repo.git('update-ref', 'refs/remotes/origin/main', stale);
  repo.define('fix', {
    worktree: { from: 'origin/{{inputs.base}}', branch: 'fix/{{inputs.n}}', copy: ['.env'] },
    steps: [sh('work', 'test -f .env; echo {{inputs.n}} > fixed.txt')],
  });
  const app = await repo.app();
  const run = async (n, base = 'main') =>
    app.settled(await app.start({ workflow: 'fix', inputs: { n, base }, source: 'test' }));
  const runs = await Promise.all([...'0123456789'].map((n) => run(n)));
  for (const [n, { error, worktree }] of runs.entries()) {
    expect([error, worktree.base]).toEqual([null, repo.git('rev-parse', 'main')]);
    expect(repo.git('show', `fix/${n}:fixed.txt`)).toBe(String(n));
  }
  expect(repo.status()).toBe('');
  expect((await run('x', 'nowhere')).error).toContain('cannot start from "origin/nowhere"');

  repo.git('push', '-q', 'origin', 'fix/3:pushed');
  const pushed = await repo.run({ worktree: { branch: 'pushed' }, steps: [sh('read', 'cat fixed.txt')] });
  expect(pushed.result.stdout).toBe('3');
  repo.git('remote', 'set-url', 'origin', join(repo.base, 'gone'));
  const offline = await run('offline');
  expect(offline.status).toBe('completed');
  expect((await app.log(offline.runId, 'worktree/open', 0)).text).toContain('could not be fetched');
});

test('a commit that a hook refuses fails the run, and a rerun keeps the work', async () => {
  const repo = liveIn(workspace());
  const first = await repo.run({ worktree: true, steps: [sh('work', 'echo FIXME > work.txt')] });
  expect(first.error).toContain('could not be committed');
  repo.write(join('..', first.worktree.dir.slice(repo.base.length), 'work.txt'), 'mended\n');
  const app = await repo.app();
  const second = await app.settled(await app.rerun(first.runId, { source: 'test', inDoubt: 'reuse' }));
  expect(second).toMatchObject({ status: 'completed', steps: { work: { reused: true } } });
  expect(repo.git('show', `${second.worktree.branch}:work.txt`)).toBe('mended');
});

test('a called workflow has its own worktree if it asks for one, and runs in its `cwd`', async () => {
  const repo = repository({ 'sub/a.txt': 'one\n' });
  const write = { id: 'write', type: 'file', action: 'write', path: 'a.txt', content: '{{inputs.n}}' };
  repo.define('one', { worktree: { branch: 'fix/{{inputs.n}}' }, steps: [write, sh('where', 'basename "$PWD"')] });
  const runStep = { type: 'workflow', workflow: 'one', cwd: 'sub', inputs: { n: '{{inputs.item}}' } };
  const run = await repo.run([
    { id: 'each', type: 'iterator', items: ['x', 'y'], concurrency: 2, runStep },
    sh('own', 'echo {{run.dir}} {{run.branch}}'),
  ]);
  expect(run.steps.each.output.results.map(({ result }) => result.stdout)).toEqual(['sub', 'sub']);
  expect([repo.git('show', 'fix/x:sub/a.txt'), repo.git('show', 'fix/y:sub/a.txt')]).toEqual(['x', 'y']);
  expect([run.result.stdout, repo.read('sub/a.txt')]).toEqual([`${repo.root} main`, 'one\n']);
});

test('the repository’s `setup` and `copy` apply where a workflow gives none, and a failed one stops the run', async () => {
  const repo = repository({
    '.gitignore': '*.local\n',
    '.opencode/worktree.yaml': 'setup: echo shared > made.local\ncopy: [key.local]\n',
  });
  repo.write('key.local', 'key\n');
  const steps = [sh('read', 'cat *.local')];
  expect((await repo.run({ worktree: true, steps })).result.stdout).toBe('key\nshared');
  expect((await repo.run({ worktree: { setup: 'echo own > made.local', copy: [] }, steps })).result.stdout).toBe('own');
  const failed = await repo.run({ worktree: { setup: 'echo no luck >&2; exit 4' }, steps });
  expect(failed).toMatchObject({
    error: expect.stringMatching(/worktree\/setup.*4/),
    steps: { read: { status: 'pending' } },
  });
  const app = await repo.app();
  expect((await app.log(failed.runId, 'worktree/setup', 0)).text).toBe('no luck\n');
  repo.git('checkout', '-q', '--orphan', 'other');
  repo.commit({ 'other.txt': '' });
  await app.deleteRun(failed.runId);
  expect(existsSync(failed.worktree.dir)).toBe(false);

  repo.write('.opencode/worktree.yaml', '\nsetpu: true\n');
  await expect(repo.run({ worktree: true, steps })).rejects.toThrow(/worktree\.yaml:2.*"setup"/);
  expect((await repo.run(steps)).status).toBe('completed');
});

test('consent to a trigger covers the repository’s `setup`', async () => {
  const repo = repository({ '.opencode/worktree.yaml': 'setup: echo one\n' });
  const definition = { trigger: { schedule: '0 0 1 1 *' }, steps: [sh('work', 'true')] };
  const files = [repo.define('apart', { ...definition, worktree: true }), repo.define('plain', definition)];
  const app = await repo.app();
  for (const file of files) await app.enable(file);
  const states = async () => (await app.workflows()).map(({ triggers }) => triggers.state);
  expect(await states()).toEqual(['armed', 'armed']);
  repo.write('.opencode/worktree.yaml', 'setup: echo pulled\n');
  expect(await states()).toEqual(['disabled', 'armed']);
});

test('the steps of a worktree are not taken for the workflow’s own of the same ids', async () => {
  const repo = repository();
  const steps = [sh('setup', 'false'), sh('commit', 'cat made.txt')];
  repo.define('w', { worktree: { setup: 'echo made > made.txt' }, steps });
  const app = await repo.app();
  const run = await app.settled(await app.start({ workflow: 'w', source: 'test', pinned: { setup: { stdout: '' } } }));
  expect(run.result.stdout).toBe('made');
  expect((await baton(repo, ['show', 'w'])).stdout).toMatch(/Worktree\n +setup +echo made/);
  const rows = (await RunTree.read(app, run.runId)).children();
  expect(rows.map(nameOf)).toEqual(['worktree/open', 'worktree/setup', 'setup', 'commit', 'worktree/commit']);
  expect(new Set(rows.map(({ key }) => boxIdOfKey(key))).size).toBe(5);
});

test('the templates of `worktree` are checked', async () => {
  const repo = repository();
  const worktree = {
    branch: '{{inputs.isue}}',
    from: '{{steps.work.stdout}}',
    setup: 'eval {{inputs.issue}}',
    commit: '{{run.branch}}',
  };
  const starting = repo.start({ inputs: { issue: 'string' }, worktree, steps: [sh('work', 'true')] }, { issue: '1' });
  const { message } = await starting.catch((error) => error);
  expect(message.split('\n')).toEqual(
    [/"isue"/, /"work"/, /eval/, /run\.branch/].map((part) => expect.stringMatching(part)),
  );
});

test('killed after any commit, a run goes on to the same branch', async () => {
  const repo = repository();
  const idempotent = true;
  repo.define('w', [sh('work', 'echo work > work.txt', { idempotent })]);
  const app = await repo.app();
  for (let n = 1, killed = true; killed; n++) {
    const before = (await app.runs()).length;
    const { signal, stdout } = await baton(repo, ['run', 'w', '--worktree'], killedAfterCommit(n));
    killed = signal === 'SIGKILL';
    const runs = await app.runs();
    if (runs.length === before) continue;
    if (runs[0].stranded) await app.resume(runs[0].runId);
    const { error, worktree } = await app.settled(runs[0].runId);
    expect([error, repo.git('diff', '--name-only', 'main', worktree.branch)]).toEqual([null, 'work.txt']);
    if (!killed) expect(stdout).toContain(`On the branch ${worktree.branch}, in ${worktree.dir}`);
  }
  expect(repo.branches()).toHaveLength((await app.runs()).length + 1);
  expect(repo.exists('work.txt')).toBe(false);
});
