import type { CallToolResult, Tool } from '@modelcontextprotocol/sdk/types.js';
import { permissionOf, toolName, type McpSetup } from '../../agents/opencode/common/mcp-setup.ts';
import { checkArguments, mcpName, type ToolValue } from '../../agents/opencode/tools/tool-call.ts';
import { mcpValue, plainArguments, type McpResult } from '../../agents/opencode/tools/tool-values.ts';
import { requirePermission, requireServer, serverNames } from '../../mcp/access.ts';
import type { Connection } from '../../mcp/connection.ts';
import { Connections } from '../../mcp/connections.ts';
import { secretsOf } from '../../mcp/secrets.ts';
import { BatonError, offer } from '../../model/errors.ts';
import { isExactNumber } from '../../model/exact-number.ts';
import { parseJson, type Json, type JsonObject } from '../../model/json.ts';
import type { Effect } from '../../model/steps/effect.ts';
import { unlessAborted } from '../../system/unless-aborted.ts';
import type { EffectContext, EffectHandler } from '../context.ts';
import { envGiven } from '../worktree/environment.ts';
import { fetchOf } from '../http/http.ts';
import { openCodeOf } from './backend.ts';
import { poolIn } from './mcp-pools.ts';
import { collectResult } from './tool-result.ts';
import { discardSession } from './tool.ts';

interface Request {
  setup: McpSetup;
  server: string;
  tool: string;
  args: JsonObject;
}

const LONGEST_REASON = 4000;

const connectionsOf = ({ host, workspace: root }: EffectContext): Connections =>
  poolIn(host, root, () => new Connections({ root, env: envGiven(host, [root]), fetch: fetchOf(host) }));

const allowed = (tools: Tool[], setup: McpSetup, server: string): Tool[] =>
  tools.filter(({ name }) => permissionOf(setup, server, name) === 'allow');

async function list(connection: Connection, setup: McpSetup, server: string): Promise<ToolValue> {
  const tools = allowed(await connection.tools(true), setup, server);
  return {
    data: tools.map(({ name, description = '', inputSchema }) => ({
      name,
      description,
      inputSchema: inputSchema as Json,
    })),
  };
}

async function find(connection: Connection, { setup, server, tool }: Request): Promise<Tool> {
  const among = (tools: Tool[]): Tool | undefined =>
    tools.find(({ name }) => name === tool) ?? tools.find(({ name }) => mcpName(name) === tool);
  const found = among(await connection.tools()) ?? among(await connection.tools(true));
  if (found) return found;
  const known = allowed(await connection.tools(), setup, server).map(({ name }) => name);
  throw new BatonError('unknown-tool', `The MCP server "${server}" has no tool "${tool}".${offer(tool, known)}`);
}

function failure({ server, tool }: Request, result: CallToolResult, context: EffectContext): BatonError {
  const said = result.content.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n');
  const reason = said || JSON.stringify(result.structuredContent ?? 'It gave no reason.');
  context.openLog()(reason);
  const shown = reason.length > LONGEST_REASON ? 'Its reason is too long to show here: see the log.' : reason;
  return new BatonError('tool-failed', `The tool "${tool}" of "${server}" failed: ${shown}`);
}

async function call(connection: Connection, request: Request, context: EffectContext): Promise<ToolValue> {
  const { name, inputSchema } = await unlessAborted(find(connection, request), context.signal);
  await checkArguments(name, inputSchema as JsonObject, request.args);
  const result = await connection.call(name, request.args, context.signal);
  if (result.isError) throw failure(request, result, context);
  return mcpValue(result as McpResult);
}

/** Only OpenCode holds the tokens of a server's OAuth login. */
function callThroughOpenCode(
  { server, tool, args }: Request,
  timeoutMs: number,
  context: EffectContext,
): Promise<ToolValue> {
  const opened = (toolSession: string): void => context.note({ toolSession });
  const { host, signal } = context;
  const request = { directory: context.dir, tool: toolName(server, tool), args, timeoutMs, opened };
  const nobody = {
    permit: () => Promise.resolve({ allow: false, reason: 'A direct call cannot be confirmed.' }),
    answer: () => Promise.resolve([]),
  };
  return openCodeOf(host).using(async ({ tools }) => (await tools.run(request, nobody, signal)).value, signal);
}

/** A lone number that JavaScript would respell, such as a long id, stays text. */
function parsed(value: ToolValue): ToolValue {
  if (!('text' in value)) return value;
  const data = parseJson(value.text);
  return data === undefined || isExactNumber(data) ? value : { data };
}

async function valueOf(
  { server, tool, args: given = {}, timeoutMs }: Effect<'mcp'>,
  context: EffectContext,
): Promise<ToolValue> {
  const { host, signal } = context;
  const args = plainArguments(given);
  const setup = await unlessAborted(openCodeOf(host).mcpSetup(), signal);
  if (server === undefined) return { data: serverNames(setup) };
  const settings = requireServer(setup, server);
  for (const [name, value] of secretsOf(settings, host.env)) context.readEnv(name, value);
  const request = tool === undefined ? undefined : { setup, server, tool, args };
  if (request) requirePermission(setup, server, request.tool);
  try {
    return await connectionsOf(context).using(server, settings, (connection) =>
      request ? call(connection, request, context) : unlessAborted(list(connection, setup, server), signal),
    );
  } catch (error) {
    const mayLogIn = settings.type === 'remote' && settings.oauth !== false;
    if (!mayLogIn || !(error instanceof BatonError) || error.code !== 'mcp-login') throw error;
    const needs = `The MCP server "${server}" wants a login (HTTP 401).`;
    if (!request)
      throw new BatonError(error.code, `${needs} Only OpenCode holds that, so its tools can be called but not listed.`);
    return callThroughOpenCode(request, timeoutMs, context).catch((refusal: unknown) => {
      if (!(refusal instanceof BatonError) || refusal.code !== 'unknown-tool') throw refusal;
      const advice = `Run "opencode mcp auth ${server}", or check its "headers".`;
      throw new BatonError(error.code, `${needs} ${advice}\n${refusal.message}`);
    });
  }
}

export const mcp: EffectHandler<'mcp'> = {
  async run(effect, context) {
    const value = parsed(await valueOf(effect, context));
    return { result: await collectResult(value, context, () => undefined) };
  },
  recover: (_effect, handle, context) => discardSession(handle, context),
};
