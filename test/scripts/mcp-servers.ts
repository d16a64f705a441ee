import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';

/** A local server that lists one tool a page, has a child, and ignores both the end of its input and SIGTERM. */
export const STUBBORN = `
const child = require('node:child_process').spawn('sleep', ['600'], { stdio: 'ignore' });
process.on('SIGTERM', () => {});
setInterval(() => {}, 1000);
const tools = {
  about: () => JSON.stringify({ pid: process.pid, child: child.pid, cwd: process.cwd(), env: process.env }),
  say: ({ text }) => text,
  'with.dot': () => 'dotted',
  die: () => { console.error('Out of luck'); process.exit(7); },
};
const names = Object.keys(tools);
const methods = {
  initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 's', version: '1' } }),
  'tools/list': ({ cursor = 0 }) => ({
    tools: [{ name: names[cursor], inputSchema: { type: 'object' } }],
    nextCursor: names[+cursor + 1] && String(+cursor + 1),
  }),
  'tools/call': (params) => ({ content: [{ type: 'text', text: tools[params.name](params.arguments) }] }),
};
console.log('A banner that is no JSON');
require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params = {} } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: methods[method](params) }));
});
`;

/** Serves streamable HTTP at /mcp and SSE at /sse. /login turns away all but OpenCode, and /locked everyone. */
export async function remoteServer() {
  const sessions = new Map();
  function serve(transport) {
    const server = new Server({ name: 'remote', version: '1' }, { capabilities: { tools: {} } });
    const tools = ['whoami', 'crash'].map((name) => ({ name, inputSchema: { type: 'object', properties: {} } }));
    server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
    server.setRequestHandler(CallToolRequestSchema, ({ params }, { requestInfo }) => {
      if (params.name === 'whoami')
        return { content: [], structuredContent: { team: requestInfo.headers['x-team'] ?? null } };
      sessions.clear();
      setImmediate(() => http.closeAllConnections());
      return new Promise(() => undefined);
    });
    return server.connect(transport);
  }
  async function handle(request, response) {
    const { pathname, searchParams } = new URL(request.url, 'http://localhost');
    const refuse = (status) => response.writeHead(status).end();
    if (pathname === '/locked' || (pathname === '/login' && !/opencode|bun/i.test(request.headers['user-agent'])))
      return refuse(401);
    if (pathname === '/messages')
      return sessions.get(searchParams.get('sessionId')).handlePostMessage(request, response);
    if (pathname === '/sse') {
      if (request.method !== 'GET') return refuse(405);
      const transport = new SSEServerTransport('/messages', response);
      sessions.set(transport.sessionId, transport);
      return serve(transport);
    }
    if (!['/mcp', '/login'].includes(pathname)) return refuse(404);
    const known = request.headers['mcp-session-id'];
    if (known) return sessions.has(known) ? sessions.get(known).handleRequest(request, response) : refuse(404);
    const id = randomUUID();
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: () => id });
    sessions.set(id, transport);
    await serve(transport);
    return transport.handleRequest(request, response);
  }
  const http = createServer((request, response) => void handle(request, response));
  await once(http.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${http.address().port}`,
    forget: () => sessions.clear(),
    close: () => http.close().closeAllConnections(),
  };
}
