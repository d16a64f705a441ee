import { fork } from 'node:child_process';
import { createRequire } from 'node:module';
import { parse } from 'node:path';
import { pathToFileURL } from 'node:url';
import { fileProblem, loadValue, type Loaded } from '../../language/load.ts';
import type { Neighbours } from '../../language/lower/neighbours.ts';
import type { Problem } from '../../model/errors.ts';
import type { Json } from '../../model/json.ts';
import { limits } from '../../model/limits.ts';
import { childEnv } from '../../system/child-env.ts';
import type { ModuleReply } from './module-process.ts';

export interface ModuleHost {
  root: string;
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
}

/** In a process of its own, a definition can throw, exit or spin without harm, and its imports are always read afresh. */
function evaluate(file: string, { root, env, signal }: ModuleHost): Promise<ModuleReply> {
  const child = fork(createRequire(import.meta.url).resolve('#module-process'), [file], {
    cwd: root,
    env: { ...childEnv(env), ELECTRON_RUN_AS_NODE: '1' },
    execArgv: [],
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    killSignal: 'SIGKILL',
    signal,
  });
  let timer: NodeJS.Timeout;
  return new Promise<ModuleReply>((done) => {
    const late = `It gave no workflow within the limit of ${limits.moduleMs / 1000} seconds`;
    timer = setTimeout(() => done({ message: late }), limits.moduleMs);
    child.once('message', done);
    child.on('error', ({ message }) => done({ message }));
    child.once('close', (code, by) =>
      done({ message: `It exited (${by ?? `code ${code}`}) before it gave a workflow` }),
    );
  }).finally(() => {
    clearTimeout(timer);
    child.kill('SIGKILL');
  });
}

function failureOf(file: string, { message, stack = '' }: { message: string; stack?: string }): Problem {
  const trace = `${message}\n${stack}`.replaceAll(pathToFileURL(file).href, file);
  const places = trace.split(file).map((rest) => /^:(\d+):(\d+)/.exec(rest));
  const [, line = 1, column = 1] = places.find(Boolean) ?? [];
  const reason = message.split('\nRequire stack:')[0]!.replace(/\s+/g, ' ').trim().replace(/\.$/, '');
  // The parser counts columns from 0, and stack traces from 1.
  const shift = message.startsWith('ParseError') && places.some(Boolean) ? 1 : 0;
  const problem = fileProblem('module-failed', `This definition did not load. ${reason}.`);
  return { ...problem, line: Number(line), column: Number(column) + shift };
}

/** Runs a TypeScript or JavaScript definition and checks what it gives. */
export async function runModule(file: string, host: ModuleHost, neighbours: Neighbours): Promise<Loaded> {
  const reply = await evaluate(file, host);
  if (!('json' in reply)) return { problems: [failureOf(file, reply)] };
  const { workflow, problems } = await loadValue(JSON.parse(reply.json) as Json, parse(file).name, neighbours);
  const withPath = (problem: Problem): Problem =>
    problem.path.length > 0 ? { ...problem, message: `${problem.path.join('.')}: ${problem.message}` } : problem;
  return { workflow, problems: problems.map(withPath) };
}
