import path from 'node:path';
import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { build } from 'esbuild';
import { expect, onTestFinished, test, vi } from 'vitest';
import { nodeEsm } from '../../scripts/bundle.mjs';
import { offlineOpenCode, VERSIONS } from '../support/opencode.ts';
import { isRunning, sleepingProcesses, sleepInShell } from './processes.ts';

vi.setConfig({ testTimeout: 180_000 });

const HOST = `
import { OpenCodeService } from '../../src/agents/opencode/service.ts';
const [root, env] = [process.cwd(), process.env];
await new OpenCodeService({ program: env.BATON_OPENCODE, root, env, stateDir: root }).using(async (server) => {
  const session = await server.openSession({ directory: root, title: 'Test', agent: 'build', readOnly: false });
  await session.prompt('sleepy', { progress() {} }, new AbortController().signal);
});
`;

test.each(VERSIONS)("kill -9 of Baton leaves no OpenCode %i, nor its agent's command", async (version) => {
  const opencode = await offlineOpenCode({}, version);
  const root = mkdtempSync(path.join(tmpdir(), 'baton-killed-'));
  const outfile = path.join(root, 'host.mjs');
  await build({ ...nodeEsm, splitting: false, outfile, stdin: { contents: HOST, resolveDir: import.meta.dirname } });
  opencode.model.on('sleepy', sleepInShell('pids'));
  const env = { ...process.env, ...opencode.env };
  const host = spawn(process.execPath, [outfile], { cwd: root, env, stdio: 'inherit' });
  onTestFinished(async () => {
    host.kill('SIGKILL');
    await opencode.close();
    rmSync(root, { recursive: true, force: true });
  });

  const { command, server } = await sleepingProcesses(root, 'pids');
  expect([command, server].map(isRunning)).toEqual([true, true]);
  host.kill('SIGKILL');
  await expect.poll(() => [command, server].map(isRunning)).toEqual([false, false]);
});
