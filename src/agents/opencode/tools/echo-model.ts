import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { Json, JsonObject } from '../../../model/json.ts';
import type { Roster } from '../../../model/steps/agent-catalog.ts';
import type { Offered, ToolCall } from './tool-call.ts';

/** The provider, and the hidden agent, of tool steps. */
export const ECHO = 'baton-tools';

/** OpenCode offers `apply_patch` only to a model with "gpt-" in its name, and `edit` and `write` only to others. */
export const ECHO_MODELS = { usual: 'echo', patching: 'gpt-echo' };

export const echoModelFor = (tool: string): string =>
  /^(apply_)?patch$/.test(tool) ? ECHO_MODELS.patching : ECHO_MODELS.usual;

const TICKET = /baton_[0-9a-f]{32}/;
const NO_MODEL = 'OpenCode has no model to use. Add a provider with "opencode auth login".';

/** One tool call that the echo model is to make. */
export interface Ticket {
  /** Both the text of the prompt that triggers the call, and the call's id. */
  id: string;
  /** What kept the call from being made. */
  refusal?: Error;
  /** Whether OpenCode has sent the model that prompt. */
  asked: boolean;
  /** What Baton's plugin saw the tool return. */
  returned?: Json;
  close(): void;
}

type Plan = (offered: Offered) => Promise<ToolCall | undefined>;

export interface EchoModel {
  url: string;
  secret: string;
  expect(plan: Plan): Ticket;
  close(): void;
}

interface Completion {
  messages: { role: string; content: unknown }[];
  tools?: { function: { name: string; parameters: JsonObject } }[];
}

function reply(response: ServerResponse, id: string, call: ToolCall | undefined): void {
  const called = call && { name: call.tool, arguments: JSON.stringify(call.args) };
  const delta = called ? { tool_calls: [{ index: 0, id, type: 'function', function: called }] } : { content: 'Done.' };
  const chunks = [
    { choices: [{ index: 0, delta: { role: 'assistant', ...delta }, finish_reason: null }] },
    {
      choices: [{ index: 0, delta: {}, finish_reason: call ? 'tool_calls' : 'stop' }],
      usage: { prompt_tokens: 0, completion_tokens: 0, total_tokens: 0 },
    },
  ];
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.end(`${chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join('')}data: [DONE]\n\n`);
}

function refuse(response: ServerResponse, status: number, message: string): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify({ error: { message } }));
}

/**
 * OpenCode runs a tool only when a model calls it. This is such a model, on loopback: prompted with a ticket, it makes
 * that ticket's call once, and then stops.
 */
export async function startEchoModel(): Promise<EchoModel> {
  const secret = randomBytes(24).toString('hex');
  const expected = Buffer.from(`Bearer ${secret}`);
  const open = new Map<string, { ticket: Ticket; plan: Plan }>();

  async function complete({ messages, tools = [] }: Completion, response: ServerResponse): Promise<void> {
    const id = TICKET.exec(JSON.stringify(messages.filter(({ role }) => role === 'user')))?.[0];
    const entry = open.get(id ?? '');
    if (!entry) return refuse(response, 400, NO_MODEL);
    const { ticket, plan } = entry;
    if (ticket.asked) return reply(response, ticket.id, undefined);
    ticket.asked = true;
    const offered: Offered = new Map(tools.map(({ function: { name, parameters } }) => [name, parameters]));
    reply(response, ticket.id, await plan(offered).catch((error: unknown) => void (ticket.refusal = error as Error)));
  }

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const given = Buffer.from(request.headers.authorization ?? '');
    if (given.length !== expected.length || !timingSafeEqual(given, expected))
      return refuse(response, 401, 'This model serves only the OpenCode that Baton started.');
    const body = await json(request);
    if (request.url !== '/returned') return complete(body as Completion, response);
    const { id, returned } = body as { id: string; returned: Json };
    const entry = open.get(id);
    if (entry) entry.ticket.returned = returned;
    response.end();
  }

  const server = createServer((request, response) => void answer(request, response).catch(() => response.destroy()));
  // Otherwise a connection could be closed just as OpenCode uses it again.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    secret,
    expect(plan) {
      const id = `baton_${randomBytes(16).toString('hex')}`;
      const ticket: Ticket = { id, asked: false, close: () => void open.delete(id) };
      open.set(id, { ticket, plan });
      return ticket;
    },
    close: () => server.close().closeAllConnections(),
  };
}

/** Tells OpenCode where the model is, and keeps the arguments and results of tools from going through a proxy. */
export function echoEnv({ url, secret }: EchoModel, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const proxied = Object.entries(env).some(([name, value]) => value && /^(http|all)_proxy$/i.test(name));
  const direct = [env.no_proxy || env.NO_PROXY, '127.0.0.1'].filter(Boolean).join(',');
  return {
    ...env,
    ...(proxied && direct !== '*,127.0.0.1' && { no_proxy: direct, NO_PROXY: direct }),
    BATON_ECHO_URL: url,
    BATON_ECHO_SECRET: secret,
  };
}

/** The echo model and its agent are for tool steps alone. */
export function withoutEcho(roster: Roster): Roster {
  return {
    ...roster,
    agents: roster.agents.filter(({ name }) => name !== ECHO),
    models: roster.models.filter(({ id }) => !id.startsWith(`${ECHO}/`)),
  };
}
