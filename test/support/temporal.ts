import { execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { temporalProgram } from '../../scripts/temporal-cli.mjs';
import { freePort } from './free-port.ts';

const inRepo = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** With the server's defaults, every step waits about 100 ms for a queue to be polled. */
const QUICK = { 'history.transferProcessorMaxPollRPS': 2000, 'system.enableActivityEagerExecution': true };

/** Keeps the user's own Temporal settings out. */
const NO_PROFILE = { HOME: inRepo('.cache/no-home') };

/** Starts a program. `ready` resolves once it has printed `words`, and `stop` once it has ended. */
function launch(program, args, options, words) {
  const child = spawn(program, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  const exited = once(child, 'exit').then(([code, signal]) => ({ code, signal }));
  let output = '';
  const ready = new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr])
      stream.on('data', (chunk) => words.test((output += chunk)) && resolve());
    child.on('close', (code) => reject(new Error(`${args.join(' ')} ended with code ${code}:\n${output}`)));
  });
  return { child, ready, exited, output: () => output, stop: (signal = 'SIGKILL') => (child.kill(signal), exited) };
}

/** Every home shares one folder of workflow bundles, so that only the first worker makes one. */
function shareBundles(home) {
  const [shared, own] = [inRepo('.cache/temporal-bundles'), join(home, 'temporal-bundles')];
  for (const folder of [shared, home]) mkdirSync(folder, { recursive: true });
  if (!existsSync(own)) symlinkSync(shared, own, 'junction');
}

/**
 * A real Temporal dev server on loopback, which keeps its data in memory. `config` is added to its dynamic config.
 *
 *     const temporal = await startTemporal();
 *     afterAll(() => temporal.close());
 *     const ws = workspace({}, temporal.env());
 *     const worker = await temporal.worker(ws);
 */
export async function startTemporal(config = {}) {
  const [program, port] = await Promise.all([temporalProgram(), freePort()]);
  const address = `127.0.0.1:${port}`;
  const values = Object.entries({ ...QUICK, ...config }).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
  const args = ['server', 'start-dev', '--headless', '--ip', '127.0.0.1', '--port', String(port)];
  args.push('--log-level', 'error', ...values.flatMap((value) => ['--dynamic-config-value', value]));
  const server = launch(program, args, { env: NO_PROFILE }, /Server: /);
  const workers = [];
  await server.ready;
  return {
    address,
    /** What sends a workspace's runs here, on a task queue of their own. */
    env: () => ({ BATON_TEMPORAL_ADDRESS: address, TEMPORAL_TASK_QUEUE: `test-${randomUUID().slice(0, 8)}` }),
    /** Starts `baton worker` in a workspace and waits until it polls. It has `child`, `output()` and `stop(signal)`. */
    async worker(ws, { slots, env: more = {}, cwd = ws.root } = {}) {
      const env = { ...ws.env, ...more };
      shareBundles(env.BATON_HOME);
      const words = [inRepo('dist/cli.js'), 'worker', ...(slots ? ['--slots', String(slots)] : [])];
      const worker = launch(process.execPath, words, { cwd, env }, /Working on /);
      workers.push(worker);
      await worker.ready;
      return worker;
    },
    /** What Temporal's own CLI, which lacks Baton's key, prints as JSON. */
    async cli(...words) {
      const all = [...words, '--address', address, '--output', 'json'];
      const { stdout } = await promisify(execFile)(program, all, { env: NO_PROFILE, maxBuffer: 2 ** 28 });
      return stdout.trim() ? JSON.parse(stdout) : undefined;
    },
    /** Ends the workers that are left, and the server. */
    async close() {
      await Promise.all(workers.map((worker) => worker.stop()));
      await server.stop();
    },
  };
}
