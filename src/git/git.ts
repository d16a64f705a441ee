import { spawn } from 'node:child_process';
import { BatonError } from '../model/errors.ts';
import { childEnv } from '../system/child-env.ts';
import { findProgram, thisMachine } from '../system/find-program.ts';
import { withoutCallerVariables } from '../system/git-variables.ts';

/** Where git runs. */
export interface Place {
  dir: string;
  env: NodeJS.ProcessEnv;
  /** A file to use in place of the work tree's index. */
  index?: string;
  /** Git's own variables. Those in `env` that came from a hook are left out. */
  variables?: Record<string, string>;
}

interface Options {
  input?: string | Buffer;
  /** Takes the output as it comes, in place of `stdout`. */
  write?: (bytes: Buffer) => void;
  /** Ends git and its hooks. */
  signal?: AbortSignal;
}

interface Ending {
  code: number | null;
  stdout: string;
  stderr: string;
}

function envOf({ env, index, variables }: Place): NodeJS.ProcessEnv {
  const own = { ...variables, ...(index && { GIT_INDEX_FILE: index }) };
  const quiet = { LANGUAGE: 'en', GIT_OPTIONAL_LOCKS: '0', GIT_TERMINAL_PROMPT: '0' };
  return { ...withoutCallerVariables(childEnv(env)), ...own, ...quiet };
}

/** Runs git, whatever its exit code. It has a process group of its own, so Ctrl+C cannot stop it half way. */
export function tryGit(place: Place, args: string[], { input, write, signal }: Options = {}): Promise<Ending> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const program = findProgram('git', thisMachine(place.env));
    if (!program) throw new BatonError('no-git', 'Git was not found. Install it, and put it on PATH.');
    const detached = process.platform !== 'win32';
    const child = spawn(program, ['-C', place.dir, ...args], { env: envOf(place), detached, windowsHide: true });
    let [stdout, stderr] = ['', ''];
    const stop = (): void => {
      if (child.pid && child.exitCode === null && child.signalCode === null)
        process.kill(detached ? -child.pid : child.pid);
      for (const stream of [child.stdout, child.stderr]) stream.destroy();
    };
    signal?.addEventListener('abort', stop);
    if (write) child.stdout.on('data', write);
    else child.stdout.setEncoding('utf8').on('data', (text: string) => (stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text: string) => (stderr = (stderr + text).slice(-4000)));
    child.stdin.on('error', () => undefined).end(input);
    child.on('error', reject).on('close', (code) => {
      signal?.removeEventListener('abort', stop);
      resolve({ code, stdout, stderr: stderr.trim() });
    });
  });
}

/** What git printed, less the last newline. */
export async function git(place: Place, args: string[], options?: Options): Promise<string> {
  const { code, stdout, stderr } = await tryGit(place, args, options);
  if (code === 0) return stdout.replace(/\n$/, '');
  const command = args.find((word) => /^[a-z-]+$/.test(word) && !word.startsWith('-'));
  throw new BatonError('git-failed', `git ${command} failed. ${stderr || stdout.trim()}`.trim());
}

/** What git printed, or undefined where it exits with an error. */
export async function askGit(place: Place, args: string[]): Promise<string | undefined> {
  const { code, stdout } = await tryGit(place, args);
  return code === 0 ? stdout.replace(/\n$/, '') : undefined;
}

/** The entries of an output that was asked for with `-z`. */
export function entriesOf(output: string): string[] {
  return output.split('\0').filter(Boolean);
}
