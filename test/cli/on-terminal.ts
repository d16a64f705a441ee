import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import { expect, onTestFinished } from 'vitest';

const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));
const COMMAND = 'exec "$NODE" "$BATON_TEST_CLI" $BATON_TEST_WORDS';
/** `script` gives a program a real terminal. BSD's takes other arguments. */
const SCRIPT = process.platform === 'linux' ? ['-qec', COMMAND, '/dev/null'] : ['-q', '/dev/null', 'sh', '-c', COMMAND];

/** Runs a command, by default the workflow `w`, as a person at a terminal would. */
export function runOnTerminal(ws, words = 'run w') {
  const child = spawn('script', SCRIPT, {
    cwd: ws.root,
    env: { ...ws.env, TERM: 'xterm', NODE: process.execPath, BATON_TEST_CLI: CLI, BATON_TEST_WORDS: words },
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const exited = once(child, 'close').then(([code]) => code);
  let screen = '';
  child.stdout.setEncoding('utf8').on('data', (text) => (screen += text));
  const sees = (pattern) => expect.poll(() => stripVTControlCharacters(screen), { timeout: 60_000 }).toMatch(pattern);

  async function answer(prompt, text) {
    await sees(prompt);
    child.stdin.write(`${text}\r`);
  }
  return { exited, sees, answer, screen: () => screen };
}
