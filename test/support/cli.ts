import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

const cliPath = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));

/** Starts the built CLI in a workspace. Await the result for how it ended; `child` is there to signal. */
export function baton(ws, args, { env = {}, cwd = ws.root, nodeArgs = [] } = {}) {
  const child = spawn(process.execPath, [...nodeArgs, cliPath, ...args], {
    cwd,
    env: { ...ws.env, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const ended = Promise.all([once(child, 'exit'), text(child.stdout), text(child.stderr)]).then(
    ([[code, signal], stdout, stderr]) => ({
      code,
      signal,
      stdout,
      stderr,
      json: args.includes('--json') && !signal ? JSON.parse(stdout) : undefined,
    }),
  );
  return Object.assign(ended, { child });
}

/** Options that make the CLI die, as by `kill -9`, the moment that its nth commit has been made. */
export const killedAfterCommit = (n) => ({
  nodeArgs: ['--import', new URL('./kill-after-commit.mjs', import.meta.url).href],
  env: { BATON_KILL_AFTER_COMMIT: String(n) },
});
