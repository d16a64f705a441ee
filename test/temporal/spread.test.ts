import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test, vi } from 'vitest';
import { asRepository } from '../git/repository.ts';
import { baton } from '../support/cli.ts';
import { call } from '../support/model.ts';
import { offlineOpenCode } from '../support/opencode.ts';
import { startTemporal } from '../support/temporal.ts';
import { workspace } from '../support/workspace.ts';

vi.setConfig({ testTimeout: 120_000 });
const [temporal, opencode] = await Promise.all([startTemporal(), offlineOpenCode()]);
const { model } = opencode;
const files = { 'a.txt': 'one\n', 'opencode.json': '{}\n' };
const repo = asRepository(workspace(files, { ...opencode.env, ...temporal.env() }, afterAll));
const clones = [repo.root, join(repo.base, 'clone')];
repo.git('clone', '-q', '.', clones[1]);
const SLOTS = 2;
const workers = await Promise.all(clones.map((cwd) => temporal.worker(repo, { cwd, slots: SLOTS })));
afterAll(async () => {
  await Promise.all(workers.map((worker) => worker.stop('SIGTERM')));
  await Promise.all([temporal.close(), opencode.close()]);
});

const sh = (id, command, more = {}) => ({ id, type: 'shell', command, ...more });
const each = (count, runSteps, more = { spread: true }) => ({
  ...{ id: 'all', type: 'iterator', items: [...Array(count).keys()], concurrency: count, runSteps, ...more },
});
const placesOf = ({ steps }, id) => steps.all.output.results.map((item) => item[id].stdout);
const branchesOf = (dir) => repo.gitIn(dir, 'branch', '--format=%(refname:short)').split('\n');

/** Brings both clones to one commit again, after a merge in either. */
function level() {
  repo.gitIn(clones[0], 'pull', '-q', '--ff-only', clones[1], 'main');
  repo.gitIn(clones[1], 'pull', '-q', '--ff-only');
}

test('steps that are not spread all stay in one checkout', async () => {
  const report = await repo.run([sh('first', 'pwd'), each(8, [sh('where', 'pwd')], {})]);
  expect(new Set(placesOf(report, 'where'))).toEqual(new Set([report.steps.first.output.stdout]));
});

test('spread items fill both workers and no more, and each stays where it began', async () => {
  const log = join(repo.base, 'slots.log');
  const hold = `echo "1 $PWD" >> '${log}'; until [ $(wc -l < '${log}') -ge ${2 * SLOTS} ]; do sleep 0.05; done`;
  const leave = `sleep 0.1; echo "-1 $PWD" >> '${log}'; pwd`;
  const report = await repo.run([each(10, [sh('one', `${hold}; ${leave}`), sh('two', `${hold}; ${leave}`)])]);
  expect(report.error).toBeNull();
  expect(new Set(placesOf(report, 'one'))).toEqual(new Set(clones));
  expect(placesOf(report, 'two')).toEqual(placesOf(report, 'one'));
  const lines = readFileSync(log, 'utf8').split('\n');
  for (const clone of clones) {
    let busy = 0;
    const counts = lines.filter((line) => line.endsWith(` ${clone}`)).map((line) => (busy += parseInt(line)));
    expect(Math.max(...counts)).toBe(SLOTS);
  }
});

test('a worker at another commit takes none', async () => {
  repo.commit();
  const report = await repo.run([each(6, [sh('where', 'sleep 0.1; pwd')])]);
  level();
  expect(report.error).toBeNull();
  expect(new Set(placesOf(report, 'where'))).toEqual(new Set([repo.root]));
});

/** Three agents that answer only together, which is more than one worker has slots for. */
function writeTogether(prefix) {
  const names = [0, 1, 2].map((number) => `${prefix}${number}`);
  const together = vi.waitUntil(() => names.every((name) => model.requests(`Write ${name}`).length > 1), 110_000);
  for (const name of names)
    model.on(`Write ${name}`, call('write', { filePath: `${name}.txt`, content: 'x\n' }), {
      until: together,
      text: 'Done.',
    });
  return names;
}

test('spread agents’ branches come home, go on in their sessions, and are reviewed and merged', async () => {
  const names = writeTogether('w');
  for (const name of names)
    model.on(`Extend ${name}`, call('bash', { command: `echo y >> ${name}.txt`, description: 'Add' }), 'Done.');
  const runId = await repo.start([
    sh('home', 'pwd'),
    ...names.flatMap((name) => [
      { id: name, type: 'agent', worktree: true, spread: true, prompt: `Write ${name}`, after: ['home'] },
      { id: `${name}b`, type: 'agent', worktree: true, session: name, prompt: `Extend ${name}`, after: names },
    ]),
    {
      ...each(3, [sh('look', 'cat w?.txt', { cwd: '{{inputs.item}}' })]),
      items: names.map((name) => `{{steps.${name}b.worktreeDir}}`),
      after: names.map((name) => `${name}b`),
    },
    { id: 'gate', type: 'suspend' },
    { id: 'land', type: 'merge', branches: names.map((name) => `{{steps.${name}b}}`) },
    {
      id: 'merged',
      type: 'iterator',
      items: [1, 2, 3, 4],
      concurrency: 4,
      spread: true,
      runStep: sh('see', 'cat w0.txt'),
    },
  ]);
  const app = await repo.app();
  const waiting = await app.settled(runId);
  expect(waiting).toMatchObject({ status: 'suspended', error: null });
  const home = waiting.steps.home.output.stdout;
  const far = clones.find((clone) => clone !== home);
  expect(placesOf(waiting, 'look')).toEqual(names.map(() => 'x\ny'));
  expect([branchesOf(home).length, branchesOf(far)]).toEqual([4, ['main']]);
  expect(repo.gitIn(far, 'worktree', 'list').split('\n')).toHaveLength(1);
  const store = join(repo.env.BATON_HOME, 'temporal/runs', runId);
  expect(readdirSync(store).filter((name) => name.endsWith('.bundle')).length).toBeGreaterThan(1);

  const { stdout } = await baton(repo, ['diff', runId]);
  for (const name of names) expect(stdout).toContain(`${name}.txt`);
  expect((await app.sessionCommand(runId, 'w0')).args).toContain(waiting.steps.w0.output.sessionId);

  await app.resume(runId, { choice: 'approve' });
  const { steps, error } = await app.settled(runId);
  expect(error).toBeNull();
  expect(steps.land.output.merged).toHaveLength(3);
  expect(steps.merged.output.results.map((result) => result.stdout)).toEqual(Array(4).fill('x\ny'));
  expect([branchesOf(home), existsSync(join(far, 'w0.txt'))]).toEqual([['main'], false]);
  level();

  const note = join(store, 'checkout.json');
  writeFileSync(note, JSON.stringify({ ...JSON.parse(readFileSync(note, 'utf8')), machine: 'elsewhere' }));
  await expect(app.changes(runId)).rejects.toThrow(`files are on elsewhere, in ${home}`);
});

test('a script with meta.spread spreads its agents, and merges their work', async () => {
  const names = writeTogether('s');
  const source = `export const meta = { name: 'fan', spread: true };
    return merge(await parallel(${JSON.stringify(names)}.map((name) => () => agent('Write ' + name, { write: true }))));`;
  repo.write('.opencode/workflows/fan.js', source);
  const app = await repo.app();
  const { steps, error } = await app.settled(await app.start({ workflow: 'fan', source: 'test' }));
  expect(error).toBeNull();
  expect(steps.script.output.result.merged.flatMap((item) => item.files).sort()).toEqual(
    names.map((name) => `${name}.txt`),
  );
  level();
});

test('an item whose worker is lost is interrupted, and goes on elsewhere', async () => {
  const [marks, go] = [join(repo.base, 'marks'), join(repo.base, 'go')];
  const wait = (count) => `until [ $(wc -l < '${marks}') -ge ${count} ]; do sleep 0.05; done`;
  const runId = await repo.start([
    sh('home', `pwd | tee '${marks}'`),
    each(4, [
      sh('one', `echo >> '${marks}'; ${wait(5)}; pwd`),
      sh('two', `echo >> '${marks}'; until [ -e '${go}' ] || [ ! -e '${marks}' ]; do sleep 0.05; done; pwd`, {
        idempotent: true,
      }),
    ]),
  ]);
  const lines = () => (existsSync(marks) ? readFileSync(marks, 'utf8').split('\n').slice(0, -1) : []);
  await vi.waitUntil(() => lines().length === 9, 60_000);
  const [home] = lines();
  await workers[1 - clones.indexOf(home)].stop('SIGTERM');
  writeFileSync(go, '');
  const report = await (await repo.app()).settled(runId);
  expect(report.error).toBeNull();
  expect(new Set(placesOf(report, 'one'))).toEqual(new Set(clones));
  expect(placesOf(report, 'two')).toEqual(Array(4).fill(home));
  expect(lines()).toHaveLength(11);
});

test('on one machine the option changes nothing', async () => {
  const local = workspace();
  const report = await local.run([each(2, [sh('where', 'pwd')])]);
  expect(placesOf(report, 'where')).toEqual([local.root, local.root]);
});

test('a run with a worktree keeps all its steps there, and a rerun goes on in it', async () => {
  level();
  const steps = (check) => [
    each(3, [sh('where', 'echo {{inputs.item}} > {{inputs.item}}.txt; pwd')]),
    sh('note', 'echo noted >> {{run.artifacts}}/note.md'),
    sh('check', check),
  ];
  const first = await repo.run({ worktree: true, steps: steps('false') });
  expect([first.status, ...new Set(placesOf(first, 'where'))]).toEqual(['failed', first.worktree.dir]);
  const app = await repo.app();
  expect((await app.changes(first.runId)).sets).toMatchObject([
    { branch: first.worktree.branch, files: { length: 3 } },
  ]);
  repo.define('test', { worktree: true, steps: steps('cat {{run.artifacts}}/note.md') });
  const { error, result, worktree, runId } = await app.settled(await app.rerun(first.runId, { source: 'test' }));
  expect([error, result.stdout, worktree.dir]).toEqual([null, 'noted', first.worktree.dir]);
  expect(repo.gitIn(worktree.dir, 'diff', '--name-only', worktree.base, 'HEAD')).toBe('0.txt\n1.txt\n2.txt');
  expect((await app.artifacts(runId)).files).toMatchObject([{ path: 'note.md' }]);
  expect(await app.stepChanges(runId, 'all')).toMatchObject({ files: 3, insertions: 3 });
  expect(clones.filter((dir) => existsSync(join(dir, '0.txt')))).toEqual([]);
  expect((await app.run(runId)).kept).toEqual([worktree.branch]);
  expect((await app.land(runId)).merged).toMatchObject([{ files: ['0.txt', '1.txt', '2.txt'] }]);
  expect(existsSync(worktree.dir)).toBe(false);
});
