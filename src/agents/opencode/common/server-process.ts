import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { BatonError } from '../../../model/errors.ts';
import { callerVariables, withoutCallerVariables } from '../../../system/git-variables.ts';
import { guarded } from '../../../system/guard.ts';
import type { ServerOptions } from './server.ts';

const START_TIMEOUT_MS = 120_000;
/** Servers that start together on a new or older database race to migrate it, and those that lose exit. */
const MOST_STARTS = 3;
const KEPT_OUTPUT = 2000;

export interface ServerProcess {
  url: string;
  password: string;
  headers: Record<string, string>;
  /** Gives the end of the server's output, once it has exited. */
  ended: Promise<string>;
  stop(): Promise<void>;
}

/** Left to itself OpenCode prefers one port, where a restarted server would get the last one's stale connections. */
async function freePort(): Promise<number> {
  const probe = createServer();
  await once(probe.listen(0, '127.0.0.1'), 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

/** One server works in the workspace and in worktrees, so a git hook's variables are set aside for the plugin to hand out. */
function serverEnv({ env, stateDir }: Pick<ServerOptions, 'env' | 'stateDir'>): NodeJS.ProcessEnv {
  const variables = callerVariables(env);
  if (Object.keys(variables).length === 0) return env;
  return { ...withoutCallerVariables(env), BATON_GIT_CALLER: JSON.stringify({ home: dirname(stateDir), variables }) };
}

/**
 * Runs `opencode serve` under the guard, on loopback and with a password. Where the commands of its sessions would outlive
 * a signal, a POST to `shutdownPath` must end them.
 */
export async function startServer(
  options: Omit<ServerOptions, 'echo'>,
  shutdownPath = '',
  starts = 1,
): Promise<ServerProcess> {
  const { program, signal } = options;
  const port = await freePort();
  signal.throwIfAborted();
  const url = `http://127.0.0.1:${port}`;
  const password = randomBytes(24).toString('hex');
  const headers = { authorization: `Basic ${btoa(`opencode:${password}`)}` };
  const {
    command,
    args,
    env: guardEnv,
  } = guarded(
    {
      command: [program, 'serve', '--hostname=127.0.0.1', `--port=${port}`],
      relayStdin: false,
      shutdownRequest: shutdownPath ? { url: url + shutdownPath, headers } : undefined,
      sigtermAfterMs: 0,
      sigkillAfterMs: 3000,
    },
    {
      ...serverEnv(options),
      OPENCODE_SERVER_USERNAME: 'opencode',
      OPENCODE_SERVER_PASSWORD: password,
      BATON_AGENT: '1',
      BATON_AGENT_OF: String(process.pid),
    },
  );
  const guard = spawn(command, args, {
    cwd: tmpdir(),
    env: guardEnv,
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
  if (started !== true && !wasAskedToStop && starts < MOST_STARTS)
    return startServer(options, shutdownPath, starts + 1);
  if (started !== true)
    throw new BatonError('opencode-start', `OpenCode did not start. Try "${program} serve" in a terminal.\n${started}`);

  return {
    url,
    password,
    headers,
    ended,
    async stop() {
      askToStop();
      await ended;
    },
  };
}
