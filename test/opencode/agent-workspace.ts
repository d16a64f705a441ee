import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { agent } from '../../src/effects/agent.ts';

/** A workspace in which to run single agent steps. */
export async function agentWorkspace(env: Record<string, string>, files: Record<string, string> = {}) {
  const root = mkdtempSync(path.join(tmpdir(), 'baton-agent-'));
  const write = (name: string, text: string) => {
    mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    writeFileSync(path.join(root, name), text, { mode: 0o755 });
  };
  for (const [name, text] of Object.entries(files)) write(name, text);
  let service;
  const host = {
    root,
    dataDir: root,
    home: `${root}/.home`,
    env: { ...process.env, ...env },
    programs: { opencode: env.BATON_OPENCODE },
    shared: (create) => (service ??= create(host)),
  };
  async function start(step: object) {
    let log = '';
    const stop = new AbortController();
    const done = agent
      .run(step, { host, runId: 'r', key: 'k', signal: stop.signal, note() {}, openLog: () => (text) => (log += text) })
      .then(
        (output) => ({ status: 'success', output, error: null, log }),
        (error) => ({ status: 'failed', output: error.output, error: error.message, log }),
      );
    return { log: async () => log, cancel: async () => stop.abort(), done: () => done };
  }
  return {
    root,
    write,
    start,
    ask: async (step: object) => (await start(step)).done(),
    async close() {
      await service?.close();
      rmSync(root, { recursive: true, force: true });
    },
  };
}
