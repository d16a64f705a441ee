import { existsSync } from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { inWorktree } from '../../src/effects/worktree/worktree.ts';
import { runOnTerminal } from '../cli/on-terminal.ts';
import { baton } from '../support/cli.ts';
import { effectContext } from '../support/effect-context.ts';
import { liveIn, put } from '../support/lived-in.ts';
import { call } from '../support/model.ts';
import { offlineOpenCode } from '../support/opencode.ts';
import { workspace } from '../support/workspace.ts';

vi.setConfig({ testTimeout: 120_000 });
const sh = (id, command) => ({ id, type: 'shell', command });

async function ended(command = 'echo fixed > a.txt', worktree = { branch: 'fix/1' }, repo = lived()) {
  const run = await repo.run({ worktree, steps: [sh('work', command)] });
  return { repo, run, id: run.runId.slice(0, 8), app: await repo.app() };
}
const lived = () => liveIn(workspace({ 'a.txt': 'one\n', 'b.txt': 'two\n' }));

/** A worktree of one of the run's steps, as an agent leaves it. */
async function stepWorktree(repo, run, key, files) {
  const host = { root: repo.root, env: repo.env, home: repo.env.BATON_HOME };
  const place = run.worktree && { worktree: run.worktree.top, workspace: run.worktree.dir, dir: run.worktree.dir };
  const context = Object.assign(effectContext(repo.root), { host, runId: run.runId, key }, place);
  return (await inWorktree({ worktree: true }, context, async (dir) => (put(dir, files), {}))).branch;
}

describe('land', () => {
  test('a run names its branch, artifacts and ways on, and a person lands it, once', async () => {
    const repo = lived();
    repo.define('fix', [sh('work', 'echo fixed > a.txt; echo plan > {{run.artifacts}}/plan.md')]);
    const ran = await baton(repo, ['run', 'fix', '--worktree']);
    const [, id] = /baton land (\w+)/.exec(ran.stderr);
    expect(ran.stdout).toContain('On the branch baton-run/fix-');
    expect(ran.stderr).toMatch(/Artifacts, in .*\n {2}plan\.md\n\nThe work is kept on the branch baton-run/);
    for (const verb of ['land', 'discard'])
      expect((await baton(repo, [verb, id, '--json'], { env: { BATON_AGENT: '1' } })).json.code).toBe('needs-person');
    const both = await Promise.all([1, 2].map(() => baton(repo, ['land', id, '--json'])));
    const [landed, again] = both.sort((one, other) => one.code - other.code);
    expect([landed.code, landed.json.merged]).toMatchObject([0, [{ files: ['a.txt'], into: 'main' }]]);
    expect([again.code, again.json.code]).toEqual([2, 'nothing-kept']);
    expect([repo.read('a.txt'), repo.status(), repo.branches()]).toEqual(['fixed\n', '', ['main']]);
    expect((await baton(repo, ['status', id])).stdout).toMatch(/whose worktree is gone(?![^]*baton land)/);
  });

  test('it lands where the work started, asks where either branch would do, and takes only what was shown', async () => {
    const { repo, run, id, app } = await ended();
    repo.git('switch', '-qc', 'other');
    await expect(app.land(id)).rejects.toThrow(`baton land ${id} --into main\n  baton land ${id} --into other`);
    await expect(app.land(id, { into: 'fix/1' })).rejects.toThrow("the run's own branch");
    await expect(app.land(id, { into: 'mian' })).rejects.toThrow('no branch "mian"');
    const { shown } = await app.keptWork(id);
    put(run.worktree.dir, { 'b.txt': 'later\n' });
    await expect(app.land(id, { into: 'main', commit: true, shown })).rejects.toThrow('have changed since');
    await expect(app.land(id, { into: 'main' })).rejects.toThrow('add --commit');
    expect((await baton(repo, ['land', id, '--into', 'main', '--commit'])).stdout).toBe(
      'Merged fix/1 into main (a.txt, b.txt)\n',
    );
    expect([repo.git('show', 'main:b.txt'), repo.read('a.txt'), repo.status()]).toEqual(['later', 'one\n', '']);
  });

  test("a continued branch's earlier commits do not land unasked, and the branch stays", async () => {
    const repo = lived();
    repo.git('switch', '-qc', 'mine');
    repo.commit({ 'half.txt': 'half done\n' });
    repo.git('switch', '-q', 'main');
    const { id, app } = await ended('echo fixed > a.txt', { branch: 'mine' }, repo);
    await expect(app.land(id)).rejects.toThrow('commits that main lacks');
    await app.land(id, { into: 'main' });
    expect([repo.read('a.txt'), repo.exists('half.txt'), repo.branches()]).toEqual([
      'fixed\n',
      false,
      ['main', 'mine'],
    ]);
  });

  test("steps' worktrees follow the run's, and it says what landed and what did not", async () => {
    const { repo, run, id } = await ended();
    const [clean, clashing, covering] = [
      await stepWorktree(repo, run, 'main/clean', { 'c.txt': 'three\n' }),
      await stepWorktree(repo, run, 'main/clashing', { 'b.txt': 'theirs\n' }),
      await stepWorktree(repo, run, 'main/covering', { 'notes/edited.md': 'theirs\n' }),
    ];
    repo.commit({ 'b.txt': 'ours\n' });
    const { code, stdout } = await baton(repo, ['land', id]);
    expect([code, ...stdout.trim().split('\n')]).toEqual([
      1,
      'Merged fix/1 into main (a.txt)',
      `Merged ${clean} into main (c.txt)`,
      `${clashing} conflicts in b.txt. Merge it by hand.`,
      `Skipped ${covering}. It touches files that have uncommitted changes. (notes/edited.md)`,
      '2 of 4 branches landed. The rest are kept, with their worktrees.',
    ]);
    const app = await repo.app();
    expect((await app.keptWork(id)).worktrees.map(({ branch, into }) => [branch, into])).toEqual([
      [clashing, 'main'],
      [covering, 'main'],
    ]);
    await app.discard(id, { force: true });
    expect([repo.status(), repo.branches()]).toEqual(['', ['main']]);
  });
});

describe('discard', () => {
  test('it refuses to lose work unasked, and names the commit that has it all', async () => {
    const { repo, run, id, app } = await ended('echo FIXME > new.txt; exit 1');
    expect((await app.land(id, { commit: true })).skipped[0].reason).toContain('no FIXME may be committed');
    const refused = await baton(repo, ['discard', id]);
    expect([refused.code, refused.stderr]).toEqual([
      2,
      expect.stringContaining('fix/1: 1 file, 1 uncommitted (new.txt)'),
    ]);
    repo.git('worktree', 'lock', run.worktree.top);
    await expect(app.discard(id, { force: true })).rejects.toThrow('has locked');
    repo.git('worktree', 'unlock', run.worktree.top);
    const { stdout } = await baton(repo, ['discard', id, '--force']);
    expect(repo.git('show', `${/git branch <name> (\w+)/.exec(stdout)[1]}:new.txt`)).toBe('FIXME');
    expect([existsSync(run.worktree.top), repo.branches(), repo.status()]).toEqual([false, ['main'], '']);
    expect([repo.git('worktree', 'list').split('\n').length, repo.exists('node_modules/lint/lint.sh')]).toEqual([
      1,
      true,
    ]);
    await app.deleteRun(id);
  });

  test('on a terminal it asks, and only a yes discards', async () => {
    const { repo, id } = await ended();
    for (const [word, code, branches] of [
      ['', 1, ['fix/1', 'main']],
      ['y', 0, ['main']],
    ]) {
      const terminal = runOnTerminal(repo, `discard ${id}`);
      await terminal.answer(/fix\/1: 1 file \(a\.txt\)\s+Discard it\?/, word);
      expect([await terminal.exited, repo.branches()]).toEqual([code, branches]);
    }
  });

  test("a branch that was the user's stays", async () => {
    const repo = lived();
    repo.git('branch', 'mine');
    const { id, app } = await ended('echo fixed > a.txt', { branch: 'mine' }, repo);
    expect((await app.discard(id)).removed).toMatchObject([{ branch: 'mine', branchRemoved: false }]);
    expect(repo.git('show', 'mine:a.txt')).toBe('fixed');
  });

  test('it leaves what a rerun is using', async () => {
    const { repo, run, id, app } = await ended('echo fixed > a.txt; false');
    await stepWorktree(repo, run, 'main/side', { 'c.txt': 'three\n' });
    repo.define('test', { worktree: { branch: 'fix/1' }, steps: [{ id: 'ask', type: 'suspend', message: 'Go on?' }] });
    const rerun = await app.settled(await app.rerun(id, { source: 'test' }));
    await expect(app.discard(id, { force: true })).rejects.toThrow('is going on with this work');
    await expect(app.land(rerun.runId)).rejects.toThrow('is still suspended');
    expect(repo.branches()).toHaveLength(3);
  });

  test("a rerun does a discarded agent's work again, and reuses work that is kept", async () => {
    const opencode = await offlineOpenCode();
    onTestFinished(() => opencode.close());
    const write = call('write', { filePath: 'c.txt', content: 'three\n' });
    opencode.model.on('Add a file', write, 'Done.');
    const repo = liveIn(workspace({}, opencode.env));
    const add = { id: 'add', type: 'agent', worktree: true, commit: 'feat: add', prompt: 'Add a file' };
    const { runId, kept, steps } = await repo.run([add]);
    expect(kept).toEqual([steps.add.output.branch]);
    const app = await repo.app();
    const fate = async () => (await app.planRerun(runId, { source: 'test' })).steps[0].fate;
    expect(await fate()).toBe('reused');
    await app.discard(runId, { force: true });
    expect([await fate(), (await app.runs({ kept: true }))[0].kept]).toEqual(['runs', undefined]);
  });

  test('a branch that is pushed is safe, but not what was committed since', async () => {
    const { repo, run, id, app } = await ended();
    repo.git('push', '-q', 'origin', 'fix/1');
    repo.gitIn(run.worktree.dir, 'commit', '-qm', 'fix: more', '--allow-empty');
    await expect(app.deleteRun(id)).rejects.toThrow(`baton discard ${id}`);
    repo.git('push', '-q', 'origin', 'fix/1');
    expect((await app.keptWork(id)).worktrees[0].safeIn).toBe('origin/fix/1');
    await app.deleteRun(id);
    expect([existsSync(run.worktree.top), repo.git('show', 'origin/fix/1:a.txt')]).toEqual([false, 'fixed']);
  });
});
