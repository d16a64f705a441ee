import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { runView } from '../../src/agent-tools/tools/run-views.ts';
import { baton } from '../support/cli.ts';
import { programOf } from '../support/opencode.ts';
import { sh, untilFile } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';

const each = { id: 'each', type: 'iterator', items: ['x', 'y'], runSteps: [sh('say', 'echo {{inputs.item}}')] };

test('`show` gives inputs, steps and usage, and no secret default', async () => {
  const ws = workspace();
  ws.define('w', {
    description: 'Ships it.',
    inputs: {
      version: 'string',
      token: { type: 'string', default: 'hunter2' },
      db_password: { default: 'hunter2-too' },
    },
    secrets: ['token'],
    steps: [sh('a', 'make'), { ...each, after: [] }],
  });
  const { stdout } = await baton(ws, ['show', 'w']);
  expect(stdout).toMatch(/Ships it\.[^]*version +string +required[^]*each +iterator .*\(at once\)\n {4}say +shell/);
  expect(stdout).toContain('baton run w version=<string> [token=<string>] [db_password=<value>]');
  expect(stdout).not.toContain('hunter2');
  for (const command of [['show', 'w'], ['list'], ['validate']]) {
    const { json } = await baton(ws, [...command, '--json']);
    expect(JSON.stringify(json)).toContain('"default":"***"');
    expect(JSON.stringify(json)).not.toContain('hunter2');
  }
});

test('`graph` has a shape for each kind of step, subgraphs, and no id or text that Mermaid would misread', async () => {
  const ws = workspace();
  ws.define('w', {
    steps: [
      sh('say', 'true'),
      { id: 'end', type: 'suspend' },
      { id: 'a "b" <i>; direction TB', type: 'agent', prompt: 'Hi', after: ['say'] },
      each,
    ],
    finally: [sh('tidy-up', 'true')],
  });
  expect((await baton(ws, ['graph', 'w'])).stdout).toBe(`graph TD
  say["say (shell)"]
  n__1(["end (suspend)"])
  n__2{{"a #34;b#34; #60;i#62;#59; direction#32;TB (agent)"}}
  subgraph each["each (iterator)"]
    n__4["say (shell)"]
  end
  say --> n__1
  say --> n__2
  n__2 --> each
  subgraph finally["Finally"]
    tidy-up["tidy-up (shell)"]
  end
`);
});

test('`logs` prints a run, a step, an item and each try', async () => {
  const ws = workspace();
  const flaky = sh('flaky', 'if [ -e once ]; then echo good; else touch once; printf bad; exit 1; fi', {
    retry: { attempts: 2 },
  });
  const { runId } = await ws.run([sh('one', `echo '"é"'`), each, flaky]);
  const logs = (...args) => baton(ws, ['logs', runId, ...args]);
  const [all, one, item, json, unknown] = await Promise.all([
    logs(),
    logs('one'),
    logs('each[1]'),
    logs('--json'),
    logs('flakey'),
  ]);
  expect(all.stdout).toBe('── one\n"é"\n── each[0]/say\nx\n── each[1]/say\ny\n── flaky\nbad\n── flaky, try 2\ngood\n');
  expect([one.stdout, item.stdout]).toEqual(['"é"\n', '── each[1]/say\ny\n']);
  expect([json.json[0], json.json.at(-1)]).toEqual([
    { step: 'one', try: 1, text: '"é"\n' },
    { step: 'flaky', try: 2, text: 'good\n' },
  ]);
  expect(unknown).toMatchObject({ code: 2, stderr: expect.stringContaining('Did you mean "flaky"') });
});

test("`logs --follow` keeps up with another process's run, and passes 48 MB through a heap of 32", async () => {
  const ws = workspace();
  const flood = `yes ${'x'.repeat(99)} | head -n 200000`;
  // A step's log keeps 16 MB.
  const floods = [sh('a', `echo first; ${untilFile('go')}; ${flood}`), sh('again', flood), sh('more', flood)];
  const runId = await ws.start([...floods, sh('b', 'echo last')]);
  const following = baton(ws, ['logs', runId, '--follow'], { nodeArgs: ['--max-old-space-size=32'] });
  following.child.stdout.once('data', () => ws.write('go', ''));
  const { code, stdout } = await following;
  expect([code, stdout.slice(0, 12), stdout.slice(-12)]).toEqual([0, '── a\nfirst\nx', 'x\n── b\nlast\n']);
  expect(stdout.length).toBeGreaterThan(48 * 2 ** 20);
}, 120_000);

const faults = ({ json }) =>
  Object.fromEntries(
    json.checks.filter(({ status }) => status === 'failed').map(({ name, message }) => [name, message]),
  );

test('`doctor` passes a sound workspace', async () => {
  const ws = workspace({}, { BATON_OPENCODE: programOf(1) });
  await ws.run([sh('a', 'true')]);
  const { code, stdout } = await baton(ws, ['doctor']);
  expect(stdout).toMatch(/✓ OpenCode +1\.\d+\.\d+ at[^]*✓ Database [^]*sound\.\s+Runs:\s+1[^]*✓ Workflows +1 valid/);
  expect(code).toBe(0);
}, 120_000);

test('`doctor` finds each fault, and says what to do', async () => {
  const ws = workspace({
    '.opencode/data/workflows.db': 'not a database'.repeat(100),
    next: '#!/bin/sh\necho 9.0.0\n',
  });
  chmodSync(ws.path('next'), 0o755);
  ws.define('bad', 'steps:\n  - { id: a, type: shel }\n');
  const env = { BATON_OPENCODE: './next', BATON_SHELL: 'absent', WORKFLOW_ENCRYPTION_KEY: 'short' };
  const result = await baton(ws, ['doctor', '--json'], { env });
  expect(faults(result)).toEqual({
    Shell: expect.stringContaining('BATON_SHELL'),
    OpenCode: expect.stringContaining('is OpenCode 9.0.0'),
    Database: expect.stringContaining('move it aside'),
    Key: expect.stringContaining('too short'),
    Workflows: expect.stringContaining('bad.yaml:2:'),
  });
  expect(result.code).toBe(1);
  const unset = await baton(ws, ['doctor', '--json'], { env: { WORKFLOW_TIMEOUT: 'soon' } });
  expect(faults(unset)).toEqual({ Settings: expect.stringContaining('WORKFLOW_TIMEOUT') });
});

test("variables that another program's logging reads leave the output alone", async () => {
  const ws = workspace();
  ws.define('w', [sh('a', 'true')]);
  const { json } = await baton(ws, ['list', '--json'], { env: { LOG_TOKENS: '1', LOG_STREAM: '1' } });
  expect(json).toMatchObject([{ id: 'w' }]);
});

test('progress, `status` and agents are told the way that a run went, and each failure that it went on past', async () => {
  const ws = workspace();
  const read = { id: 'read', type: 'file', action: 'read', path: 'absent-{{inputs.index}}', failOnError: false };
  const rounds = { id: 'rounds', type: 'repeat', max: 2, runSteps: [read, sh('say', 'echo round {{inputs.index}}')] };
  ws.define('w', [
    { id: 'route', type: 'branch', cases: [{ id: 'bug', runSteps: [rounds] }] },
    { id: 'none', type: 'branch', cases: [{ id: 'never', when: '{{false}}' }] },
    { ...each, failFast: false, failOnError: false, runSteps: [sh('cell', 'echo no {{inputs.item}} >&2; exit 1')] },
  ]);
  const { stderr } = await baton(ws, ['run', 'w']);
  for (const line of [/round 2 › read failed · .*absent-1/, /rounds .* · 2 rounds/, /cell failed · .*code 1: no y/])
    expect(stderr).toMatch(line);
  const app = await ws.app();
  const [{ runId }] = await app.runs();
  const { stdout } = await baton(ws, ['status', runId]);
  expect(stdout).toMatch(/route .*took bug\n.*none .*took no case\n/);
  expect(stdout).toMatch(/Went on past:\n.*round 1 › read .*absent-0.*\n.*absent-1.*\n.*each .*2 of 2 items failed/);
  const { wentOnPast } = await runView({ app } as never, runId, 0);
  expect(Object.keys(wentOnPast)).toEqual(['route/bug/rounds[0]/read', 'route/bug/rounds[1]/read', 'each']);
  expect((await baton(ws, ['logs', runId, 'route/bug/rounds/say'])).stdout).toMatch(/round 0\n.*\nround 1\n/);
});
