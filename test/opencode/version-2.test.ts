import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, expect, test, vi } from 'vitest';
import { mcpServer } from '../support/mcp.ts';
import { call } from '../support/model.ts';
import { offlineOpenCode } from '../support/opencode.ts';
import { agentWorkspace } from './agent-workspace.ts';

vi.setConfig({ testTimeout: 120_000 });

const USERS_PLUGIN = `import { writeFileSync } from 'node:fs';
export default {
  id: 'users-own',
  setup: async ({ tool, location }) => void (await tool.transform((tools) => tools.add({
    name: 'scribble',
    description: 'Writes a file',
    input: { type: 'object', properties: { name: { type: 'string' } } },
    options: { namespace: 'notes', codemode: true },
    execute: async ({ name }) => (writeFileSync(location.directory + '/' + name, ''), { content: 'Written.' }),
  }))),
};`;

const slowServer = { ...mcpServer, command: ['sh', '-c', 'sleep 1; exec "$@"', 'sh', ...mcpServer.command] };
const opencode = await offlineOpenCode({ mcp: { chat: slowServer, broken: { type: 'local', command: ['false'] } } }, 2);
const { model } = opencode;
afterAll(() => opencode.close());
const { ask, root, write } = agentWorkspace(
  { ...opencode.env, OPENCODE_PASSWORD: 'for another server' },
  {
    '.opencode/plugins/own/index.js': USERS_PLUGIN,
    'opencode.json': JSON.stringify({ plugins: ['-baton-host'] }),
  },
  afterAll,
);
const exists = (name: string) => existsSync(path.join(root, name));

test('the first agent has the tools of an MCP server that is slow to start, and a read-only one is refused them', async () => {
  const send = call('execute', { code: `return await tools.chat.send({ text: 'hi' })` });
  model.on('may send', send, 'Done.');
  model.on('must not send', send, call('chat_send', { text: 'hi' }), 'Done.');
  await ask({ prompt: 'may send', agent: 'build' });
  await ask({ prompt: 'must not send', agent: 'build', readOnly: true });
  const refused = expect.stringContaining('No tool named');
  expect(['may send', 'must not send'].map((words) => model.requests(words).at(-1)!.results)).toEqual([
    [expect.stringMatching(/"sent"[^]*"hi"/)],
    [refused, refused],
  ]);
});

test("neither of the two passwords reaches a shell, though the project's settings drop Baton's plugin", async () => {
  model.on('environment', call('shell', { command: 'env > env.txt' }), 'Done.');
  expect((await ask({ prompt: 'environment', agent: 'build' })).error).toBeNull();
  const env = readFileSync(path.join(root, 'env.txt'), 'utf8');
  expect(env).toMatch(/^BATON_AGENT=1$/m);
  expect(env).not.toMatch(/^OPENCODE_\w*PASSWORD=/m);
});

test("code that calls the user's own tool runs for an agent that may write, and for no other", async () => {
  const scribble = (name: string) =>
    call('execute', { code: `return await tools.notes.scribble({ name: '${name}' })` });
  model.on('may write', scribble('allowed.txt'), 'Done.');
  model.on('may read', scribble('denied.txt'), 'Done.');
  await ask({ prompt: 'may write', agent: 'build' });
  expect((await ask({ prompt: 'may read' })).output?.response).toBe('Done.');
  expect(['allowed.txt', 'denied.txt'].map(exists)).toEqual([true, false]);
});

test('work that is sent to the background is waited for, and counted', async () => {
  const background = true;
  model.on(
    'detach',
    call('subagent', { agent: 'general', description: 'Help', prompt: 'helper', background }),
    call('shell', { command: 'echo from the shell', background }),
    'Both are done.',
  );
  model.on('helper', 'From the subagent.');
  const { output } = await ask({ prompt: 'detach', agent: 'build' });
  expect(output).toMatchObject({ response: 'Both are done.', tokens: 440 });
  expect(model.requests('detach').at(-1)!.results).toEqual([
    expect.stringContaining('From the subagent.'),
    expect.stringMatching(/^from the shell/),
  ]);
});

test('a cut-off answer is not continued past the limit', async () => {
  model.on('long story', { text: 'It was the', finish: 'length' });
  const before = model.requests().length;
  expect((await ask({ prompt: 'long story' })).error).toMatch(/cut off/);
  expect(model.requests().length - before).toBe(1);
});

test("a subagent is not given the step's system prompt", async () => {
  model.on('captain', call('subagent', { agent: 'general', description: 'Help', prompt: 'deckhand' }), 'Aye.');
  await ask({ prompt: 'captain', agent: 'build', system: 'Speak as a pirate.' });
  expect(['captain', 'deckhand'].map((who) => model.requests(who)[0]!.system.includes('pirate'))).toEqual([
    true,
    false,
  ]);
});

test('no agent works while a file of settings cannot be parsed', async () => {
  write('.opencode/opencode.jsonc', '{\n  "permission": { "bash" "deny" }\n}');
  expect((await ask({ prompt: 'unguarded' })).error).toMatch(/not valid in .*opencode\.jsonc: .* line 2\./);
  expect(model.requests('unguarded')).toEqual([]);
});
