import { afterAll, beforeAll, expect, test } from 'vitest';
import { baton } from '../support/cli.ts';
import { call } from '../support/model.ts';
import { offlineOpenCode } from '../support/opencode.ts';
import { workspace } from '../support/workspace.ts';
import { runOnTerminal } from './on-terminal.ts';

let opencode;

beforeAll(async () => {
  opencode = await offlineOpenCode({ agent: { careful: { permission: { bash: 'ask', question: 'allow' } } } });
});
afterAll(() => opencode.close());

/** An agent that runs the same command twice, and then asks a question of two parts. */
function scene(prompt) {
  const ws = workspace({}, opencode.env);
  const echo = call('bash', { command: 'echo ran >> ledger', description: 'Note' });
  const options = ['staging', 'live'].map((label) => ({ label, description: label }));
  const questions = ['Where to?', 'And then?'].map((question) => ({ question, header: 'Target', options }));
  opencode.model.on(prompt, echo, echo, call('question', { questions }), 'Done.');
  ws.define('w', [{ id: 'work', type: 'agent', agent: 'careful', prompt }]);
  return { ws, answers: () => opencode.model.requests(prompt).at(-1).results.at(-1) };
}

test('on a terminal, an agent is answered while it works', async () => {
  const { ws, answers } = scene('Ask here');
  const terminal = runOnTerminal(ws);
  await terminal.answer(/echo ran[^]*allow \/ keep allowing \/ deny \/ later\? $/, 'a');
  await terminal.answer(/later\? .*a\s[^]*echo ran[^]*allow \/ keep allowing \/ deny \/ later\? $/, 'n');
  await terminal.answer(/Where to\?\s+1\. staging\s+2\. live\s+A number, or your own answer: $/, '2');
  await terminal.answer(/And then\?\s+1\.[^]*your own answer: $/, 'go home');
  expect(await terminal.exited).toBe(0);
  expect(ws.read('ledger')).toBe('ran\n');
  expect(answers()).toMatch(/live.*go home/s);
  await terminal.sees(/work .*\$0\.0018, 440 tokens/);
}, 120_000);

test('without a terminal, it stays and prints the lines that answer from elsewhere', async () => {
  const { ws, answers } = scene('Ask elsewhere');
  const running = baton(ws, ['run', 'w']);
  let said = '';
  running.child.stderr.on('data', (text) => (said += text));
  async function line(title) {
    const pattern = new RegExp(`${title}: +baton (.*)\\n`);
    await expect.poll(() => said, { timeout: 60_000 }).toMatch(pattern);
    return pattern.exec(said)[1].replaceAll("'", '').split(' ');
  }
  const always = await line('Keep allowing');
  const first = baton(ws, always);
  const answer = await line('Answer');
  expect(await baton(ws, always)).toMatchObject({ code: 2, stderr: expect.stringContaining('is not waiting') });
  expect((await baton(ws, [...answer.slice(0, -1), 'go home'])).code).toBe(0);
  expect(await running).toMatchObject({ code: 0, stdout: expect.stringContaining('$0.0018, 440 tokens') });
  expect((await first).code).toBe(0);
  expect(ws.read('ledger')).toBe('ran\nran\n');
  expect(answers()).toMatch(/staging.*go home/s);
  expect((await baton(ws, ['runs'])).stdout).toContain('$0.0018, 440 tokens');
  expect((await baton(ws, ['status', always[1]])).stdout).toMatch(/work +completed +\$0\.0018/);
}, 120_000);
