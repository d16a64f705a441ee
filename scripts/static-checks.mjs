import { spawn } from 'node:child_process';
import { once } from 'node:events';
import os from 'node:os';
import { text } from 'node:stream/consumers';
import { manifest, root } from './paths.mjs';

/** Scripts of package.json, slowest first. */
const CHECKS = ['check:lint', 'check:types', 'check:unused', 'check:format'];

async function passes(name) {
  const child = spawn(manifest.scripts[name], { cwd: root, shell: true, stdio: ['ignore', 'pipe', 'pipe'] });
  const [[code], stdout, stderr] = await Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)]);
  console.log(code === 0 ? `✓ ${name}` : `✗ ${name}\n${stdout}${stderr}`);
  return code === 0;
}

/** Runs the checks side by side, and ends the process if any fails. */
export async function runStaticChecks() {
  const waiting = [...CHECKS];
  let failed = 0;
  async function work() {
    while (waiting.length > 0) if (!(await passes(waiting.shift()))) failed++;
  }
  await Promise.all(Array.from({ length: os.availableParallelism() }, work));
  if (failed === 0) return;
  console.log(`${CHECKS.length - failed} passed, ${failed} failed`);
  process.exit(1);
}
