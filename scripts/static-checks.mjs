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

/** Runs the checks side by side, and gives the names of those that fail. */
export async function runStaticChecks() {
  const [waiting, failed] = [[...CHECKS], []];
  async function work() {
    for (let name; (name = waiting.shift());) if (!(await passes(name))) failed.push(name);
  }
  await Promise.all(Array.from({ length: os.availableParallelism() }, work));
  return failed;
}

export function reportChecks(failed) {
  if (failed.length === 0) return;
  console.log(`Static checks: ${CHECKS.length - failed.length} passed, ${failed.length} failed (${failed.join(', ')})`);
  process.exitCode = 1;
}
