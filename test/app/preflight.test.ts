import { expect, test } from 'vitest';
import { sh } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';

const mcp = { id: 'call', type: 'mcp', server: 'docs', tool: 'search' };

test.for([
  ['an mcp step', mcp],
  ['a tool step', { id: 'call', type: 'tool', tool: 'read' }],
  ['an agent step', { id: 'call', type: 'agent', prompt: 'Hello' }],
  ['a loop', { id: 'call', type: 'loop', loop: 'bug', goal: 'Fix it' }],
  ['a script that calls a server', { id: 'call', type: 'script', source: 'return mcp.servers()' }],
  ['an mcp step in an iterator', { id: 'each', type: 'iterator', items: [1], runStep: mcp }],
  ['an mcp step in a called workflow', { id: 'sub', type: 'workflow', workflow: 'child' }],
])('with no OpenCode, %s is refused before the step above it runs', async ([, step]) => {
  const ws = workspace({}, { PATH: '' });
  ws.define('child', [mcp]);
  await expect(ws.start([sh('first', ': > ran'), step])).rejects.toThrow('OpenCode');
  expect([ws.exists('ran'), await (await ws.app()).runs()]).toEqual([false, []]);
});

test('a pinned step needs no OpenCode, unless the pin is for only one of its items', async () => {
  const ws = workspace({}, { PATH: '' });
  ws.define('test', [mcp, { id: 'each', type: 'iterator', items: [1, 2], runSteps: [{ ...mcp, id: 'inner' }] }]);
  const app = await ws.app();
  const start = (label) => app.start({ workflow: 'test', source: 'test', pinned: { call: {}, [label]: {} } });
  for (const label of ['each', 'each/inner']) expect((await app.settled(await start(label))).status).toBe('completed');
  await expect(start('each[0]/inner')).rejects.toThrow('Step "inner" cannot run. OpenCode was not found.');
});
