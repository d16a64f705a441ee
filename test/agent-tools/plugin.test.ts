import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { createOpencodeClient } from '@opencode-ai/sdk/v2/client';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { call } from '../support/model.ts';
import { offlineOpenCode } from '../support/opencode.ts';
import { feedbackGate } from '../support/steps.ts';
import { cli, scene } from './scene.ts';

const PATIENT = { timeout: 60_000 };
const ends = [];
let ws, model, client;

beforeAll(async () => {
  const opencode = await offlineOpenCode({
    permission: { '*': 'allow', workflow: { 'run slow': 'deny' } },
    agent: { build: { permission: { 'workflow ?*': 'allow', '*gate*': 'allow' } } },
  });
  ({ model } = opencode);
  ends.push(opencode.close);
  ws = scene({ ...opencode.env, WORKFLOW_ENCRYPTION_KEY: 'k'.repeat(32) }, (end) => ends.push(end));
  ws.define('tidy', { description: 'Tidies up', phases: [{ id: 'sweep' }] });
  execFileSync(process.execPath, [cli, 'connect'], { cwd: ws.root, env: ws.env });
  const env = { ...ws.env, OPENCODE_SERVER_PASSWORD: 'password' };
  const server = spawn(env.BATON_OPENCODE, ['serve', '--port=0'], { env, stdio: ['ignore', 'pipe', 'inherit'] });
  ends.push(() => server.kill() && once(server, 'exit'));
  const [ready] = await once(createInterface(server.stdout), 'line');
  const headers = { authorization: `Basic ${btoa('opencode:password')}` };
  client = createOpencodeClient({ baseUrl: /http\S+/.exec(ready)[0], headers, directory: ws.root });
}, 120_000);

afterAll(async () => {
  for (const end of ends.reverse()) await end();
});

let serial = 0;

/** Has the model make these calls, and gives what it was told. */
async function agent(calls, permission = undefined) {
  const text = `Task ${++serial}.`;
  model.on(text, ...calls, 'Done.');
  const { data } = await client.session.create({ title: text, permission });
  await client.session.prompt({ sessionID: data.id, parts: [{ type: 'text', text }] }, { throwOnError: true });
  return model.requests(text).at(-1).results;
}

async function answer(reply) {
  const waiting = async () => (await client.permission.list()).data;
  await expect.poll(waiting, PATIENT).toHaveLength(1);
  const [request] = await waiting();
  await client.permission.reply({ requestID: request.id, reply, message: 'No.' });
  return request;
}

async function gated() {
  const app = await ws.app();
  return (await app.settled(await app.start({ workflow: 'ship', source: 'test' }))).runId;
}

const resume = (runId) => call('workflow', { mode: 'resume', runId, resumeData: { note: 'v2' } });

test('an agent lists and runs workflows, within the user’s rules', async () => {
  const [list, run, denied] = await agent([
    call('workflow', { mode: 'list' }),
    call('workflow', { mode: 'run', workflowId: 'greet', params: { name: 'Ada' } }),
    call('workflow', { mode: 'run', workflowId: 'slow' }),
  ]);
  expect(list).toContain('Says hello');
  expect(JSON.parse(run).result.stdout).toBe('hello Ada ***');
  expect(denied).toContain('rule');
  expect(await (await ws.app()).runs()).toMatchObject([{ workflowId: 'greet', source: 'agent' }]);
}, 120_000);

test('every gate asks the person, though all is allowed and they once said always', async () => {
  const first = agent([resume(await gated())]);
  expect((await answer('always')).permission).toMatch(/Ship it\?.*\{"note":"v2"\}/);
  expect((await first)[0]).toContain('shipped v2');

  const runId = await gated();
  const second = agent([resume(runId)]);
  await answer('reject');
  expect((await second)[0]).toContain('did not agree');

  const command = `echo "[$WORKFLOW_ENCRYPTION_KEY$OPENCODE_SERVER_PASSWORD]"; '${process.execPath}' '${cli}' resume ${runId} '{"note":"x"}'`;
  const allowAll = [{ permission: '*', pattern: '*', action: 'allow' }];
  const [unasked, shell] = await agent([resume(runId), call('bash', { command, description: 'Resume' })], allowAll);
  expect(unasked).toContain('none could be asked');
  expect(shell).toMatch(/^\[\]\s+Only a person/);
  expect((await (await ws.app()).run(runId)).status).toBe('suspended');
}, 120_000);

test('/workflow answers with no model call, and the session goes on as before', async () => {
  const sessionID = (await client.session.create()).data.id;
  const calls = model.requests().length;
  async function typed(line) {
    await client.session.command({ sessionID, command: 'workflow', arguments: line }, { throwOnError: true });
    const { data } = await client.session.messages({ sessionID });
    return data.findLast(({ info }) => info.role === 'user').parts[0].text;
  }
  expect(await typed('list')).toContain('description: Says hello');
  expect(await typed('show ship')).toContain('type: suspend');
  expect(await typed('graph ship')).toContain('```mermaid');
  expect(await typed('run greet name="Ada O\'Hara" token=s3cret-typed')).toContain("hello Ada O'Hara ***");
  expect(await typed('runs greet')).toContain('source: agent');
  expect(await typed('')).toContain('/workflow status <runId>');
  expect(await typed('cancel')).toContain('Write it as');
  const runId = await gated();
  expect(await typed(`status ${runId}`)).toContain('Ship it?');
  expect(await typed(`resume ${runId} --step gate {"note": "by hand"}`)).toContain('shipped by hand');
  expect(await typed(`resume ${await gated()} --reject`)).toMatch(/status: (failed|cancelled)/);
  ws.define('draft', [feedbackGate]);
  const drafted = await (await ws.app()).start({ workflow: 'draft', source: 'test' });
  await (await ws.app()).settled(drafted);
  expect(await typed(`resume ${drafted} --feedback "Say it in {two} words"`)).toContain(
    'feedback: Say it in {two} words',
  );
  expect(await typed(`cancel ${await gated()}`)).toContain('status: cancelled');
  expect(model.requests()).toHaveLength(calls);

  const { data } = await client.session.prompt({ sessionID, parts: [{ type: 'text', text: 'Thanks' }] });
  expect(data.parts.find(({ type }) => type === 'text').text).toBe('ok');
}, 120_000);

test('an agent learns the live models, and its script runs once the person has read it', async () => {
  const script = 'export const meta = { name: "double" };\nreturn args * 2;';
  const told = agent([
    call('workflow_capabilities', {}),
    call('workflow_capabilities', { search: 'no such model' }),
    call('run_workflow', { script, args_json: '21' }),
  ]);
  expect((await answer('once')).patterns[0]).toContain(script);
  const [all, none, run] = (await told).map((text) => JSON.parse(text));
  expect(all.models.map(({ id }) => id)).toContain(all.defaultModel);
  expect(none.models).toEqual([]);
  expect(run).toMatchObject({ status: 'completed', result: 42 });
}, 120_000);

test('each loop has a command, which starts it on the rest of the line', async () => {
  const commands = (await client.command.list()).data;
  expect(commands.filter(({ name }) => name.startsWith('loop-'))).toHaveLength(7);
  expect(commands.find(({ name }) => name === 'loop-tidy').description).toBe('Baton: Tidies up');
  const sessionID = (await client.session.create()).data.id;
  async function typed(command, line) {
    await client.session.command({ sessionID, command, arguments: line }, { throwOnError: true });
    const { data } = await client.session.messages({ sessionID });
    return data.findLast(({ info }) => info.role === 'user').parts[0].text;
  }
  expect(await typed('loop-bug', '')).toContain('Write it as: /loop-bug <goal>');
  model.on('Phase "verify-goal"', '{"verdict": "STOP"}');
  const [, runId] = /as run (\S+)\./.exec(await typed('loop-tidy', '"tidy Ada\'s desk"'));
  const report = await (await ws.app()).settled(runId);
  expect(report).toMatchObject({ inputs: { goal: "tidy Ada's desk" }, result: { verified: true } });
}, 120_000);
