import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { callTool } from '../../src/agent-tools/call-tool.ts';
import { stepTypes } from '../../src/model/steps/registry.ts';
import { workspace } from '../support/workspace.ts';

const FILE = '.opencode/workflows/rest.yaml';
const REST =
  '\uFEFF# Mine\r\nid: rest\r\ntrigger: { schedule: "30 9 * * 1" }\r\nsteps: [{ id: a, type: wait, durationMs: 0 }]';

function agentOn(app, person = () => 'yes') {
  const context = { app, signal: new AbortController().signal, confirm: async (message) => person(message) };
  const tool = async (name, given) => JSON.parse(await callTool(name, given, context));
  return {
    reference: (given) => tool('workflow_reference', given),
    preview: (text, replaces = null) => tool('preview_workflow', { text, replaces }),
    create: (token) => tool('create_workflow', { token }),
  };
}

test('another window sees a draft, and a yes saves its very bytes and enables its triggers, once', async () => {
  const ws = workspace();
  const link = join(ws.base, 'link');
  symlinkSync(ws.root, link);
  const [window, heard, asked] = [await ws.open({ root: link }), [], []];
  window.watch(({ type }) => heard.push(type));
  const agent = agentOn(await ws.app(), (message) => asked.push(message) && 'yes');
  const { token } = await agent.preview(REST);
  await expect.poll(() => heard, { timeout: 20_000 }).toContain('drafts');
  expect(await window.drafts()).toMatchObject([{ workflowId: 'rest', text: REST }]);
  expect(JSON.stringify(await window.drafts())).not.toContain(token);
  expect(ws.exists(FILE)).toBe(false);

  await agent.create(token);
  expect(asked).toEqual([expect.stringMatching(/enables its triggers.*09:30[^]*# Mine/)]);
  expect(ws.read(FILE)).toBe(REST);
  expect(await window.workflows()).toMatchObject([{ triggers: { state: 'armed' } }]);
  expect(await window.drafts()).toEqual([]);
  await expect(agent.create(token)).rejects.toThrow('nothing was saved');
  await expect(window.setupChatCommand('rest')).rejects.toThrow('no setup chat');
});

test('a token that is made up, replaced, refused or expired saves nothing', async () => {
  const ws = workspace();
  const app = await ws.app();
  const agent = agentOn(app);
  const fails = (token) => expect(agent.create(token)).rejects.toThrow('Preview the draft again');
  const [replaced, refused] = [await agent.preview(REST), await agent.preview(REST)];
  for (const token of ['0'.repeat(32), (await app.drafts())[0].id, replaced.token]) await fails(token);
  await expect(agentOn(app, () => 'nobody').create(refused.token)).rejects.toThrow('none could be asked');
  await expect(agentOn(app, () => 'no').create(refused.token)).rejects.toThrow('did not agree');
  expect(await app.drafts()).toEqual([]);
  await fails(refused.token);

  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  const { token } = await agent.preview(REST);
  vi.setSystemTime(Date.now() + 29 * 60_000);
  expect(await app.drafts()).toHaveLength(1);
  const slow = agentOn(app, () => (vi.setSystemTime(Date.now() + 60_000), 'yes'));
  await expect(slow.create(token)).rejects.toThrow('nothing was saved');
  await fails(token);
  expect(ws.exists(FILE)).toBe(false);
});

test('of two calls that race with one token, one saves', async () => {
  const ws = workspace({ [FILE]: REST });
  const agents = [agentOn(await ws.open()), agentOn(await ws.open())];
  const { token } = await agents[0].preview(REST, 'rest');
  const ends = await Promise.allSettled(agents.map((agent) => agent.create(token)));
  expect(ends.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
});

test('a file is replaced only when that is asked, and as it was at the preview', async () => {
  const ws = workspace();
  const app = await ws.app();
  const agent = agentOn(app);
  const edits = (text) => agentOn(app, () => ws.write(FILE, text) && 'yes');
  await expect(edits(REST).create((await agent.preview(`${REST}\n# New`)).token)).rejects.toThrow('has changed');
  await expect(agent.preview(REST)).rejects.toThrow('"replaces": "rest"');
  await expect(agent.preview(REST.replace('id: rest', 'id: other'), 'rest')).rejects.toThrow('keeps the id');
  expect((await agent.reference({ workflowId: 'rest' })).text).toBe(REST);

  const { token } = await agent.preview(`${REST}\n# Theirs`, 'rest');
  expect(await app.drafts()).toMatchObject([{ before: REST }]);
  await expect(edits(`${REST}\n# By hand`).create(token)).rejects.toThrow('has changed');
  expect(ws.read(FILE)).toContain('By hand');
  await agent.create((await agent.preview(`${REST}\n# Both`, 'rest')).token);
  expect(ws.read(FILE)).toBe(`${REST}\n# Both`);
});

test("a draft is saved nowhere but in the workspace's workflow folder", async () => {
  const ws = workspace();
  const agent = agentOn(await ws.app());
  for (const id of ['id: ../rest', 'name: No id'])
    await expect(agent.preview(REST.replace('id: rest', id))).rejects.toThrow('needs an "id"');
  const home = join(ws.env.HOME, '.opencode/workflows');
  mkdirSync(home, { recursive: true });
  writeFileSync(join(home, 'own.yaml'), REST.replace('id: rest', 'id: own'));
  await expect(agent.preview(REST.replace('id: rest', 'id: own'), 'own')).rejects.toThrow('of this workspace');
  const { token } = await agent.preview(REST);
  symlinkSync(home, ws.path('.opencode/workflows'));
  await expect(agent.create(token)).rejects.toThrow('nothing was saved');
  expect(readdirSync(home)).toEqual(['own.yaml']);
  await expect(agentOn(await ws.open({ trusted: false })).preview(REST)).rejects.toThrow('not trusted');
});

test('problems go back with their lines, and the reference covers every format', async () => {
  const agent = agentOn(await workspace().app());
  await expect(agent.preview('id: a\nsteps:\n  - { id: b, type: shel }')).rejects.toThrow(/draft:3:\d+: error/);
  await expect(agent.preview('id: a\nextends: nothing\nphases: [{ id: b, prompt: Go }]')).rejects.toThrow(
    /draft:2:\d+: error/,
  );
  await expect(agent.preview('id: a\ninstructions: Go\ndirectory: gone')).rejects.toThrow(/draft:3:\d+.*no folder/);
  await expect(agent.preview('hello: world')).rejects.toThrow('no workflow');
  for (const topic of ['playbook', 'steps', 'loop', ...stepTypes.map((type) => `step:${type}`)])
    expect(JSON.stringify(await agent.reference({ topic }))).not.toMatch(/left out …|undefined/);
  expect((await agent.reference({ topic: 'step:repeat' })).usage.join()).toContain('previous.gate.data.feedback');
  expect((await agent.reference({ topic: 'step:branch' })).keys[0]).toContain(
    '[{id: string, when: string, runSteps: steps}]',
  );
  expect((await agent.reference({ topic: 'step:shell' })).keys[0]).toMatch(/^command \(string, required\)/);
});
