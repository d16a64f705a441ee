import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { startServer } from '../../src/agents/opencode/common/server-process.ts';
import { connect } from '../../src/agents/opencode/v2/client.ts';
import { baton } from '../support/cli.ts';
import { call } from '../support/model.ts';
import { offlineOpenCode } from '../support/opencode.ts';
import { cli, scene } from './scene.ts';

async function project(version) {
  const opencode = await offlineOpenCode({}, version);
  onTestFinished(opencode.close);
  const ws = scene(opencode.env);
  const app = await ws.app();
  const { runId } = await app.settled(await app.start({ workflow: 'ship', source: 'test' }));
  /** Has the model make these calls under `opencode run`, and gives what it was told. */
  async function agent({ flags, env }, ...calls) {
    opencode.model.on('', ...calls, 'Done.');
    const options = { cwd: ws.root, env: { ...ws.env, ...env, PWD: ws.root } };
    const running = promisify(execFile)(ws.env.BATON_OPENCODE, ['run', ...flags, '--title', 'Test', 'Work'], options);
    onTestFinished(() => void running.child.kill());
    running.child.stdin.end();
    await running;
    return opencode.model.requests().at(-1).results;
  }
  return { ws, app, runId, agent, resume: { mode: 'resume', runId, resumeData: { note: 'x' } } };
}

const greet = { mode: 'run', workflowId: 'greet', params: { name: 'Ada' } };

test('a plugin made with the package has its options, and --auto passes no gate', async () => {
  const { ws, app, runId, agent, resume } = await project(1);
  const options = {
    settings: { dirs: ['flows'] },
    storage: { encryptionKey: 'k'.repeat(32) },
    env: { WHO: 'Ada' },
    node: process.execPath,
  };
  ws.write('flows/own.yaml', 'steps: [{ id: a, type: shell, command: "echo hi $WHO" }]');
  ws.write(
    '.opencode/plugins/baton.js',
    `import { createWorkflowPlugin } from '${pathToFileURL(join(cli, '../index.js'))}';
     export const Baton = createWorkflowPlugin(${JSON.stringify(options)});`,
  );
  const own = call('workflow', { mode: 'run', workflowId: 'own' });
  const [run, refusal] = await agent({ flags: ['--auto'] }, own, call('workflow', resume));
  expect(run).toContain('hi Ada');
  expect(refusal).toContain('none could be asked');
  expect((await app.run(runId)).status).toBe('suspended');
}, 110_000);

test('OpenCode 2 is connected through MCP, runs a workflow, and passes no gate', async () => {
  const { ws, app, runId, agent, resume } = await project(2);
  expect((await baton(ws, ['connect', '--json'], { env: { XDG_STATE_HOME: '' } })).json.through).toBe('mcp');
  expect(JSON.parse(ws.read('opencode.json')).mcp.baton.command).toEqual([
    '{env:HOME}/.local/state/baton/baton',
    'mcp',
  ]);
  const tool = (given) => call('execute', { code: `return await tools.baton.workflow(${JSON.stringify(given)})` });
  const server = await startServer({
    program: ws.env.BATON_OPENCODE,
    env: ws.env,
    signal: new AbortController().signal,
  });
  onTestFinished(() => server.stop());
  // OpenCode 2 takes prompts before its MCP servers have connected.
  const servers = async () => JSON.stringify(await connect(server).mcp.list({ location: { directory: ws.root } }));
  await expect.poll(servers, { timeout: 60_000 }).toContain('"connected"');
  const attached = { flags: ['--server', server.url], env: { OPENCODE_SERVER_PASSWORD: server.password } };
  const working = agent(attached, tool(greet), tool(resume));
  const forms = async () => (await connect(server).form.list({ location: { directory: ws.root } })).data;
  await expect.poll(forms, { timeout: 60_000 }).toHaveLength(1);
  const [form] = await forms();
  expect(JSON.stringify(form)).toContain('Ship it?');
  await connect(server).session.form.cancel(
    { sessionID: form.sessionID, formID: form.id },
    { headers: { 'x-opencode-directory': encodeURIComponent(ws.root) } },
  );
  const [run, refusal] = await working;
  expect(run).toContain('hello Ada');
  expect(refusal).toContain('still waits');
  expect((await app.run(runId)).status).toBe('suspended');
}, 110_000);
