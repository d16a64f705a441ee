import path from 'node:path';
import { spawn } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { afterAll, afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { emptyRun, foldRun } from '../../src/model/run/fold-run.ts';
import { isRunning } from '../opencode/processes.ts';
import { commitAll } from '../support/git.ts';
import { mcpServer } from '../support/mcp.ts';
import { offlineOpenCode, VERSIONS } from '../support/opencode.ts';
import { workspace } from '../support/workspace.ts';
import { remoteServer, STUBBORN } from './mcp-servers.ts';

vi.setConfig({ testTimeout: 120_000 });

const TOKEN = 'token-from-a-file';
const PATIENT = { timeout: 60_000 };
const node = (...args) => ({ type: 'local', command: [process.execPath, ...args] });
const step = (server, tool, args?, more = {}) => ({ id: 'use', type: 'mcp', server, tool, args, ...more });
const ended = (...pids) => expect.poll(() => pids.filter(isRunning), PATIENT).toEqual([]);

describe.each(VERSIONS)('on OpenCode %i', async (version) => {
  const opencode = await offlineOpenCode({}, version);
  const remote = await remoteServer();
  const at = (place, more = {}) => ({ type: 'remote', url: remote.url + place, ...more });
  const own = {
    ...node('../server.cjs'),
    cwd: 'inner',
    environment: { TEAM: '{env:TEAM}', TOKEN: '{file:inner/token.txt}' },
  };
  const config = {
    mcp: {
      chat: mcpServer,
      own,
      off: { ...mcpServer, enabled: false },
      baton: { type: 'local', command: ['true', 'mcp'] },
      broken: { ...node('-e', 'console.error("Bad", process.env.T); process.exit(3)'), environment: { T: TOKEN } },
      absent: { type: 'local', command: ['no-such-program'] },
      web: at('/mcp', { headers: { 'X-Team': '{env:TEAM}' } }),
      older: at('/sse', { headers: { 'X-Team': 'sse' } }),
      login: at('/login'),
      locked: at('/locked', { oauth: false }),
      ruled: mcpServer,
    },
    tools: { 'ruled_l*': false },
    permission: { ruled_fail: 'ask' },
    agent: { build: { permission: { 'ruled_h?ng': 'deny' } } },
  };
  afterAll(async () => {
    remote.close();
    await opencode.close();
  });
  const files = { 'server.cjs': STUBBORN, 'inner/token.txt': `${TOKEN}\n`, 'opencode.json': JSON.stringify(config) };
  const env = { ...opencode.env, TEAM: 'blue', WORKFLOW_ENCRYPTION_KEY: 'k'.repeat(32), BATON_MAX_MCP_CALLS: '2' };
  const space = workspace(files, env, afterAll);
  afterEach(() => expect(opencode.model.requests()).toEqual([]));

  const use = async (...call) => (await space.run([step(...call)])).steps.use;
  const errorOf = async (...call) => (await use(...call)).error;
  function resultIn({ output, error }) {
    expect(error).toBeNull();
    return output.result;
  }
  const resultOf = async (...call) => resultIn(await use(...call));
  const script = async (source) => resultIn((await space.run([{ id: 'js', type: 'script', source }])).steps.js);

  test('a script has all four forms', async () => {
    const [servers, tools, ...results] = await script(`return [
      await mcp.servers(), await mcp.tools('chat'),
      await mcp.chat.send({ text: 'hi' }), await mcp.call('chat', 'lines', { count: 2 }),
      await mcp.chat.fail().catch((error) => error.message), await parallel([() => mcp.chat.fail()]),
    ]`);
    expect(servers).toEqual(['absent', 'broken', 'chat', 'locked', 'login', 'older', 'own', 'ruled', 'web']);
    expect(tools[1]).toEqual({
      name: 'lines',
      description: 'Gives this many lines of text.',
      inputSchema: { type: 'object', properties: { count: { type: 'number' } }, required: ['count'] },
    });
    const archived = expect.stringContaining('The channel is archived.');
    expect(results).toEqual([{ ok: true, sent: { text: 'hi' } }, 'line 1\nline 2', archived, [null]]);
  });

  test('a local server gets its folder and variables, and is shared by runs', async () => {
    const about = await resultOf('own', 'about');
    expect(about).toMatchObject({ cwd: space.path('inner'), env: { TEAM: 'blue' } });
    expect(Object.keys(about.env).filter((name) => /ENCRYPTION|PASSWORD|BATON_MCP|ELECTRON/.test(name))).toEqual([]);
    const again = await script('const { pid, env } = await mcp.own.about(); return [pid, env.TOKEN.length]');
    expect(again).toEqual([about.pid, TOKEN.length]);
  });

  test('remote servers get their headers, by either protocol', async () => {
    expect(await resultOf('web', 'whoami')).toEqual({ team: 'blue' });
    expect(await resultOf('older', 'whoami')).toEqual({ team: 'sse' });
  });

  test('what the configuration withholds is not listed, and is refused with the reason', async () => {
    expect(await script(`return (await mcp.tools('ruled')).map(({ name }) => name)`)).toEqual(['send']);
    expect(await errorOf('ruled', 'lines', { count: 1 })).toContain('"ruled_lines" deny it');
    expect(await errorOf('ruled', 'hang', { file: space.path('never') })).toContain('deny it');
    expect(await errorOf('ruled', 'fail')).toContain('ask for confirmation');
    expect(await errorOf('off', 'send')).toContain('it is disabled');
    expect(await errorOf('baton', 'run')).toContain("Baton's own");
  });

  test('a server that lets only OpenCode in is called through it', async () => {
    expect(await resultOf('login', 'whoami')).toEqual({ team: null });
    expect(await script(`return mcp.tools('login').catch((error) => error.message)`)).toContain('wants a login');
    expect(await errorOf('locked', 'whoami')).toContain('HTTP 401');
  });

  const connections = () => {
    test('text is read as JSON where it is that', async () => {
      const texts = [' [1]', '42', 'true', '12345678901234567890', '{broken', ''];
      const results = await script(`return Promise.all(${JSON.stringify(texts)}.map((text) => mcp.own.say({ text })))`);
      expect(results).toEqual([[1], 42, true, ...texts.slice(3)]);
      expect(await script('return mcp.own.with_dot()')).toBe('dotted');
    });

    test('a large result goes to a file', async () => {
      const { file } = await resultOf('chat', 'lines', { count: 1_500_000 });
      expect(readFileSync(file, 'utf8').endsWith('\nline 1500000')).toBe(true);
    });

    test('mistakes are named', async () => {
      expect(await errorOf('caht', 'send')).toContain('Did you mean "chat"?');
      expect(await errorOf('chat', 'sned')).toContain('Did you mean "send"?');
      expect(await errorOf('chat', 'send', { txt: 'a' })).toMatch(/no "txt".*"text" is missing/);
      expect(await errorOf('absent', 'any')).toContain('"no-such-program" was not found');
      expect(await errorOf('broken', 'any')).toMatch(/did not start.*\nBad \*+\nIt ended with exit code 3/);
    });

    test("no file holds a server's secret", async () => {
      await resultOf('own', 'about');
      const stored = readdirSync(space.stored(), { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => path.join(entry.parentPath, entry.name));
      expect(stored.length).toBeGreaterThan(0);
      expect(stored.filter((file) => readFileSync(file).includes(TOKEN))).toEqual([]);
    });

    test('a cancel and a timeout reach the server', async () => {
      const state = (name) => expect.poll(() => space.exists(name) && space.read(name), PATIENT);
      const runId = await space.start([step('chat', 'hang', { file: space.path('a') })]);
      await state('a').toBe('started');
      await (await space.app()).cancel(runId);
      await state('a').toBe('cancelled');
      expect(await errorOf('chat', 'hang', { file: space.path('b') }, { timeout: 1000 })).toMatch(/timed out/i);
      await state('b').toBe('cancelled');
    });

    test('maxMcpCalls holds back the calls past it', async () => {
      const app = await space.app();
      const source = `await Promise.all([1, 2, 3].map((n) => mcp.chat.hang({ file: 'held-' + n })))`;
      const runId = await space.start([{ id: 'js', type: 'script', source }]);
      await expect.poll(() => space.exists('held-1') && space.exists('held-2'), PATIENT).toBe(true);
      const state = emptyRun();
      foldRun(state, await app.batches(runId, 0));
      expect([...state.steps.keys()].filter((key) => key.includes('/mcp-'))).toHaveLength(2);
      await app.cancel(runId);
    });

    test("a call outlasts the SDK's minute", async () => {
      vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true });
      onTestFinished(() => void vi.useRealTimers());
      const runId = await space.start([step('chat', 'hang', { file: space.path('c') })]);
      await expect.poll(() => space.exists('c'), PATIENT).toBe(true);
      await vi.advanceTimersByTimeAsync(61_000);
      await resultOf('chat', 'lines', { count: 1 });
      expect(space.read('c')).toBe('started');
      await (await space.app()).cancel(runId);
    });

    test('a server that dies fails its call, and is started again', async () => {
      const { pid, child } = await resultOf('own', 'about');
      expect(await errorOf('own', 'die')).toContain('Out of luck\nIt ended with exit code 7');
      await ended(pid, child);
      expect((await resultOf('own', 'about')).pid).not.toBe(pid);
    });

    test('a remote server may forget its session, or go away in a call', async () => {
      remote.forget();
      expect(await resultOf('web', 'whoami')).toEqual({ team: 'blue' });
      expect(await errorOf('web', 'crash')).toContain('failed in a call of "crash"');
      expect(await resultOf('web', 'whoami')).toEqual({ team: 'blue' });
      expect(await resultOf('older', 'whoami')).toEqual({ team: 'sse' });
    });

    test('a renewed token replaces a server, and closing the app ends it', async () => {
      const before = await resultOf('own', 'about');
      space.write('inner/token.txt', 'new');
      const after = await resultOf('own', 'about');
      expect(after.env.TOKEN).toBe('new');
      await ended(before.pid, before.child);
      await (await space.app()).close();
      await ended(after.pid, after.child);
    });

    test('kill -9 leaves no server', async () => {
      const command =
        'echo {{steps.use.result.pid}} {{steps.use.result.child}} > pids; while [ -e pids ]; do sleep 0.1; done';
      space.define('killed', [step('own', 'about'), { id: 'stay', type: 'shell', after: ['use'], command }]);
      const cli = spawn(process.execPath, [path.resolve('dist/cli.js'), 'run', 'killed'], {
        cwd: space.root,
        env: space.env,
        stdio: 'ignore',
      });
      onTestFinished(() => void cli.kill('SIGKILL'));
      await expect.poll(() => space.exists('pids') && space.read('pids'), PATIENT).toMatch(/^\d+ \d+\n/);
      const pids = space.read('pids').split(' ').map(Number);
      expect(pids.filter(isRunning)).toEqual(pids);
      cli.kill('SIGKILL');
      await ended(...pids);
    });
  };

  const policies = () =>
    test('policies withhold servers and tools', async () => {
      const deny = (action, resource) => ({ action, resource, effect: 'deny' });
      const rules = [deny('mcp.use', 'hid*'), deny('tool.use', 'chat_send:*')];
      space.write(
        'opencode.json',
        JSON.stringify({ mcp: { servers: { chat: mcpServer, hidden: mcpServer } }, policies: rules }),
      );
      expect(await script('return mcp.servers()')).toEqual(['chat']);
      expect(await errorOf('chat', 'send', { text: 'a' })).toContain('deny it');
    });

  test('an approval after an mcp step offers Review Changes', async () => {
    const ws = workspace({ 'opencode.json': JSON.stringify({ mcp: { chat: mcpServer } }) }, opencode.env);
    commitAll(ws);
    const { runId, status } = await ws.run([step('chat', 'send', { text: 'a' }), { id: 'gate', type: 'suspend' }]);
    expect([status, (await (await ws.app()).run(runId)).reviewable]).toEqual(['suspended', true]);
  });

  // Past the configuration, the version of OpenCode plays no part.
  if (version === 1) describe('connections', connections);
  else policies();
});
