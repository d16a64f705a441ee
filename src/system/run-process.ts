import { spawn, spawnSync, type ChildProcess } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, openSync, unlinkSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { identify, type ProcessIdentity } from './process-identity.ts';
import { endTree } from './process-tree.ts';

export interface ProcessOptions {
  program: string;
  args: string[];
  cwd: string;
  /** Holds the variable `marker`. */
  env: NodeJS.ProcessEnv;
  marker: string;
  stdin: string | Buffer | undefined;
  /** With no `stdin`, its input stays open and empty, where it would otherwise end at once. */
  keepsInputOpen?: boolean;
  signal: AbortSignal;
  onStart: (leader: ProcessIdentity) => void;
  onStdout: (bytes: Buffer) => void;
  onStderr: (bytes: Buffer) => void;
}

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
}

/** How long output is still collected after the exit, when a process in the background holds the pipes open. */
const LINGER_MS = 1000;

const inputPath = (): string => join(tmpdir(), `baton-stdin-${randomUUID()}`);

/**
 * Opens an unlinked file that holds `input`. Node's own pipes are sockets, which `/dev/stdin` cannot open, and which bash
 * takes for a remote login and so reads `.bashrc`.
 */
function openInput(input: string | Buffer): number {
  const path = inputPath();
  const writer = openSync(path, 'wx', 0o600);
  const reader = openSync(path, 'r');
  try {
    unlinkSync(path);
    writeFileSync(writer, input);
    return reader;
  } catch (error) {
    closeSync(reader);
    throw error;
  } finally {
    closeSync(writer);
  }
}

/** An unlinked FIFO whose reader is also its writer, so it never ends. Node's own pipe serves where none can be made. */
function openEndlessInput(): number | 'pipe' {
  const path = inputPath();
  if (process.platform === 'win32' || spawnSync('mkfifo', ['-m', '600', path]).status !== 0) return 'pipe';
  try {
    return openSync(path, 'r+');
  } finally {
    unlinkSync(path);
  }
}

function start({ program, args, cwd, env, stdin, keepsInputOpen }: ProcessOptions): ChildProcess {
  const input = stdin !== undefined ? openInput(stdin) : keepsInputOpen ? openEndlessInput() : 'ignore';
  const detached = process.platform !== 'win32';
  try {
    return spawn(program, args, { cwd, env, stdio: [input, 'pipe', 'pipe'], detached, windowsHide: true });
  } finally {
    if (typeof input === 'number') closeSync(input);
  }
}

function exitOf(child: ChildProcess): Promise<Exit> {
  return new Promise((resolve) => {
    let linger: NodeJS.Timeout | undefined;
    child.once('exit', (code, signal) => {
      // One more pass of the event loop reads what is already in the pipes, however late the timer fires.
      linger = setTimeout(() => setImmediate(resolve, { code, signal }), LINGER_MS);
    });
    child.once('close', (code, signal) => {
      clearTimeout(linger);
      resolve({ code, signal });
    });
  });
}

/** Runs a program in a process group of its own. On abort, or if a callback throws, its whole tree is ended first. */
export async function runProcess(options: ProcessOptions): Promise<Exit> {
  const { marker, signal } = options;
  signal.throwIfAborted();
  const child = start(options);
  if (child.pid === undefined) throw (await once(child, 'error'))[0];

  const leader = identify(child.pid);
  const exit = exitOf(child);
  let stop!: (reason: unknown) => void;
  const stopped = new Promise<never>((_, reject) => (stop = reject));
  const onAbort = (): void => stop(signal.reason);
  const listen = (onData: (bytes: Buffer) => void) => (bytes: Buffer) => {
    try {
      onData(bytes);
    } catch (error) {
      stop(error);
    }
  };
  signal.addEventListener('abort', onAbort);
  child.stdout?.on('data', listen(options.onStdout)).on('error', stop);
  child.stderr?.on('data', listen(options.onStderr)).on('error', stop);
  stopped.catch(() => undefined);
  try {
    options.onStart(leader);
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
