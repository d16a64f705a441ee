import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import {
  CallToolRequestSchema,
  ListToolsRequestSchema,
  type CallToolResult,
  type ElicitRequestFormParams,
} from '@modelcontextprotocol/sdk/types.js';
import { version } from '../../package.json';
import type { App } from '../app/api.ts';
import { messageOf } from '../model/errors.ts';
import type { JsonObject } from '../model/json.ts';
import { callTool } from './call-tool.ts';
import { CALL_ID, CommandRequest, SESSION_ID } from './protocol.ts';
import { agentTools, slashCommands } from './registry.ts';
import type { Confirmation } from './tool.ts';
import { loopCommand } from './tools/loop-commands.ts';
import { clipped } from './truncate.ts';

const HEARTBEAT_MS = 5000;
/** A client with nobody before it may leave a form open for ever. */
const ANSWER_TIMEOUT_MS = 600_000;

/** A form with no field is accepted unseen by some clients. */
const CONFIRM_FORM: ElicitRequestFormParams['requestedSchema'] = {
  type: 'object',
  properties: { confirm: { type: 'boolean', title: 'Let the agent do this', default: false } },
  required: ['confirm'],
};

function resultOf(work: Promise<string>): Promise<CallToolResult> {
  return work.then(
    (text) => ({ content: [{ type: 'text', text }] }),
    (error: unknown) => ({ content: [{ type: 'text', text: clipped(messageOf(error)) }], isError: true }),
  );
}

/** An app that adds to `moved` each run that it sets going. */
function noting(app: App, moved: Set<string>): App {
  const note = (runId: string): string => (moved.add(runId), runId);
  return {
    ...app,
    start: (request) => app.start(request).then(note),
    resume: (runId, request) => app.resume(runId, request).then(() => void note(runId)),
    cancel: (runId) => app.cancel(runId).then(() => void note(runId)),
  };
}

/** Serves on standard input and output. Once the client has left, it sees its runs to their end or their next gate. */
export async function serveMcp(opened: App): Promise<void> {
  const moved = new Set<string>();
  const app = noting(opened, moved);
  // The tools have JSON Schemas, which only the inner server takes.
  const { server } = new McpServer({ name: 'baton', version }, { capabilities: { tools: {} } });

  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: agentTools.map(({ name, description, schema }) => ({ name, description, inputSchema: schema })),
  }));

  server.setRequestHandler(CallToolRequestSchema, ({ params }, { signal, sendNotification }) => {
    async function confirm(message: string): Promise<Confirmation> {
      const question = { message, requestedSchema: CONFIRM_FORM, _meta: { [CALL_ID]: params._meta?.[CALL_ID] } };
      const reply = await server.elicitInput(question, { signal, timeout: ANSWER_TIMEOUT_MS }).catch(() => undefined);
      if (!reply || reply.action === 'cancel') return 'nobody';
      return reply.action === 'accept' && reply.content?.confirm === true ? 'yes' : 'no';
    }
    const progressToken = params._meta?.progressToken;
    let progress = 0;
    const heartbeat = setInterval(() => {
      if (progressToken === undefined) return;
      const beat = { progressToken, progress: ++progress };
      sendNotification({ method: 'notifications/progress', params: beat }).catch(() => undefined);
    }, HEARTBEAT_MS);
    const session = params._meta?.[SESSION_ID];
    const sessionId = typeof session === 'string' ? session : undefined;
    const work = callTool(params.name, (params.arguments ?? {}) as JsonObject, { app, signal, confirm, sessionId });
    return resultOf(work).finally(() => clearInterval(heartbeat));
  });

  server.setRequestHandler(CommandRequest, ({ params }, { signal }) =>
    resultOf(
      (slashCommands.find(({ name }) => name === params.name) ?? loopCommand(params.name)).run(params.line, {
        app,
        signal,
      }),
    ),
  );

  const left = new Promise((resolve) => process.stdin.once('end', resolve).once('error', resolve));
  await server.connect(new StdioServerTransport());
  await left;
  await server.close();
  await Promise.allSettled([...moved].map((runId) => app.settled(runId)));
}
