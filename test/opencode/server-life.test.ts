import { chmodSync } from 'node:fs';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { askSystem, readProcFile } from '../../src/system/process-identity.ts';
import { call, never } from '../support/model.ts';
import { offlineOpenCode, VERSIONS } from '../support/opencode.ts';
import { agentWorkspace } from './agent-workspace.ts';
import { isRunning, sleepingProcesses, sleepInShell } from './processes.ts';

vi.setConfig({ testTimeout: 180_000 });

const opencode = await offlineOpenCode();
afterAll(() => opencode.close());

const open = (env: Record<string, string>, files = {}) => agentWorkspace({ ...opencode.env, ...env }, files);

function openWithProgram(script: string, env = {}) {
  const workspace = open({ ...env, BATON_OPENCODE: 'tools/opencode' });
  chmodSync(workspace.write('tools/opencode', script), 0o755);
  return workspace;
}

test.each(VERSIONS)(
  'one guarded OpenCode %i serves until it dies, its settings change or Baton closes',
  async (version) => {
    const own = await offlineOpenCode({}, version);
    const { model } = own;
    onTestFinished(() => own.close());
    const workspace = agentWorkspace(own.env, { 'opencode.json': '{}' });
    async function serverPid(agent = 'build') {
      model.on('which server', call('bash', { command: 'echo $PPID', description: 'Ask' }), 'That one.');
      expect((await workspace.ask({ prompt: 'which server', agent })).error).toBeNull();
      return Number(model.requests('which server').at(-1)!.results[0]);
    }

    const first = await serverPid();
    expect(await serverPid()).toBe(first);
    const command = readProcFile(first, 'cmdline') || askSystem('ps', '-o', 'args=', '-p', String(first));
    const port = /--hostname=127\.0\.0\.1.--port=(\d+)/.exec(command)![1];
    expect((await fetch(`http://127.0.0.1:${port}${version === 1 ? '/global/health' : '/api/session'}`)).status).toBe(
      401,
    );

    model.on('doomed', { text: 'Well ', until: never });
    const doomed = await workspace.start({ prompt: 'doomed' });
    await expect.poll(doomed.log).toContain('Well');
    process.kill(first, 'SIGKILL');
    expect((await doomed.done()).error).toMatch(/OpenCode stopped while the agent was working.*SIGKILL/s);

    let release!: (value?: unknown) => void;
    const second = await serverPid();
    model.on('patient', { text: 'Still ', until: new Promise((resolve) => (release = resolve)), rest: 'here.' });
    const patient = await workspace.start({ prompt: 'patient' });
    await expect.poll(patient.log).toContain('Still');
    workspace.write('.opencode/agents/new.md', 'You are new.');
    const third = await serverPid('new');
    release();
    expect((await patient.done()).output?.response).toBe('Still here.');
    await expect.poll(() => isRunning(second)).toBe(false);

    model.on('sleepy', sleepInShell('pids'));
    await workspace.start({ prompt: 'sleepy', agent: 'build' });
    const sleeping = await sleepingProcesses(workspace.root, 'pids');
    expect(sleeping.server).toBe(third);
    await (await workspace.app()).close();
    expect(isRunning(third)).toBe(false);
    await expect.poll(() => isRunning(sleeping.command)).toBe(false);
  },
);

test("a fault in the user's configuration is named, and mending it is enough", async () => {
  const workspace = open({}, { 'opencode.json': '{"model": 3}' });
  expect((await workspace.ask({ prompt: 'hello' })).error).toMatch(
    /configuration is not valid in .*opencode\.json: model/,
  );
  workspace.write('opencode.json', '{}');
  workspace.write('.opencode/agents/stale.md', '---\nmodel: mock/gone\n---\nYou are stale.');
  await expect(workspace.ask({ prompt: 'hello', agent: 'stale' })).rejects.toThrow(/mock\/gone/);
  expect((await workspace.ask({ prompt: 'hello' })).output?.response).toBe('ok');
});

const says = (version: string) =>
  `#!/bin/sh\n[ "$1" = --version ] && echo "${version}" && exit\necho "No room" >&2; exit 3\n`;

test('a server that exits as it starts, as one does that loses the race to migrate its database, is started again', async () => {
  const losesOnce = `#!/bin/sh
[ "$1" = serve ] && mkdir "$0.lost" 2>/dev/null && exit 1
exec '${opencode.env.BATON_OPENCODE}' "$@"
`;
  expect((await openWithProgram(losesOnce).ask({ prompt: 'hello' })).output?.response).toBe('ok');
});

test.each([
  ['OpenCode 3', says('opencode v3.0.1'), /is OpenCode 3\.0\.1, and Baton needs OpenCode 1 or 2.*npm install/],
  ['another program', says('hello'), /does not work as OpenCode: it gave "hello"/],
  ['a server that fails', says('1.19.5'), /OpenCode did not start.*No room.*exit code 3/s],
])('%s gets a clear error', async (_, script, message) => {
  await expect(openWithProgram(script).ask({ prompt: 'hello', agent: 'build' })).rejects.toThrow(message);
});

test.each([
  [{ OPENCODE_PURE: '1' }, /OPENCODE_PURE turns off plugins/],
  [{ OPENCODE_CONFIG_CONTENT: '[]' }, /OPENCODE_CONFIG_CONTENT must be a JSON object/],
])('%j gets a clear error', async (env, message) => {
  const workspace = openWithProgram(says('1.19.5'), env);
  expect((await workspace.ask({ prompt: 'hello' })).error).toMatch(message);
});
