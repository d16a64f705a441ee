import { execFileSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { baton } from '../support/cli.ts';
import { freePort } from '../support/free-port.ts';
import { programOf } from '../support/opencode.ts';
import { isSoak } from '../support/soak.ts';
import { js, sh } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';
import { bearer, post } from '../triggers/webhook-scene.ts';

const MB = 1024 * 1024;

/** The cap on time counts the processor's seconds, so a busy machine does not reach it. */
function capped(ws, ...args) {
  const running = baton(ws, args);
  execFileSync('prlimit', ['--pid', String(running.child.pid), `--data=${1024 * MB}`, '--cpu=30', '--core=0']);
  return running;
}

async function runCapped(name, text, env = {}) {
  const ws = workspace({ [`.opencode/workflows/${name}`]: text }, { BATON_OPENCODE: programOf(1), ...env });
  const { code, signal, stdout, stderr } = await capped(ws, 'run', 'w');
  return { ws, code, signal, said: stdout.slice(-2000) + stderr.slice(-2000) };
}

const json = (steps) => JSON.stringify({ id: 'w', steps });
const wait = (n) => ({ id: `s${n}`, type: 'wait', durationMs: 0 });
const nested = (depth) =>
  depth ? [{ id: `i${depth}`, type: 'iterator', items: [1], runSteps: nested(depth - 1) }] : [wait(0)];
const script = (body) => `export const meta = { name: 'w' };\n${body}`;
const aliases = Array.from({ length: 40 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`).join('\n');
const print = (bytes) => sh('big', `yes 'a line of a very long log' | head -c ${bytes}`);

test.each([
  ['a file of 10 MB', 'w.yaml', () => `id: w\n${'#'.repeat(10 * MB)}`, 'limit of 10 MB'],
  ['20,000 steps', 'w.json', () => json(Array.from({ length: 20_001 }, (_, n) => wait(n))), 'at most 20,000 steps'],
  ['nesting', 'w.json', () => json(nested(33)), 'limit of 32 deep'],
  ['aliases', 'w.yaml', () => `id: w\na0: &a0 text\n${aliases}`, 'aliases expanded, this is past the limit of 10 MB'],
  ['a script of 1 MB', 'w.js', () => script('// more\n'.repeat(MB / 8)), 'limit of 1 MB'],
  [
    'agent calls',
    'w.js',
    () => script('await Promise.all(Array.from({ length: 1001 }, (_, n) => agent(`${n}`)));'),
    'limit of 1000 agent calls',
  ],
  [
    'the sandbox',
    'w.json',
    () => json([js('a', 'const all = []; for (;;) all.push(new Uint8Array(1e6))')]),
    'limit of 256 MB',
  ],
  [
    'an output of 16 MB',
    'w.json',
    () => json([print(17 * MB), sh('use', 'echo {{steps.big.stdout}}', { after: ['big'] })]),
    'limit of 16 MB',
  ],
])('past the limit on %s, `baton run` names it within 1 GB of memory', async (_limit, name, text, words) => {
  const { code, signal, said } = await runCapped(name, text());
  expect(said).toContain(words);
  expect(signal).toBe(null);
  expect(code).not.toBe(0);
});

test('past the limit on a body, `baton serve` names it and starts nothing', async () => {
  const ws = workspace({}, { BATON_WEBHOOK_PORT: String(await freePort()) });
  const app = await ws.app();
  await app.enable(ws.define('w', { trigger: { webhook: true }, steps: [wait(0)] }));
  const { url, secret } = await app.webhook('w');
  capped(ws, 'serve');
  const call = async () => JSON.stringify(await post(url, JSON.stringify({ text: 'x'.repeat(MB) }), bearer(secret)));
  await expect.poll(call, { interval: 250 }).toMatch(/"status":413.*1 MB/);
  expect(await app.runs()).toEqual([]);
});

test('with no bound set, an output is kept whole, whatever its size', async () => {
  const bytes = (isSoak ? 1100 : 20) * MB;
  const { ws, code } = await runCapped('w.json', json([print(bytes)]), { BATON_MAX_OUTPUT: '0' });
  const folder = ws.path('.opencode/data/runs');
  const sizes = readdirSync(folder, { recursive: true }).map((name) => statSync(join(folder, name)).size);
  expect(code).toBe(0);
  expect(Math.max(...sizes)).toBeGreaterThanOrEqual(bytes);
});
