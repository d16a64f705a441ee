import path from 'node:path';
import { statSync } from 'node:fs';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import type { LocalServer } from '../agents/opencode/common/mcp-setup.ts';
import { childEnv } from '../system/child-env.ts';
import { guarded } from '../system/guard.ts';

const LARGEST_MESSAGE = 256 * 2 ** 20;

export function localTransport(server: LocalServer, root: string, inherited: NodeJS.ProcessEnv): StdioClientTransport {
  const { command, environment } = server;
  const cwd = path.resolve(root, server.cwd ?? '');
  if (!command[0]) throw new Error('Its "command" is empty.');
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`Its "cwd", ${cwd}, is no folder.`);
  const env = { ...inherited, OPENCODE_SERVER_PASSWORD: undefined, BATON_AGENT: '1' };
  // Windows has no process groups, and itself ends a child along with its parent.
  const launch =
    process.platform === 'win32'
      ? { command: command[0], args: command.slice(1), env: { ...childEnv(env), ...environment } }
      : guarded({ command, environment, relayStdin: true, sigtermAfterMs: 500, sigkillAfterMs: 1500 }, env);
  return new StdioClientTransport({ ...launch, cwd, stderr: 'pipe', maxBufferSize: LARGEST_MESSAGE });
}
