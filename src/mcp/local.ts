import path from 'node:path';
import { statSync } from 'node:fs';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import type { LocalServer } from '../agents/mcp-setup.ts';

const LARGEST_MESSAGE = 256 * 2 ** 20;
const WITHHELD = ['WORKFLOW_ENCRYPTION_KEY', 'OPENCODE_SERVER_PASSWORD'];

/**
 * The server's parent. Its stdin closes however Baton ends, `kill -9` included, and it then ends the server's whole
 * group. It ignores the terminal's signals, which Baton answers in its own order.
 */
const GUARD = `
const { ELECTRON_RUN_AS_NODE, BATON_MCP_SERVER, ...env } = process.env;
const { command: [program, ...args], environment } = JSON.parse(BATON_MCP_SERVER);
const server = require('node:child_process').spawn(program, args, { env: { ...env, ...environment }, stdio: ['pipe', 1, 2], detached: true });
const send = (signal) => { try { process.kill(-server.pid, signal); } catch {} };
const leave = (words) => {
  send('SIGKILL');
  process.stderr.on('error', () => {}).write(words + '\\n', () => process.exit());
};
const stop = () => {
  server.stdin.end();
  setTimeout(send, 500, 'SIGTERM');
  setTimeout(send, 1500, 'SIGKILL');
};
server.on('error', ({ code }) => leave('The program "' + program + '" ' + (code === 'ENOENT' ? 'was not found.' : 'cannot be run: ' + code)));
server.on('exit', (code, signal) => leave('It ended with ' + (signal ?? 'exit code ' + code) + '.'));
server.stdin.on('error', () => {});
process.stdin.on('data', (data) => server.stdin.write(data)).on('close', stop);
process.on('SIGINT', () => {}).on('SIGHUP', () => {}).on('SIGTERM', stop);
`;

export function localTransport(server: LocalServer, root: string, inherited: NodeJS.ProcessEnv): StdioClientTransport {
  const { command, environment } = server;
  const cwd = path.resolve(root, server.cwd ?? '');
  if (!command[0]) throw new Error('Its "command" is empty.');
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`Its "cwd", ${cwd}, is no folder.`);
  const kept = Object.entries(inherited).filter(([name, value]) => value !== undefined && !WITHHELD.includes(name));
  const env = { ...(Object.fromEntries(kept) as Record<string, string>), BATON_AGENT: '1' };
  // Windows has no groups, and itself ends a child along with its parent.
  const launch =
    process.platform === 'win32'
      ? { command: command[0], args: command.slice(1), env: { ...env, ...environment } }
      : {
          command: process.execPath,
          args: ['-e', GUARD],
          env: { ...env, ELECTRON_RUN_AS_NODE: '1', BATON_MCP_SERVER: JSON.stringify({ command, environment }) },
        };
  return new StdioClientTransport({ ...launch, cwd, stderr: 'pipe', maxBufferSize: LARGEST_MESSAGE });
}
