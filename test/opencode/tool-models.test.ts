import path from 'node:path';
import { mkdirSync, writeFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { startEchoModel } from '../../src/agents/opencode/tools/echo-model.ts';
import { mcpServer } from '../support/mcp.ts';
import { offlineOpenCode, VERSIONS, type Version } from '../support/opencode.ts';
import { workspace } from '../support/workspace.ts';

vi.setConfig({ testTimeout: 120_000 });

const read = { id: 'read', type: 'tool', tool: 'read', args: { filePath: 'a.txt' } };
const ask = { id: 'ask', type: 'agent', prompt: 'Hello' };
const unset = { model: undefined, small_model: undefined, enabled_providers: undefined };

async function setUp(version: Version, config: object, global: object) {
  const opencode = await offlineOpenCode({ ...unset, ...config }, version);
  onTestFinished(() => opencode.close());
  const folder = path.join(opencode.env.XDG_CONFIG_HOME!, 'opencode');
  mkdirSync(folder, { recursive: true });
  writeFileSync(path.join(folder, 'opencode.json'), JSON.stringify(global));
  return { model: opencode.model, space: workspace({ 'a.txt': 'alpha' }, opencode.env) };
}

/** What a run fails with, whether before it starts or later. */
const failureOf = (run: Promise<{ error: unknown }>) => run.then(({ error }) => error, String);

test("on OpenCode 1, tool steps work under the user's enabled_providers, and agents keep their model", async () => {
  const { model, space } = await setUp(1, {}, { enabled_providers: ['mock'] });
  const { steps, error } = await space.run([read, ask]);
  expect(error).toBeNull();
  expect(steps.read.output).toEqual({ result: 'alpha' });
  expect(model.requests().map(({ prompt }) => prompt)).toEqual(['Hello']);
  expect(JSON.stringify(await (await space.app()).agentOffer())).not.toContain('baton-tools');
});

test('on OpenCode 1, a provider that comes from a key stays the default', async () => {
  const { model, space } = await setUp(1, { provider: undefined }, { enabled_providers: ['keyed'] });
  const limit = { context: 200_000, output: 8000 };
  const models = { k1: { id: 'k1', name: 'K', release_date: '2025-01-01', tool_call: true, limit } };
  const keyed = {
    id: 'keyed',
    name: 'Keyed',
    env: ['KEYED_KEY'],
    npm: '@ai-sdk/openai-compatible',
    api: model.url,
    models,
  };
  const catalog = space.write('models.json', JSON.stringify({ keyed }));
  const app = await space.open({ env: { OPENCODE_MODELS_PATH: catalog, KEYED_KEY: 'unused' } });
  space.define('asking', [ask]);
  expect((await app.settled(await app.start({ workflow: 'asking', source: 'test' }))).error).toBeNull();
  expect(model.requests().map((request) => request.model)).toEqual(['k1']);
});

test('on OpenCode 2, enabled_providers in a file is named before the run, and agents keep their model', async () => {
  const { model, space } = await setUp(2, {}, { enabled_providers: ['mock'] });
  await expect(space.start([read])).rejects.toThrow(/"baton-tools".*"enabled_providers"/);
  expect((await space.run([ask])).error).toBeNull();
  expect(model.requests()).toHaveLength(1);
});

describe.each(VERSIONS)('on OpenCode %i', (version) => {
  test('tool steps need no provider, even for an MCP tool at once, and agents say that they do', async () => {
    const config = { provider: undefined, mcp: { chat: mcpServer } };
    const { space } = await setUp(version, config, { enabled_providers: ['baton-tools'] });
    const send = { id: 'send', type: 'tool', tool: 'chat_send', args: { text: 'hi' } };
    expect((await space.run([send, read])).result).toBe('alpha');
    expect(await failureOf(space.run([ask]))).toMatch(/no model|auth login/i);
    expect((await (await space.app()).agentOffer()).defaultModel).toBeUndefined();
  });
});

test('the echo model answers nobody without its secret', async () => {
  const echo = await startEchoModel();
  onTestFinished(() => echo.close());
  const ticket = echo.expect(() => Promise.resolve({ tool: 'read', args: {} }));
  const body = JSON.stringify({ messages: [{ role: 'user', content: ticket.id }] });
  const send = (key: string) =>
    fetch(`${echo.url}/chat/completions`, { method: 'POST', headers: { authorization: `Bearer ${key}` }, body });
  expect((await send('wrong')).status).toBe(401);
  expect(await (await send(echo.secret)).text()).toContain('"name":"read"');
  expect(await (await send(echo.secret)).text()).not.toContain('"name":"read"');
});
