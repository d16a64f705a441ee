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
import { truncateText } from './truncate.ts';

const HEARTBEAT_MS = 5000;
/** An unattended client may never answer a form. */
const ANSWER_TIMEOUT_MS = 600_000;

/** Some clients accept a form with no field without showing it. */
const CONFIRM_FORM: ElicitRequestFormParams['requestedSchema'] = {
  type: 'object',
  properties: { confirm: { type: 'boolean', title: 'Let the agent do this', default: false } },
  required: ['confirm'],
};

function resultOf(work: Promise<string>): Promise<CallToolResult> {
  return work.then(
    (text) => ({ content: [{ type: 'text', text }] }),
    (error: unknown) => ({ content: [{ type: 'text', text: truncateText(messageOf(error)) }], isError: true }),
  );
}

/** Wraps an app to record in `runIds` each run that it starts, resumes or cancels. */
function trackingRuns(app: App, runIds: Set<string>): App {
  const track = (runId: string): string => (runIds.add(runId), runId);
  return {
    ...app,
    start: (request) => app.start(request).then(track),
    resume: (runId, request) => app.resume(runId, request).then(() => void track(runId)),
    cancel: (runId) => app.cancel(runId).then(() => void track(runId)),
  };
}

/** Serves MCP over stdio. After the client disconnects, it drives its runs until they end or wait for a person. */
export async function serveMcp(opened: App): Promise<void> {
  const runIds = new Set<string>();
  const app = trackingRuns(opened, runIds);
  // The tools have JSON Schemas, which only the SDK's low-level `Server` takes.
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

  const disconnected = new Promise((resolve) => process.stdin.once('end', resolve).once('error', resolve));
  await server.connect(new StdioServerTransport());
  await disconnected;
  await server.close();
  await Promise.allSettled([...runIds].map((runId) => app.settled(runId)));
}
