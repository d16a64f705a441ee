import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { runOnTerminal } from '../cli/on-terminal.ts';
import { repository } from '../git/repository.ts';
import { baton } from '../support/cli.ts';
import { js, sh } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';

const source = 'test';
const gate = { id: 'gate', type: 'suspend' };
const RELEASE = [
  sh('build', 'cp src.txt dist.txt'),
  sh('test', 'grep -q fixed src.txt'),
  sh('publish', 'cat dist.txt'),
];
const [build, fail] = [RELEASE[0], sh('fail', 'false')];

/** Longer than a tick of the clock that files' times come from. */
const aMoment = () => sleep(25);

async function scene(ws = repository({ 'src.txt': 'broken\n', 'other.txt': '', '.gitignore': '*.log\n' })) {
  const app = await ws.app();
  const plan = ({ runId }, request = {}) => app.planRerun(runId, { source, ...request });
  return {
    ws,
    app,
    plan,
    doubts: async (run, request) => (await plan(run, request)).doubts,
    fates: async (run, request) => (await plan(run, request)).steps.map(({ fate }) => fate).join(' '),
    rerun: async ({ runId }, request = {}) => app.settled(await app.rerun(runId, { source, ...request })),
    approve: ({ runId }) => app.resume(runId).then(() => app.settled(runId)),
  };
}
const file = (name) => ({ kind: 'file', name });

test('with nobody to ask, a rerun after an edit exits 2 and prints the ways on', async () => {
  const { ws, app } = await scene();
  const id = (await ws.run(RELEASE)).runId.slice(0, 8);
  ws.write('src.txt', 'fixed\n');
  const refused = await baton(ws, ['rerun', id]);
  expect([refused.code, (await app.runs()).length]).toEqual([2, 1]);
  expect(refused.stderr).toMatch(/In doubt: +build\n +To run: +test, publish\n +Changed: +src.txt\n/);
  expect(refused.stderr).toMatch(new RegExp(`baton rerun ${id} --from build\n.*baton rerun ${id} --reuse`));
  const published = async (...flags) => (await baton(ws, ['rerun', id, ...flags, '--json'])).json.result.stdout;
  expect(await published('--reuse')).toBe('broken');
  expect(await published('--again')).toBe('fixed');
});

test('a terminal offers the choice, with running again first', async () => {
  const { ws } = await scene();
  const { runId } = await ws.run(RELEASE);
  ws.write('src.txt', 'fixed\n');
  const terminal = runOnTerminal(ws, `rerun ${runId}`);
  await terminal.answer(/Changed: +src.txt[^]*\(again \/ reuse \/ stop\) $/, 'a');
  expect([await terminal.exited, ws.read('dist.txt')]).toEqual([0, 'fixed\n']);
});

test.each([
  ['in git', undefined],
  ['outside git', () => workspace({ 'src.txt': 'broken\n', 'other.txt': '', '.gitignore': '*.log\n' })],
])("%s, only others' lasting changes to files that count are doubts", async (_, make) => {
  const { ws, doubts, rerun } = await scene(make?.());
  const first = await ws.run(RELEASE);
  ws.define('test', [...RELEASE, js('more', 'return 1')]);
  ws.write('debug.log', 'ignored');
  ws.write('src.txt', 'changed\n');
  ws.write('src.txt', 'broken\n');
  expect(await doubts(first)).toBeUndefined();
  rmSync(ws.path('dist.txt'));
  ws.write('src.txt', 'fixed\n');
  expect(await doubts(first)).toEqual({
    steps: ['build'],
    changes: [file('dist.txt'), file('src.txt')],
    from: 'build',
  });
  await expect(rerun(first, { from: 'test' })).rejects.toMatchObject({ code: 'steps-in-doubt' });
  expect((await rerun(first, { from: 'build' })).steps.publish.output.stdout).toBe('fixed');
});

test('a run that ended well is judged by change times, of files, folders and HEAD', async () => {
  const { ws, doubts } = await scene();
  const steps = [
    sh('commit', 'echo x >> other.txt; git -c user.name=A -c user.email=a@example.com commit -qam "fix: x"'),
    build,
  ];
  async function after(change) {
    const run = await ws.run(steps);
    expect(run.error).toBeNull();
    await aMoment();
    change();
    return (await doubts(run))?.changes;
  }
  expect(await after(() => ws.define('test', steps))).toBeUndefined();
  expect(await after(() => ws.write('src.txt', 'fixed\n'))).toEqual([file('src.txt')]);
  expect(await after(() => ws.git('clean', '-fq', 'dist.txt'))).toEqual([{ kind: 'folder', name: '' }]);
  expect(await after(() => ws.git('commit', '-qm', 'fix: x', '--allow-empty'))).toEqual([{ kind: 'commit', name: '' }]);
});

test('a step that is reused twice is judged against the code that it ran on', async () => {
  const { ws, app, doubts, rerun } = await scene();
  const first = await ws.run([build, fail]);
  ws.write('src.txt', 'fixed\n');
  const second = await rerun(first, { inDoubt: 'reuse' });
  await app.deleteRun(first.runId);
  expect((await doubts(second)).changes).toEqual([file('src.txt')]);
  ws.write('src.txt', 'broken\n');
  expect(await doubts(second)).toBeUndefined();
});

test('an edit while the run waits is a doubt for the steps before, and not for those after', async () => {
  const { ws, doubts, approve } = await scene();
  const waiting = await ws.run([build, { ...gate, after: ['build'] }, sh('late', 'true'), fail]);
  rmSync(ws.path('other.txt'));
  const ended = await approve(waiting);
  expect(await doubts(ended)).toMatchObject({ steps: ['build'], changes: [file('other.txt')] });
});

test("an edit during a step that cannot write is not the run's own", async () => {
  const { ws, app, doubts } = await scene();
  const runId = await ws.start([build, { id: 'nap', type: 'wait', durationMs: 60_000 }]);
  await expect.poll(async () => (await app.report(runId)).steps.nap?.status).toBe('running');
  await aMoment();
  ws.write('src.txt', 'fixed\n');
  await app.cancel(runId);
  expect((await doubts(await app.settled(runId))).changes).toEqual([file('src.txt')]);
});

test('an approval is asked again on another branch, also where the steps before it are reused', async () => {
  const { ws, doubts, fates, rerun, approve } = await scene();
  const first = await approve(await ws.run([build, gate, fail]));
  expect(await fates(first)).toBe('reused reused runs');
  ws.git('checkout', '-qb', 'other');
  ws.commit({ 'src.txt': 'other\n' });
  expect((await doubts(first)).changes.map(({ kind }) => kind)).toEqual(['file', 'commit', 'branch']);
  const second = await rerun(first, { inDoubt: 'reuse' });
  expect([second.status, second.steps.build.reused]).toEqual(['suspended', true]);
});

test('steps that cannot depend on files are reused unasked', async () => {
  const { ws, rerun } = await scene();
  const write = { id: 'write', type: 'file', action: 'write', path: 'out.txt', content: 'x' };
  const first = await ws.run([js('one', 'return 1'), { id: 'nap', type: 'wait', durationMs: 0 }, write, fail]);
  ws.write('src.txt', 'fixed\n');
  expect((await rerun(first)).steps).toMatchObject({ one: { reused: true }, write: { reused: true } });
  rmSync(ws.path('out.txt'));
  await expect(rerun(first)).rejects.toThrow('write finished before this changed: out.txt');
});

test.each(['finally', 'onFailure'])(
  'a set-up that %s tore down is in doubt, where a step would run beside it',
  async (kind) => {
    const { ws, doubts, rerun } = await scene();
    const flow = (last) => ({
      steps: [sh('up', 'touch db.log'), sh('use', last)],
      [kind]: [sh('down', 'rm -f db.log')],
    });
    const first = await ws.run(flow('false'));
    ws.define('test', flow('test -e db.log'));
    expect(await doubts(first)).toEqual({ steps: ['up'], changes: [{ kind, name: 'down' }], from: 'up' });
    const second = await rerun(first, { inDoubt: 'again' });
    expect([second.status, await doubts(second)]).toEqual(['completed', undefined]);
  },
);

test("a file read is judged by its content, also where git ignores it, but not by the run's own writes", async () => {
  const { ws, fates } = await scene();
  const read = (id, path) => ({ id, type: 'file', action: 'read', path, after: [] });
  ws.write('version.log', '1');
  const first = await ws.run([
    read('own', 'src.txt'),
    sh('bump', 'echo more >> src.txt'),
    read('version', 'version.log'),
    { ...fail, after: ['bump', 'version'] },
  ]);
  await aMoment();
  ws.write('version.log', '1');
  expect(await fates(first)).toBe('reused reused reused runs');
  ws.write('version.log', '2');
  expect(await fates(first)).toBe('reused reused runs runs');
});

test('reuse: false runs a step again, and its dependants only if its output differs', async () => {
  const { ws, fates, rerun } = await scene();
  const [latest, count] = ['latest', 'count'].map((name) => join(ws.base, name));
  writeFileSync(latest, '1');
  ws.define('inner', [sh('ask', `echo >> '${count}'; cat '${latest}'`, { reuse: false })]);
  const first = await ws.run([{ id: 'sub', type: 'workflow', workflow: 'inner' }, sh('deploy', 'true'), fail]);
  expect(await fates(first)).toBe('runs reused runs');
  const reused = async () => Object.values((await rerun(first)).steps).map((step) => step.reused === true);
  expect(await reused()).toEqual([false, true, false]);
  writeFileSync(latest, '2');
  expect([await reused(), readFileSync(count, 'utf8')]).toEqual([[false, false, false], '\n\n\n']);
});

test("in a run with a worktree, that folder counts and the user's does not", async () => {
  const { ws, doubts } = await scene();
  for (const last of [fail, sh('pass', 'true')]) {
    const run = await ws.run({ worktree: true, steps: [build, last] });
    await aMoment();
    ws.write('other.txt', last.id);
    expect(await doubts(run)).toBeUndefined();
    writeFileSync(join(run.worktree.dir, 'src.txt'), 'fixed\n');
    expect((await doubts(run)).changes).toEqual([file('src.txt')]);
  }
});

test('a variable that a command reads counts, for an approval too, but a renewed credential does not', async () => {
  const started = { STAGE: 'staging', DEPLOY_TOKEN: 'first-token-1', npm_command: 'run' };
  const { ws, app, rerun, approve } = await scene(workspace({}, started));
  const steps = [sh('plan', 'echo "$STAGE ${REGION:-eu} $DEPLOY_TOKEN"'), gate, sh('apply', 'echo $TARGET; false')];
  const first = await approve(await ws.run(steps));
  const second = await rerun(first);
  await app.deleteRun(first.runId);
  const planWith = async (env) => (await ws.open({ env })).planRerun(second.runId, { source });
  expect((await planWith({ DEPLOY_TOKEN: 'second-token-2', npm_command: 'exec' })).doubts).toBeUndefined();
  const { doubts } = await planWith({ STAGE: 'prod', REGION: 'us' });
  expect(doubts.changes).toEqual(['STAGE', 'REGION'].map((name) => ({ kind: 'variable', name })));
  expect((await planWith({ TARGET: 'prod' })).steps.map(({ fate }) => fate)).toEqual(['reused', 'runs', 'runs']);
});

test('a variable that only a called program reads counts, but not what tells one terminal from another', async () => {
  const { ws, app, approve } = await scene(workspace({ 'build.sh': 'echo $STAGE' }, { STAGE: 'staging' }));
  const first = await approve(await ws.run([sh('build', 'sh build.sh'), gate, fail]));
  const planWith = async ({ runId }, env) => (await ws.open({ env })).planRerun(runId, { source });
  const elsewhere = { PATH: `${ws.env.PATH}:/opt/bin`, SHLVL: '3', LANG: 'C', INIT_CWD: '/', API_TOKEN: 'a-token-1' };
  expect((await planWith(first, elsewhere)).steps.map(({ fate }) => fate)).toEqual(['reused', 'reused', 'runs']);
  const changed = async (run, env) => (await planWith(run, env)).doubts?.changes.map(({ name }) => name);
  expect(await changed(first, { STAGE: undefined, REGION: 'us' })).toEqual(['STAGE', 'REGION']);
  const prod = await ws.open({ env: { STAGE: 'prod' } });
  const second = await prod.settled(await prod.rerun(first.runId, { source, inDoubt: 'reuse' }));
  expect(second.status).toBe('suspended');
  await app.deleteRun(first.runId);
  await prod.cancel(second.runId);
  await prod.settled(second.runId);
  expect([await changed(second, { STAGE: 'prod' }), await changed(second, {})]).toEqual([['STAGE'], undefined]);
});

test('a changed file read does not repeat a finished deploy unasked', async () => {
  const { ws, doubts, rerun } = await scene();
  ws.write('version.log', '1');
  const read = { id: 'read', type: 'file', action: 'read', path: 'version.log' };
  const first = await ws.run([read, sh('deploy', 'printf %s {{steps.read.content}} >> deploys.log'), fail]);
  await aMoment();
  ws.write('version.log', '2');
  const expected = { steps: ['read', 'deploy'], changes: [file('version.log')], from: 'read' };
  expect(await doubts(first)).toEqual(expected);
  const second = await rerun(first, { inDoubt: 'reuse' });
  expect([ws.read('deploys.log'), await doubts(second)]).toEqual(['1', expected]);
  await rerun(second, { inDoubt: 'again' });
  expect(ws.read('deploys.log')).toBe('12');
});

test('a tracked file that changed during a command that then failed is a doubt', async () => {
  const { ws, app, doubts } = await scene();
  const slow = sh('slow', 'touch report.txt; until test -e go.log; do sleep 0.02; done; false');
  const runId = await ws.start([build, slow]);
  await expect.poll(() => ws.exists('report.txt')).toBe(true);
  await aMoment();
  ws.write('src.txt', 'fixed\n');
  ws.write('go.log', '');
  expect(await doubts(await app.settled(runId))).toMatchObject({ steps: ['build'], changes: [file('src.txt')] });
});

test.each(['--assume-unchanged', '--skip-worktree'])('an edit to a file marked %s is seen', async (mark) => {
  const { ws, doubts } = await scene();
  ws.git('update-index', mark, 'src.txt');
  const first = await ws.run(RELEASE);
  expect(await doubts(first)).toBeUndefined();
  ws.write('src.txt', 'fixed\n');
  expect((await doubts(first)).changes).toEqual([file('src.txt')]);
});

test('a later run with other inputs puts the commands that it ran too in doubt', async () => {
  const { ws, doubts } = await scene();
  const steps = [sh('build', 'echo {{inputs.v}} > built.log'), fail];
  const first = await ws.run(steps, { v: '1' });
  await ws.run(steps, { v: '1' });
  expect(await doubts(first)).toBeUndefined();
  const other = await ws.run(steps, { v: '2' });
  expect(await doubts(first)).toMatchObject({
    steps: ['build'],
    changes: [{ kind: 'run', name: other.runId.slice(0, 8) }],
  });
  expect(await doubts(other)).toBeUndefined();
});

test('a switch of branch while a command works is the user’s, and the approval before it is asked again', async () => {
  const { ws, app, doubts, fates } = await scene();
  const slow = sh('slow', 'touch in.log; until [ -e go.log ]; do sleep 0.02; done');
  const waiting = await ws.run([build, gate, slow, fail]);
  await app.resume(waiting.runId);
  await expect.poll(() => ws.exists('in.log')).toBe(true);
  await aMoment();
  ws.git('checkout', '-qb', 'other');
  ws.write('go.log', '');
  const run = await app.settled(waiting.runId);
  expect(await doubts(run)).toMatchObject({ steps: ['build'], changes: [{ kind: 'branch' }] });
  expect(await fates(run, { inDoubt: 'reuse' })).toBe('reused runs runs runs');
});
