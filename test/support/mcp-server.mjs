// A real MCP server on stdio. `mcpServer` in mcp.ts gives its entry for OpenCode's configuration.
import { readdirSync, writeFileSync } from 'node:fs';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';

const said = (text) => ({ content: [{ type: 'text', text }] });
const string = { type: 'string' };

const tools = {
  send: {
    description: 'Gives its arguments back, as a structured result.',
    properties: { text: string, channel: string, count: { type: 'number' }, tags: { type: 'array', items: string } },
    required: ['text'],
    call: (args) => ({ ...said(`Sent ${args.text}`), structuredContent: { ok: true, sent: args } }),
  },
  lines: {
    description: 'Gives this many lines of text.',
    properties: { count: { type: 'number' } },
    required: ['count'],
    call: ({ count }) => said(Array.from({ length: count }, (_, index) => `line ${index + 1}`).join('\n')),
  },
  fail: { description: 'Reports an error.', call: () => ({ ...said('The channel is archived.'), isError: true }) },
  hang: {
    description: 'Writes "started" to a file, and "cancelled" when the call is cancelled.',
    properties: { file: string },
    required: ['file'],
    call: ({ file }, signal) =>
      new Promise(() => {
        writeFileSync(file, 'started');
        signal.addEventListener('abort', () => writeFileSync(file, 'cancelled'));
      }),
  },
};

// Given a folder, it has one tool more.
const [folder] = process.argv.slice(2);
if (folder)
  tools.files = {
    description: 'Lists the files under a path of the folder.',
    properties: { under: string },
    call: ({ under }) =>
      said(JSON.stringify({ files: readdirSync(`${folder}/${under}`).map((name) => `${under}/${name}`) })),
  };

const server = new Server({ name: 'test', version: '1.0.0' }, { capabilities: { tools: {} } });
server.setRequestHandler(ListToolsRequestSchema, () => ({
  tools: Object.entries(tools).map(([name, { description, properties = {}, required = [] }]) => ({
    name,
    description,
    inputSchema: { type: 'object', properties, required },
  })),
}));
server.setRequestHandler(CallToolRequestSchema, ({ params }, { signal }) =>
  tools[params.name].call(params.arguments ?? {}, signal),
);
await server.connect(new StdioServerTransport());
