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
