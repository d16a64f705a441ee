import { readdirSync, renameSync, rmSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { baseline, changes } from '../../src/effects/baselines.ts';
import { changesSince, takeBaseline } from '../../src/engine/baseline.ts';
import { plainRepository as repository } from '../git/repository.ts';
import { baton, killedAfterCommit } from '../support/cli.ts';
import { workspace } from '../support/workspace.ts';

const gate = { id: 'gate', type: 'suspend' };
const sh = (command, id = 'work') => ({ id, type: 'shell', command });
const named = ({ sets }) =>
  sets.flatMap(({ files }) => files.map(({ status, before, after }) => `${status} ${(after ?? before).path}`));
const changesOf = async (ws, runId) => (await ws.app()).changes(runId, { diff: true });

test("a run's changes are told from the user's, whose repository is left alone, also by a rejection", async () => {
  const ws = repository({ 'a.txt': 'one\n', 'b.txt': 'two\n', 'old.txt': 'moves\n', '.gitignore': '*.log\n' });
  ws.write('a.txt', 'one\nstaged\n');
  ws.git('add', 'a.txt');
  ws.write('mine.txt', 'untracked\n');
  ws.write('huge', Buffer.alloc(5_000_000));
  ws.hook('post-index-change', 'touch hooked');
  const state = () => [
    readFileSync(ws.path('.git/index')),
    readdirSync(ws.path('.git'), { recursive: true }).filter((name) => !name.startsWith('baton')),
  ];
  const before = state();
  const work = `echo run >> a.txt; rm b.txt; mv old.txt new.txt; printf '\\0' > x.bin; echo > x.log; echo >> huge
    echo odd > '-"é *\n.txt'`;
  const { runId } = await ws.run([sh(work), gate]);
  const app = await ws.app();
  const found = await changesOf(ws, runId);
  expect(named(found).sort()).toEqual([
    'added -"é *\n.txt',
    'added x.bin',
    'deleted b.txt',
    'modified a.txt',
    'modified huge',
    'renamed new.txt',
  ]);
  expect(found.sets[0].diff).toContain(' staged\n+run\n');
  expect(found.sets[0].diff).toContain('+Too large to compare: 5000001 bytes');
  const file = (name) => found.sets[0].files.find(({ after }) => after?.path === name);
  expect(await app.versionText(runId, file('x.bin').after, file('x.bin').binary)).toMatch(/^Binary file: 1 bytes/);
  expect(['a.txt', 'x.bin', 'huge'].map((name) => file(name).onDisk)).toEqual([ws.path('a.txt'), undefined, undefined]);
  expect([...state(), ws.exists('hooked')]).toEqual([...before, false]);

  ws.git('-c', 'core.hooksPath=/dev/null', 'reset', '-q');
  ws.git('gc', '-q', '--prune=now');
  expect(await app.versionText(runId, file('a.txt').before, false)).toBe('one\nstaged\n');
  await app.resume(runId, { choice: 'reject' });
  expect((await app.settled(runId)).status).toBe('cancelled');
  expect((await baton(ws, ['diff', runId.slice(0, 8)])).stdout).toBe(found.sets[0].diff);
});

test('only a run that can both write and reach an approval takes a baseline', async () => {
  const ws = repository();
  ws.define('asks', [gate]);
  ws.define('writes', [sh('echo >> a.txt')]);
  const calls = (workflow) => ({ id: workflow, type: 'workflow', workflow });
  const app = await ws.app();
  for (const steps of [[gate], [calls('writes')]]) {
    const { runId } = await ws.run(steps);
    expect((await app.run(runId)).reviewable).toBeUndefined();
    expect(JSON.stringify(await app.batches(runId, 0))).not.toContain('baseline');
    await expect(app.changes(runId)).rejects.toThrow('only for workflows that can both');
  }
  const { runId } = await ws.run([calls('writes'), calls('asks')]);
  expect((await app.run(runId)).reviewable).toBe(true);
  expect(named(await app.changes(runId))).toEqual(['modified a.txt']);
});

test('no repository, no change and a broken git are said plainly, and fail no run', async () => {
  const bare = workspace();
  await expect(changesOf(bare, (await bare.run([sh('true'), gate])).runId)).rejects.toThrow('not in a git repository');
  const ws = repository();
  const { runId } = await ws.run([sh('true'), gate]);
  expect(await baton(ws, ['diff', runId])).toMatchObject({
    code: 0,
    stdout: '',
    stderr: expect.stringContaining('No file has changed'),
  });
  ws.write('.git/index', 'broken');
  const broken = await ws.run([sh('true'), gate]);
  expect(broken.status).toBe('suspended');
  await expect(changesOf(ws, broken.runId)).rejects.toThrow('git failed');
});

test('a subfolder with its database among its files, in a repository with no commit', async () => {
  const ws = workspace({ 'a.txt': 'one\n' }, { WORKFLOW_DB_PATH: 'runs.db' });
  const other = repository();
  other.gitIn(ws.base, 'init', '-q');
  const { runId } = await ws.run([sh('echo two > a.txt; echo > ../outside; head -c 5000000 /dev/zero > big'), gate]);
  expect(named(await changesOf(ws, runId))).toEqual(['modified a.txt', 'added big']);
});

test('a file that becomes ignored or a folder, and an index that is split or in conflict', async () => {
  const ws = repository();
  ws.git('checkout', '-qb', 'other');
  ws.commit({ 'a.txt': 'theirs\n' });
  ws.git('checkout', '-q', 'main');
  ws.commit({ 'a.txt': 'ours\n' });
  expect(() => ws.git('merge', 'other')).toThrow();
  ws.git('update-index', '--split-index');
  ws.write('notes', 'mine\n');
  const { runId } = await ws.run([sh('echo notes > .gitignore; rm b.txt; mkdir b.txt; echo new > b.txt/c'), gate]);
  expect(named(await changesOf(ws, runId))).toEqual(['added .gitignore', 'deleted b.txt', 'added b.txt/c']);
});

test('a cancel does not wait for the baseline', async () => {
  const ws = repository();
  ws.write('.gitattributes', '*.slow filter=slow\n');
  ws.git('config', 'filter.slow.clean', 'touch ../held; sleep 600');
  ws.write('a.slow', 'text');
  const [runId, app] = [await ws.start([sh('touch ran'), gate]), await ws.app()];
  await expect.poll(() => ws.exists('../held'), { timeout: 20_000 }).toBe(true);
  await app.cancel(runId);
  expect([(await app.settled(runId)).status, ws.exists('ran')]).toEqual(['cancelled', false]);
});

test('a rerun keeps the first baseline, also once the first run is deleted', async () => {
  const ws = repository();
  ws.write('a.txt', 'mine\n');
  const first = await ws.run([sh('echo run >> a.txt'), sh('test -f ok', 'check'), gate]);
  ws.write('ok', '');
  const app = await ws.app();
  const { runId } = await app.settled(await app.rerun(first.runId, { source: 'test', inDoubt: 'reuse' }));
  await app.deleteRun(first.runId);
  expect((await changesOf(ws, runId)).sets[0].diff).toContain(' mine\n+run\n');
});

test('a crash amid the baseline asks nothing', async () => {
  const ws = repository();
  ws.define('crash', [sh('echo run >> a.txt'), gate]);
  const app = await ws.app();
  for (let commit = 1; ; commit++) {
    expect((await baton(ws, ['run', 'crash'], killedAfterCommit(commit))).signal).toBe('SIGKILL');
    const [run] = await app.runs({ workflowId: 'crash' });
    if (!run || (await app.batches(run.runId, 0)).length === 0) continue;
    await app.resume(run.runId);
    expect((await app.settled(run.runId)).questions).toMatchObject([{ kind: 'approval' }]);
    expect(JSON.stringify(await app.batches(run.runId, 0))).toContain('baseline#again');
    return expect(named(await app.changes(run.runId))).toEqual(['modified a.txt']);
  }
});

test("a worktree's changes are shown, committed or not", async () => {
  const ws = repository();
  const { runId } = await ws.run([sh('echo >> b.txt'), gate]);
  const { worktreeDir, branch } = await ws.edit({ 'a.txt': 'agent\n' }, ws.context({ runId }));
  renameSync(`${worktreeDir}/b.txt`, `${worktreeDir}/c.txt`);
  const found = await changesOf(ws, runId);
  expect(found.sets.map((set) => set.branch)).toEqual([undefined, branch]);
  expect(named(found)).toEqual(['modified b.txt', 'modified a.txt', 'renamed c.txt']);
  rmSync(worktreeDir, { recursive: true });
  expect(named(await changesOf(ws, runId))).toEqual(['modified b.txt', 'modified a.txt']);
});

test("an iterator's worktrees are shown in the order of its items", async () => {
  const ws = repository();
  const { runId } = await ws.run([gate]);
  for (const item of [10, 2])
    await ws.edit({ [`${item}.txt`]: 'new\n' }, ws.context({ runId, key: `main/each[${item}]/fix` }));
  expect(named(await changesOf(ws, runId))).toEqual(['added 2.txt', 'added 10.txt']);
});

test('the digest of the changes since a baseline moves only when a file does', async () => {
  const ws = repository();
  const context = ws.context();
  context.host.dataDir = `${ws.base}/data`;
  const runtime = {
    perform: async (_, effect) => ({ output: await { baseline, changes }[effect.type].run(effect, context) }),
  };
  const frame = { run: { runtime } };
  const look = async () => (await changesSince(frame, 'look', 'start')).output;
  await takeBaseline(frame, 'start');
  expect(await look()).toMatchObject({ changed: false, diff: '' });
  ws.write('x.bin', '\0a');
  await takeBaseline(frame, 'start');
  const first = await look();
  expect(first).toMatchObject({ changed: true, files: ['x.bin'], diff: expect.stringContaining('Binary files') });
  ws.commit();
  expect((await look()).digest).toBe(first.digest);
  ws.write('x.bin', '\0b');
  expect((await look()).digest).not.toBe(first.digest);
});
