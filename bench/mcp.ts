import path from 'node:path';
import { offlineOpenCode } from '../test/support/opencode.ts';
import { chain, emptyStep, openBench, sideBySide, type Suite } from './measure.ts';

const CALLS = 300;

export const mcp: Suite = async function* () {
  const command = [process.execPath, path.resolve('test/support/mcp-server.mjs')];
  const opencode = await offlineOpenCode({ mcp: { chat: { type: 'local', command } } });
  const bench = await openBench(opencode.env);
  const calls = bench.job('calls', chain(CALLS, { type: 'mcp', server: 'chat', tool: 'send', args: { text: 'hi' } }));
  const [baton, floor] = await sideBySide(5, calls, bench.job('empty', chain(CALLS, emptyStep)));
  yield { work: 'One warm MCP step', baton: baton / CALLS, baseline: floor / CALLS, beside: 'an empty step' };
  await bench.app.close();
  await opencode.close();
};
