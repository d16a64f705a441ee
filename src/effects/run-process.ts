import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { identify, type ProcessIdentity } from './process-identity.ts';
import { endTree } from './process-tree.ts';

export interface Launch {
  program: string;
  args: string[];
  cwd: string;
  /** Holds the variable `marker`. */
  env: NodeJS.ProcessEnv;
  marker: string;
  stdin: string | undefined;
  signal: AbortSignal;
  onStart: (leader: ProcessIdentity) => void;
  onStdout: (text: string) => void;
  onStderr: (text: string) => void;
}

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
}

/** How long output is still collected after the exit, when a process in the background holds the pipes open. */
const LINGER_MS = 1000;

function exitOf(child: ChildProcess): Promise<Exit> {
  return new Promise((resolve) => {
    let linger: NodeJS.Timeout | undefined;
    child.once('exit', (code, signal) => {
      // The extra turn reads what is already in the pipes, however late the timer fires.
      linger = setTimeout(() => setImmediate(resolve, { code, signal }), LINGER_MS);
    });
    child.once('close', (code, signal) => {
      clearTimeout(linger);
      resolve({ code, signal });
    });
  });
}

/** Runs a program in a process group of its own. On abort, or if a callback throws, its whole tree is ended first. */
export async function runProcess(launch: Launch): Promise<Exit> {
  const { cwd, env, marker, stdin, signal } = launch;
  signal.throwIfAborted();
  const child = spawn(launch.program, launch.args, {
    cwd,
    env,
    stdio: [stdin === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
    detached: process.platform !== 'win32',
    windowsHide: true,
  });
  if (child.pid === undefined) throw (await once(child, 'error'))[0];

  const leader = identify(child.pid);
  const exit = exitOf(child);
  let stop!: (reason: unknown) => void;
  const stopped = new Promise<never>((_, reject) => (stop = reject));
  const onAbort = (): void => stop(signal.reason);
  const listen = (onText: (text: string) => void) => (text: string) => {
    try {
      onText(text);
    } catch (error) {
      stop(error);
    }
  };
  signal.addEventListener('abort', onAbort);
  child.stdout?.setEncoding('utf8').on('data', listen(launch.onStdout)).on('error', stop);
  child.stderr?.setEncoding('utf8').on('data', listen(launch.onStderr)).on('error', stop);
  // A program need not read its input; its exit code tells how it went.
  child.stdin?.on('error', () => undefined).end(stdin);
  stopped.catch(() => undefined);
  try {
    launch.onStart(leader);
    return await Promise.race([exit, stopped]);
  } catch (error) {
    await endTree({ leader, marker, ours: true });
    throw error;
  } finally {
    signal.removeEventListener('abort', onAbort);
    // Closing the pipes would kill a server that the command left running, at its next line of output.
    for (const pipe of [child.stdout, child.stderr] as Socket[])
      if (!pipe.destroyed) pipe.removeAllListeners('data').resume().unref();
  }
}
