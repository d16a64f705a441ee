import { afterAll, describe, expect, test } from 'vitest';
import { offlineOpenCode, VERSIONS } from '../support/opencode.ts';
import { agentWorkspace } from './agent-workspace.ts';

describe.each(VERSIONS)('OpenCode %i', async (version) => {
  const opencode = await offlineOpenCode({}, version);
  afterAll(() => opencode.close());
  const files = {
    '.opencode/agents/goal-verifier.md': '---\ndescription: Mine\n---\nJudge by the house rules.\n',
    '.opencode/agents/loop-orchestrator.md': '---\nmodel: mock/m2\n---\n',
    'opencode.json': JSON.stringify({ agent: { 'workflow-designer': { prompt: 'Design by the house rules.' } } }),
  };
  const ws = agentWorkspace(opencode.env, files, afterAll);
  async function asked(agent?: string) {
    expect(await ws.ask({ agent, prompt: `Hello, ${agent}.` })).toMatchObject({ status: 'completed' });
    return opencode.model.requests(`Hello, ${agent}.`)[0]!;
  }

  test("a user's prompt replaces a built-in agent's", async () => {
    const { system } = await asked('goal-verifier');
    expect(system).toContain('Judge by the house rules.');
    expect(system).not.toContain('You decide whether a goal');
  });

  test("so does one in the user's settings", async () => {
    expect((await asked('workflow-designer')).system).toContain('Design by the house rules.');
  });

  test('a file that sets only the model keeps the built-in prompt', async () => {
    const { model, system } = await asked('loop-orchestrator');
    expect(model).toBe('m2');
    expect(system).toContain('one phase of a loop');
  });

  test('none becomes the default, and the agents that loops name exist', async () => {
    expect((await (await ws.app()).agentOffer()).defaultAgent).toBe('build');
    for (const agent of ['explore', 'general']) await asked(agent);
  });
});
