import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { stripVTControlCharacters } from 'node:util';
import { BatonError } from '../../model/errors.ts';
import type { Launch } from '../backend.ts';

const START_TIMEOUT_MS = 120_000;
/** Servers that start together on a new or older database race to migrate it, and those that lose exit. */
const MOST_STARTS = 3;
const KEPT_OUTPUT = 2000;

/**
 * The server's parent. Its stdin closes however Baton ends, `kill -9` included. It then has the server end its
 * sessions, since their commands would outlive a signal, and ends the server.
 */
const GUARD = `
const [farewell, program, ...args] = process.argv.slice(1);
const { ELECTRON_RUN_AS_NODE, ...env } = process.env;
const server = require('node:child_process').spawn(program, args, { env, stdio: ['ignore', 1, 2], windowsHide: true });
server.on('exit', (code, signal) => {
  process.stderr.on('error', () => {}).write('It ended with ' + (signal ?? 'exit code ' + code) + '.', () =>
    process.platform === 'win32' ? process.exit() : process.kill(-process.pid, 'SIGKILL'));
});
process.stdin.resume().on('close', async () => {
  const authorization = 'Basic ' + btoa(env.OPENCODE_SERVER_USERNAME + ':' + env.OPENCODE_SERVER_PASSWORD);
  if (farewell) await fetch(farewell, { method: 'POST', headers: { authorization }, signal: AbortSignal.timeout(5000) }).catch(() => {});
  server.kill();
  setTimeout(() => server.kill('SIGKILL'), 3000);
});
`;

export interface ServerProcess {
  url: string;
  password: string;
  headers: Record<string, string>;
  /** Gives the server's last words, once it is gone. */
  ended: Promise<string>;
  stop(): Promise<void>;
}

/** OpenCode's own choice prefers one port, where a restarted server would meet the connections of the last. */
async function freePort(): Promise<number> {
  const probe = createServer();
  await once(probe.listen(0, '127.0.0.1'), 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

/** Runs `opencode serve` on loopback, with a password. A POST to `farewellPath` must end all its sessions, if a signal does not. */
export async function startServer(launch: Omit<Launch, 'echo'>, farewellPath = '', starts = 1): Promise<ServerProcess> {
  const { program, env, signal } = launch;
  const port = await freePort();
  signal.throwIfAborted();
  const url = `http://127.0.0.1:${port}`;
  const password = randomBytes(24).toString('hex');
  const serve = [program, 'serve', '--hostname=127.0.0.1', `--port=${port}`];
  const guard = spawn(process.execPath, ['-e', GUARD, farewellPath && url + farewellPath, ...serve], {
    cwd: tmpdir(),
    env: {
      ...env,
      WORKFLOW_ENCRYPTION_KEY: undefined,
      OPENCODE_SERVER_USERNAME: 'opencode',
      OPENCODE_SERVER_PASSWORD: password,
      BATON_AGENT: '1',
      ELECTRON_RUN_AS_NODE: '1',
    },
    // Out of reach of the terminal's Ctrl+C, so that sessions are ended in order.
    detached: true,
    windowsHide: true,
  });

  let output = '';
  const listening = new Promise<true>((resolve) => {
    for (const stream of [guard.stdout, guard.stderr])
      stream.setEncoding('utf8').on('data', (text: string) => {
        output = output.slice(-KEPT_OUTPUT) + text;
        if (output.includes(`listening on ${url}`)) resolve(true);
      });
  });
  const ended = once(guard, 'exit').then(
    () => stripVTControlCharacters(output.replace(/.*listening on .*/, '')).trim(),
    String,
  );
  let wasAskedToStop = false;
  const askToStop = (): void => {
    wasAskedToStop = true;
    guard.stdin.destroy();
  };

  const timer = setTimeout(askToStop, START_TIMEOUT_MS);
  signal.addEventListener('abort', askToStop);
  const started = await Promise.race([listening, ended]);
  clearTimeout(timer);
  signal.removeEventListener('abort', askToStop);
  if (started !== true && !wasAskedToStop && starts < MOST_STARTS) return startServer(launch, farewellPath, starts + 1);
  if (started !== true)
    throw new BatonError('opencode-start', `OpenCode did not start. Try "${program} serve" in a terminal.\n${started}`);

  return {
    url,
    password,
    headers: { authorization: `Basic ${btoa(`opencode:${password}`)}` },
    ended,
    async stop() {
      askToStop();
      await ended;
    },
  };
}
