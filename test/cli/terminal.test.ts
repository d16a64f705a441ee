import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { sh, untilFile } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';

const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));
const COMMAND = 'exec "$NODE" "$CLI" run w';
/** `script` gives a program a real terminal. BSD's takes other arguments. */
const SCRIPT = process.platform === 'linux' ? ['-qec', COMMAND, '/dev/null'] : ['-q', '/dev/null', 'sh', '-c', COMMAND];

test('on a terminal, a running step shows its time, and an approval is asked field by field', async () => {
  const ws = workspace();
  const properties = {
    count: { type: 'integer' },
    lane: { enum: ['beta', 'stable'], default: 'beta' },
    pin: { type: 'string', format: 'password' },
  };
  const resumeSchema = { type: 'object', properties, required: ['count', 'pin'] };
  ws.define('w', [
    sh('build', untilFile('go')),
    { id: 'gate', type: 'suspend', message: 'Ship it?', resumeSchema },
    sh('ship', 'echo {{steps.gate.data.count}} {{steps.gate.data.lane}} {{steps.gate.data.pin}} > shipped'),
  ]);
  const child = spawn('script', SCRIPT, {
    cwd: ws.root,
    env: { ...ws.env, TERM: 'xterm', NODE: process.execPath, CLI },
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const exited = once(child, 'close');
  let screen = '';
  child.stdout.setEncoding('utf8').on('data', (text) => (screen += text));
  const sees = (pattern) => expect.poll(() => stripVTControlCharacters(screen), { timeout: 30_000 }).toMatch(pattern);

  await sees(/build \d+\.\d s/);
  ws.write('go', '');
  for (const [prompt, answer] of [
    [/Ship it\?\s+approve \/ reject \/ later\? $/, 'what'],
    [/first letter\.\s+approve \/ reject \/ later\? $/, 'a'],
    [/count \(integer\): $/, 'many'],
    [/whole number\.\s+count \(integer\): $/, '3'],
    [/lane \(beta \/ stable, default beta\): $/, ''],
    [/pin \(string, hidden\): $/, 'open-sesame'],
  ]) {
    await sees(prompt);
    child.stdin.write(`${answer}\r`);
  }
  expect((await exited)[0]).toBe(0);
  expect(ws.read('shipped')).toBe('3 beta open-sesame\n');
  expect(screen).not.toContain('open-sesame');
}, 120_000);
