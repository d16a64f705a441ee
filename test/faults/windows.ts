import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { onTestFinished } from 'vitest';
import { nodeEsm } from '../../scripts/bundle.mjs';

/** Inside the checkout, where libSQL's addon is found, and apart from that of any other soak. */
const outdir = fileURLToPath(new URL(`../../.cache/soak-${process.pid}`, import.meta.url));

export async function buildWindow() {
  onTestFinished(() => rmSync(outdir, { recursive: true, force: true }));
  await build({ ...nodeEsm, outdir, entryPoints: ['test/faults/window.mjs'] });
}

/** A call resolves with `ok` only where the window acknowledged it. `died` hears of an exit that nobody caused. */
export function openWindow(ws, clock, died) {
  const child = fork(`${outdir}/window.js`, [ws.root, String(clock)], {
    env: ws.env,
    execArgv: [],
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  });
  let [serial, stderr] = [0, ''];
  const waiting = new Map();
  child.stderr.on('data', (text) => (stderr += text));
  child.on('message', (reply) => waiting.get(reply.id)(reply));
  const gone = once(child, 'exit').then(([code, signal]) => {
    if (!child.killed) died(`A window ended with ${code ?? signal}: ${stderr}`);
    return { ok: false, code: 'killed' };
  });
  const replyTo = (id) => Promise.race([gone, new Promise((resolve) => waiting.set(id, resolve))]);
  const ready = replyTo(0);
  return {
    ready,
    async call(method, ...args) {
      await ready;
      child.send({ id: ++serial, method, args }, () => {});
      return replyTo(serial);
    },
    kill: () => (child.kill('SIGKILL'), gone),
    /** The kernel refuses each write past that many bytes of a file, as it does on a full disk. */
    limitFiles: (bytes) => execFileSync('prlimit', ['--pid', String(child.pid), `--fsize=${bytes}:`]),
  };
}

/** The living processes that descend from a workspace's windows, known by the home that they inherit. */
export function processesOf(ws) {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        const read = (name) => readFileSync(`/proc/${pid}/${name}`, 'utf8').split('\0');
        return read('environ').includes(`HOME=${ws.env.HOME}`) ? [{ pid: Number(pid), args: read('cmdline') }] : [];
      } catch {
        return [];
      }
    });
}
