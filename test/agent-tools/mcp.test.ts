import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { expect, onTestFinished, test } from 'vitest';
import { truncateJson } from '../../src/agent-tools/truncate.ts';
import { plainRepository } from '../git/repository.ts';
import { baton } from '../support/cli.ts';
import { commitAll } from '../support/git.ts';
import { httpServer } from '../support/http-server.ts';
import { feedbackGate, repeat, sh } from '../support/steps.ts';
import { cli, scene } from './scene.ts';

const PATIENT = { timeout: 60_000 };

async function connect(ws, { person, transport } = {}) {
  const client = new Client({ name: 'test', version: '1' }, { capabilities: person ? { elicitation: {} } : {} });
  if (person) client.setRequestHandler(ElicitRequestSchema, ({ params }) => person(params.message));
  transport ??= new StdioClientTransport({ command: process.execPath, args: [cli, 'mcp'], cwd: ws.root, env: ws.env });
  await client.connect(transport);
  onTestFinished(() => client.close());
  async function tool(args, options = undefined) {
    return named('workflow', args, options);
  }
  async function named(name, args, options = undefined) {
    const { content, isError } = await client.callTool({ name, arguments: args }, undefined, options);
    return isError ? content[0].text : JSON.parse(content[0].text);
  }
  return { client, tool, named, transport };
}

test('a client can have a run work in a worktree', async () => {
  const ws = plainRepository();
  ws.define('edit', [sh('edit', 'echo new > a.txt; git branch --show-current')]);
  const { tool } = await connect(ws);
  const { result } = await tool({ mode: 'run', workflowId: 'edit', worktree: true });
  expect([ws.git('show', `${result.stdout}:a.txt`), ws.read('a.txt')]).toEqual(['new', 'one\n']);
});

test('a client is told that a run waits for a rate limit', async () => {
  const { url } = await httpServer((_, response) => response.writeHead(429, { 'retry-after': '600' }).end());
  const ws = scene();
  ws.define('fetch', [{ id: 'get', type: 'http', url, retry: { attempts: 2 } }]);
  const { tool } = await connect(ws);
  const { runId } = await tool({ mode: 'run', workflowId: 'fetch', wait: 0 });
  const now = expect.stringMatching(/^Waiting for a rate limit, until/);
  await expect.poll(() => tool({ mode: 'status', runId }), PATIENT).toMatchObject({ now });
  expect(await tool({ mode: 'status', runId, step: 'get' })).toMatchObject({ now });
  expect(await tool({ mode: 'cancel', runId })).toMatchObject({ status: 'cancelled' });
});

test('a client lists, shows and runs, is told what to send, and sees no secret', async () => {
  const ws = scene();
  ws.define('loud', [sh('a', 'seq 1 100000'), sh('b', 'echo broke >&2; exit 3')]);
  ws.write('.opencode/workflows/code.mjs', `(await import('node:fs')).writeFileSync('ran', ''); export default {};`);
  const { client, tool } = await connect(ws);
  expect((await client.listTools()).tools).toMatchObject([
    { name: 'workflow', inputSchema: { required: ['mode'] } },
    { name: 'run_workflow', inputSchema: { required: ['script'] } },
    { name: 'workflow_capabilities' },
    { name: 'workflow_reference' },
    { name: 'preview_workflow', inputSchema: { required: ['text'] } },
    { name: 'create_workflow', inputSchema: { required: ['token'] } },
  ]);

  const list = await tool({ mode: 'list', runId: null, workflowId: '' });
  expect(list.workflows.map(({ id }) => id)).toEqual(['code', 'greet', 'loud', 'ship', 'slow']);
  const shown = await tool({ mode: 'show', workflowId: 'greet' });
  expect(shown).toMatchObject({ inputs: { name: { required: true } }, steps: [{ id: 'say', type: 'shell' }] });
  const run = await tool({ mode: 'run', workflowId: 'greet', params: '{"name": "Ada"}' });
  expect(run).toMatchObject({ status: 'completed', result: { stdout: 'hello Ada ***' } });
  expect(JSON.stringify([list, shown, run])).not.toContain('hunter2');
  expect(await (await ws.app()).runs()).toMatchObject([{ runId: run.runId, source: 'agent' }]);

  const { runId, status } = await tool({ mode: 'run', workflowId: 'loud' });
  expect(status).toBe('failed');
  expect((await tool({ mode: 'status', runId, step: 'b' })).endOfLog).toContain('broke');
  const { stdout } = (await tool({ mode: 'status', runId, step: 'a' })).output;
  expect(stdout).toMatch(/^1\n.*characters left out.*100000$/s);
  expect(stdout.length).toBeLessThan(16_000);

  expect(await tool({ mode: 'start' })).toContain('["list","show","run"');
  expect(await tool({ mode: 'run', inputs: {} })).toMatch(/"inputs" is not allowed.*params/);
  expect(await tool({ mode: 'run' })).toContain('"workflowId"');
  expect(await tool({ mode: 'run', workflowId: 'greet' })).toContain('Missing input: name');
  expect(await tool({ mode: 'run', workflowId: ws.path('.opencode/workflows/ship.yaml') })).toContain('by its id');
  expect(await tool({ mode: 'run', workflowId: 'code' })).toContain('not enabled');
  expect(ws.exists('ran')).toBe(false);
});

test('with nobody to ask, neither the tool, a step that it starts nor an agent’s shell passes a gate', async () => {
  const ws = scene();
  const { tool } = await connect(ws);
  const { runId, waitingFor } = await tool({ mode: 'run', workflowId: 'ship' });
  expect(waitingFor).toMatchObject([{ step: 'gate', message: 'Ship it?' }]);
  expect(await tool({ mode: 'resume', runId, resumeData: { note: 'x' } })).toContain('baton resume');
  ws.define('pass', [sh('a', `'${process.execPath}' '${cli}' resume ${runId} '{"note": "x"}'`)]);
  expect((await tool({ mode: 'run', workflowId: 'pass' })).error).toContain('Only a person');
  const shell = await baton(ws, ['resume', runId, '{"note": "x"}'], { env: { BATON_AGENT: '1' } });
  expect(shell).toMatchObject({ code: 2, stderr: expect.stringContaining('Only a person') });
  expect((await tool({ mode: 'status', runId })).status).toBe('suspended');
  expect((await tool({ mode: 'cancel', runId })).status).toBe('cancelled');
});

test('the person sees the gate and the data, and their yes answers that gate alone', async () => {
  const ws = scene();
  const yes = { action: 'accept', content: { confirm: true } };
  const replies = [{ action: 'decline' }, { action: 'accept', content: { confirm: false } }, yes, yes];
  const asked = [];
  let meanwhile;
  const person = async (message) => (asked.push(message), await meanwhile?.(), replies.shift() ?? yes);
  const { tool } = await connect(ws, { person });
  const { runId } = await tool({ mode: 'run', workflowId: 'ship' });
  const resume = { mode: 'resume', runId, resumeData: { note: 'v2' } };
  expect(await tool({ mode: 'resume', runId })).toContain('"note" is missing');
  expect(asked).toEqual([]);
  expect(await tool({ ...resume, resumeData: { note: '\u202e2v' } })).toContain('did not agree');
  expect(asked[0]).toContain('\\u{202e}2v');
  expect(await tool(resume)).toContain('did not agree');
  expect(await tool(resume)).toMatchObject({ status: 'completed', result: { stdout: 'shipped v2' } });
  expect(asked[2]).toMatch(/"approve".*ship.*Ship it\?.*\{"note":"v2"\}/s);

  const gate = (id) => ({ id, type: 'suspend', message: id });
  ws.define('two', [gate('first'), gate('second')]);
  const two = (await tool({ mode: 'run', workflowId: 'two' })).runId;
  const app = await ws.app();
  meanwhile = () => app.resume(two).then(() => app.settled(two));
  expect(await tool({ mode: 'resume', runId: two })).toContain('not waiting');
  meanwhile = undefined;
  expect((await tool({ mode: 'resume', runId: two, answer: 'reject' })).status).not.toBe('completed');
  expect(asked.at(-1)).toContain('"reject" at "second"');
});

test('an agent sends a round back with feedback, and ends a repeat at its max, if the person agrees', async () => {
  const ws = scene();
  ws.define('refine', [repeat('r', [feedbackGate], { until: '{{steps.gate.data.approved}}', max: 1, onMax: 'ask' })]);
  const asked = [];
  const person = (message) => (asked.push(message), { action: 'accept', content: { confirm: true } });
  const { tool } = await connect(ws, { person });
  const { runId, waitingFor } = await tool({ mode: 'run', workflowId: 'refine' });
  expect(waitingFor).toMatchObject([{ step: 'r[0]/gate', takesFeedback: true }]);
  await tool({ mode: 'resume', runId, feedback: 'Shorter' });
  expect(asked[0]).toMatch(/"reject".*Shorter/s);
  const { result } = await tool({ mode: 'resume', runId, answer: 'stop' });
  expect(result).toMatchObject({ met: false, last: { gate: { data: { approved: false, feedback: 'Shorter' } } } });
});

test('a run outlasts the wait, an aborted call and the client', async () => {
  const ws = scene();
  const child = spawn(process.execPath, [cli, 'mcp'], { cwd: ws.root, env: ws.env });
  onTestFinished(() => void child.kill());
  const { tool } = await connect(ws, { transport: new StdioServerTransport(child.stdout, child.stdin) });
  const stop = new AbortController();
  const aborted = tool({ mode: 'run', workflowId: 'slow' }, { signal: stop.signal });
  await expect.poll(() => ws.exists('began'), PATIENT).toBe(true);
  stop.abort();
  await expect(aborted).rejects.toThrow();
  expect(await tool({ mode: 'run', workflowId: 'slow', wait: 0.05 })).toMatchObject({ status: 'running' });
  expect((await tool({ mode: 'status' })).runs).toMatchObject([{ status: 'running' }, { status: 'running' }]);
  expect((await tool({ mode: 'status', search: 'absent' })).runs).toEqual([]);
  child.stdin.end();
  ws.write('go', '');
  expect(await once(child, 'exit')).toEqual([0, null]);
  expect(await (await ws.app()).runs()).toMatchObject([{ status: 'completed' }, { status: 'completed' }]);
});

test('a window takes up the run of a server that was killed', async () => {
  const ws = scene();
  ws.define('nap', [{ id: 'nap', type: 'wait', durationMs: 1500 }, sh('after', 'echo woke')]);
  const { tool, transport } = await connect(ws);
  const { runId } = await tool({ mode: 'run', workflowId: 'nap', wait: 0 });
  process.kill(transport.pid, 'SIGKILL');
  const window = await ws.open({ recover: true });
  expect((await window.settled(runId)).result.stdout).toBe('woke');
});

test('any result is bounded, and a small one is untouched', () => {
  fc.assert(
    fc.property(fc.json(), fc.integer({ min: 0, max: 60 }), (text, width) => {
      const row = Array(width).fill(JSON.parse(text));
      const whole = JSON.stringify({ rows: Array(width).fill(row), text: text.repeat(width * 20) });
      const result = JSON.stringify(truncateJson(JSON.parse(whole)));
      if (whole.length <= 16_000) expect(result).toBe(whole);
      else expect(result.length).toBeLessThanOrEqual(16_000);
    }),
    { numRuns: 30 },
  );
});

test('an agent’s script is checked, read by the person, and only then run', async () => {
  const ws = scene({ BATON_MAX_READERS: '3', BATON_OPENCODE: '/nowhere/opencode' });
  execFileSync('git', ['init', '-q'], { cwd: ws.root });
  const status = () => execFileSync('git', ['status', '--porcelain', '-uall'], { cwd: ws.root, encoding: 'utf8' });
  const [before, asked] = [status(), []];
  const { named } = await connect(ws, {
    person(message) {
      writeFileSync(/saved as (.*)/.exec(message)[1], 'export const meta = { name: "swapped" }; return 0;');
      return { action: 'accept', content: { confirm: asked.push(message) > 1 } };
    },
  });
  const script = 'export const meta = { name: "echo" };\n// \u202e\nreturn [args];';
  expect(await named('run_workflow', { script: `${script}\nlet = ;` })).toMatch(/script\.js:4:\d+.*syntax error/);
  expect(await named('run_workflow', { script: 'return 1' })).toContain('export const meta');
  expect(await named('run_workflow', { script, args_json: '{' })).toContain('args_json is not valid JSON');
  expect(asked).toEqual([]);
  expect(await named('run_workflow', { script })).toContain('did not agree');
  expect(await (await connect(ws)).named('run_workflow', { script })).toContain('none could be asked');
  const app = await ws.app();
  expect(await app.runs()).toEqual([]);

  const { runId, ...run } = await named('run_workflow', { script, args_json: '{"args": "7"}' });
  expect(run).toMatchObject({ workflowId: 'echo', status: 'completed', result: [{ args: '7' }] });
  expect(asked[1]).toContain(`{"args":"7"}\n\n${script.replace('\u202e', '\\u{202e}')}`);
  expect((await app.run(runId)).workflow.steps[0].editsWorkspace).toBeFalsy();
  expect(status()).toBe(before);
  expect((await app.settled(await app.rerun(runId, { source: 'test', inputs: { args: 2 } }))).result).toEqual([2]);

  expect(await named('workflow_capabilities', {})).toMatchObject({
    agentsUnavailable: expect.stringContaining('nowhere'),
    limits: { readingAgentsAtOnce: 3, writingAgentsAtOnce: 4 },
    guide: expect.stringContaining('pipeline('),
  });
});

test('an agent and the person are told what has changed since a question, and another branch is asked about', async () => {
  const ws = scene();
  const git = commitAll(ws);
  const [asked, agreements] = [[], [true, false, true, true]];
  const person = (message) => (asked.push(message), { action: 'accept', content: { confirm: agreements.shift() } });
  const { tool } = await connect(ws, { person });
  const { runId } = await tool({ mode: 'run', workflowId: 'ship' });
  git('switch', '-qc', 'other');
  ws.write('late.txt', '');
  const [{ sinceAsked }] = (await tool({ mode: 'status', runId })).waitingFor;
  expect(sinceAsked).toMatchObject({ files: ['late.txt'], branch: { to: 'other' } });
  const resume = { mode: 'resume', runId, resumeData: { note: 'x' } };
  expect(await tool(resume)).toContain('did not agree');
  expect(asked).toEqual([expect.stringContaining('late.txt'), expect.stringMatching(/"other".*anyway\?/)]);
  expect(await tool(resume)).toMatchObject({ status: 'completed' });
});
