import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { baton } from '../support/cli.ts';
import { sh, untilFile } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';

const gated = [
  sh('before', 'echo before >> ran'),
  { id: 'gate', type: 'suspend', message: 'Ship it?' },
  sh('after', 'echo after >> ran'),
];

test('`run` prints the result on standard output and progress on standard error, from any folder of the workspace', async () => {
  const ws = workspace();
  ws.define('hi', {
    inputs: { version: 'string' },
    steps: [sh('first', 'echo working'), sh('greet', 'echo v{{inputs.version}}')],
  });
  mkdirSync(ws.path('deep/er'), { recursive: true });
  const { code, stdout, stderr } = await baton(ws, ['run', 'hi', 'version=1.10'], { cwd: ws.path('deep/er') });
  expect(code).toBe(0);
  expect(stdout).toMatch(/^✓ hi completed {2}run \S+\nv1\.10\n$/);
  expect(stderr).toMatch(/first │ working\n✓ first/);
});

test('`run --json` gives the whole run, and `status` and `runs` find it again', async () => {
  const ws = workspace();
  ws.define('ok', [sh('a', 'echo {{inputs.list}}')]);
  const file = ws.write('elsewhere/bad.json', JSON.stringify({ steps: [sh('a', 'exit 4'), sh('b', 'true')] }));
  const good = await baton(ws, ['run', 'ok', '--args', '{"list": [1, 2]}', '--json']);
  const output = { stdout: '1 2', stderr: '', exitCode: 0 };
  expect(good.json).toMatchObject({
    workflowId: 'ok',
    status: 'completed',
    steps: { a: { status: 'completed', output, error: null } },
    result: output,
    error: null,
  });
  const bad = await baton(ws, ['run', file, '--json']);
  expect(bad).toMatchObject({
    code: 1,
    json: { status: 'failed', steps: { a: { output: { exitCode: 4 } }, b: { status: 'pending' } } },
  });

  expect((await baton(ws, ['status', good.json.runId.slice(0, 6), '--json'])).json).toMatchObject(good.json);
  const listed = async (...args) =>
    (await baton(ws, ['runs', ...args, '--json'])).json.map(({ workflowId }) => workflowId);
  expect(await listed()).toEqual(['bad', 'ok']);
  expect(await listed('ok')).toEqual(['ok']);
  expect(await listed('--status', 'failed')).toEqual(['bad']);
  expect(await listed('--limit', '1')).toEqual(['bad']);
  expect(await listed('--before', bad.json.runId)).toEqual(['ok']);
});

test('a run that waits for a person exits with 3, and `resume` carries it on', async () => {
  const ws = workspace();
  ws.define('w', gated);
  const waiting = await baton(ws, ['run', 'w']);
  expect(waiting).toMatchObject({ code: 3, stdout: expect.stringContaining('Ship it?') });
  const [, id] = /Approve: +baton resume (\w+)/.exec(waiting.stdout);
  expect(await baton(ws, ['resume', id, '{"note": 1}', '--json'])).toMatchObject({
    code: 0,
    json: { steps: { gate: { output: { resumed: true, data: { note: 1 } } } } },
  });
  expect(ws.read('ran')).toBe('before\nafter\n');
  expect(await baton(ws, ['resume', id])).toMatchObject({ code: 2, stderr: expect.stringContaining('already ended') });
});

test('an answer that is given twice does not pass the next approval', async () => {
  const ws = workspace();
  ws.define(
    'w',
    ['staging', 'production'].map((id) => ({ id, type: 'suspend' })),
  );
  const line = /Approve: +baton (.*)/.exec((await baton(ws, ['run', 'w'])).stdout)[1].split(' ');
  const givenAt = Date.now();
  expect((await baton(ws, line)).code).toBe(3);
  expect(await baton(ws, line)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('"staging" was already approved'),
  });
  const app = await ws.app();
  await expect(app.resume(line[1], { givenAt })).rejects.toThrow('"production" asked its question only after');
  expect((await app.run(line[1])).questions).toMatchObject([{ key: 'main/production' }]);
});

test.each([
  [['resume', '--reject'], 1],
  [['cancel'], 0],
])('%j cancels a waiting run', async ([command, ...flags], code) => {
  const ws = workspace();
  const { runId } = await ws.run(gated);
  expect(await baton(ws, [command, runId, ...flags, '--json'])).toMatchObject({ code, json: { status: 'cancelled' } });
  expect(ws.read('ran')).toBe('before\n');
});

test.each(['cancel', 'SIGINT', 'SIGTERM', 'SIGHUP'])(
  '%s ends a run that another process drives, and `finally` runs',
  async (how) => {
    const ws = workspace();
    ws.define('w', { steps: [sh('hang', `touch up; ${untilFile('never')}`)], finally: [sh('tidy', 'touch tidied')] });
    const running = baton(ws, ['run', 'w', '--json']);
    await expect.poll(() => ws.exists('up'), { timeout: 20_000 }).toBe(true);
    if (how !== 'cancel') running.child.kill(how);
    else expect((await baton(ws, ['cancel', (await (await ws.app()).runs())[0].runId])).code).toBe(0);
    expect(await running).toMatchObject({
      code: 1,
      json: { status: 'cancelled', steps: { hang: { status: 'cancelled' } } },
    });
    expect(ws.exists('tidied')).toBe(true);
  },
);

test('a signal that comes twice does not cut `finally` short', async () => {
  const ws = workspace();
  const tidy = sh('tidy', `touch tidying; ${untilFile('go')}`);
  ws.define('w', { steps: [sh('hang', `touch up; ${untilFile('never')}`)], finally: [tidy] });
  const running = baton(ws, ['run', 'w', '--json']);
  for (const file of ['up', 'tidying']) {
    await expect.poll(() => ws.exists(file)).toBe(true);
    running.child.kill('SIGTERM');
  }
  ws.write('go', '');
  expect((await running).json).toMatchObject({ status: 'cancelled', steps: { tidy: { status: 'completed' } } });
});

test('a run whose process is gone is listed as stranded', async () => {
  const ws = workspace();
  const app = await ws.app();
  const runId = await ws.start([{ id: 'long', type: 'wait', durationMs: 600_000 }]);
  expect((await app.runs())[0].stranded).toBeUndefined();
  await app.close();
  const [text, { json }, status] = await Promise.all(
    [['runs'], ['runs', '--json'], ['status', runId]].map((args) => baton(ws, args)),
  );
  expect(text.stdout).toContain('! stranded');
  expect(json).toMatchObject([{ runId, stranded: true }]);
  expect(status.stdout).toContain('! test is stranded');
});

test('an invalid file is placed by line and column, does not run, and hides no other', async () => {
  const ws = workspace();
  ws.define('good', [sh('a', 'true')]);
  ws.define('bad', 'steps:\n  - id: a\n    type: shell\n    comand: touch ran\n');
  const place = '.opencode/workflows/bad.yaml:4:5: error: Unknown key "comand". Did you mean "command"?';
  expect(await baton(ws, ['validate'])).toMatchObject({ code: 2, stdout: `${place}\n✗ 1 of 2 files cannot run\n` });
  expect((await baton(ws, ['validate', '.opencode/workflows/good.yaml'])).code).toBe(0);
  expect(await baton(ws, ['list', '--json'])).toMatchObject({
    code: 0,
    json: [
      { id: 'bad', valid: false },
      { id: 'good', valid: true },
    ],
  });
  expect(await baton(ws, ['run', 'bad'])).toMatchObject({ code: 2, stderr: expect.stringContaining(place) });
  expect([ws.exists('ran'), ws.exists('.opencode/data')]).toEqual([false, false]);
});

test.each([
  [['run', 'wx'], 'Did you mean "w1"'],
  [['run', 'w1'], 'Missing inputs: a (string), b (number).\nUsage: baton run w1 a=<string> b=<number>'],
  [['run', 'w1', 'a'], 'name=value'],
  [['run', 'w1', '--args', '{'], 'not valid JSON'],
  [['status', 'nope'], 'no run "nope"'],
  [['frobnicate'], 'unknown command'],
])('bad usage exits with 2 and is one JSON value too: %j', async (args, message) => {
  const ws = workspace();
  ws.define('w1', { inputs: { a: 'string', b: 'number' }, steps: [sh('s', 'true')] });
  const error = expect.stringContaining(message);
  expect(await baton(ws, [...args, '--json'])).toMatchObject({ code: 2, stderr: error, json: { error } });
});

test('what a run leaves behind never shows in git status', async () => {
  const ws = workspace();
  ws.define('w', [sh('a', 'echo logged')]);
  const git = (...args) => execFileSync('git', args, { cwd: ws.root, encoding: 'utf8', env: ws.env });
  git('init', '-q');
  await baton(ws, ['run', 'w']);
  expect(git('status', '--porcelain', '-uall')).toBe('?? .opencode/workflows/w.yaml\n');
});

test('`run` prints all of a value that a script returned, even where it looks like outputs', async () => {
  const ws = workspace();
  const value = { success: true, text: 'done', count: 3 };
  ws.define('inner', [{ id: 'js', type: 'eval', script: `return ${JSON.stringify(value)}` }]);
  ws.define('outer', [{ id: 'sub', type: 'workflow', workflow: 'inner' }]);
  expect((await baton(ws, ['run', 'outer'])).stdout).toContain(JSON.stringify(value, null, 2));
});

test('`list` keeps to one line for a workflow whose id ends in a line break', async () => {
  const ws = workspace({ '.opencode/workflows/a.yaml': 'id: >\n  a\nsteps: [{ id: x, type: shell, command: ls }]\n' });
  expect(await baton(ws, ['list'])).toMatchObject({ code: 0, stdout: 'a  1 step\n' });
});

test('a path that leads through a file is bad usage', async () => {
  const { code, stderr } = await baton(workspace({ notes: '' }), ['run', 'notes/a.yaml']);
  expect(code).toBe(2);
  expect(stderr).not.toContain('    at ');
});
