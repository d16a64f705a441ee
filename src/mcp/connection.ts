import type { Readable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport, SseError } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport, StreamableHTTPError } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { FetchLike, Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  CallToolResultSchema,
  ListToolsResultSchema,
  ToolListChangedNotificationSchema,
  type CallToolResult,
  type Tool,
} from '@modelcontextprotocol/sdk/types.js';
import type { McpServer, RemoteServer } from '../agents/opencode/common/mcp-setup.ts';
import { BatonError, messageOf } from '../model/errors.ts';
import { LONGEST_TIMER_MS } from '../model/format.ts';
import type { JsonObject } from '../model/json.ts';
import { Memo } from '../system/memo.ts';
import { localTransport } from './local.ts';

const STARTUP_MS = 60_000;
const TERMINATE_SESSION_MS = 1000;
const KEPT_STDERR = 4000;

export interface ConnectionOptions {
  root: string;
  env: NodeJS.ProcessEnv;
  fetch: FetchLike;
}

const statusOf = (error: unknown): number | undefined =>
  error instanceof StreamableHTTPError || error instanceof SseError ? error.code : undefined;

function reasonOf(error: unknown): string {
  const status = statusOf(error) ?? 0;
  const cause = error instanceof Error && error.cause ? `: ${messageOf(error.cause)}` : '';
  return `${status >= 400 ? `HTTP ${status}. ` : ''}${messageOf(error)}${cause}`;
}

/** One connection to an MCP server. It never reconnects: once it is `lost`, `Connections` makes another. */
export class Connection {
  lost = false;
  readonly #name: string;
  readonly #server: McpServer;
  readonly #ready: Promise<void>;
  readonly #tools = new Memo<Tool[]>();
  #client!: Client;
  #stderr = '';
  #closed: Promise<void> | undefined;

  constructor(name: string, server: McpServer, options: ConnectionOptions) {
    this.#name = name;
    this.#server = server;
    this.#ready = this.#open(options).catch(async (error: unknown) => {
      await this.close();
      throw this.#failure(server.type === 'local' ? 'did not start' : 'could not be reached', error);
    });
    this.#ready.catch(() => undefined);
  }

  /** With `fresh`, the server is asked again. */
  tools(fresh = false): Promise<Tool[]> {
    if (fresh) this.#tools.clear();
    return this.#tools.get('', async () => {
      await this.#ready;
      const tools: Tool[] = [];
      if (!this.#client.getServerCapabilities()?.tools) return tools;
      const seen = new Set<string | undefined>();
      for (let cursor: string | undefined; !seen.has(cursor);) {
        seen.add(cursor);
        const page = await this.#client
          .request({ method: 'tools/list', params: { cursor } }, ListToolsResultSchema, { timeout: this.#timeoutMs })
          .catch((error: unknown) => this.#fail('did not list its tools', error));
        tools.push(...page.tools);
        cursor = page.nextCursor || undefined;
      }
      return tools;
    });
  }

  /** Only its step's timeout bounds a call. On abort, the server is told to cancel. */
  async call(name: string, args: JsonObject, signal: AbortSignal): Promise<CallToolResult> {
    await this.#ready;
    const request = { method: 'tools/call' as const, params: { name, arguments: args } };
    return this.#client
      .request(request, CallToolResultSchema, { signal, timeout: LONGEST_TIMER_MS })
      .catch((error: unknown) => this.#fail(`failed in a call of "${name}"`, error));
  }

  close(): Promise<void> {
    this.lost = true;
    return (this.#closed ??= this.#end());
  }

  get #timeoutMs(): number {
    return Math.max(this.#server.startupMs ?? 0, STARTUP_MS);
  }

  async #end(): Promise<void> {
    const transport = this.#client?.transport;
    if (transport instanceof StreamableHTTPClientTransport) {
      const giveUp = setTimeout(() => void transport.close(), TERMINATE_SESSION_MS);
      await transport.terminateSession().catch(() => undefined);
      clearTimeout(giveUp);
    }
    await transport?.close();
  }

  async #open({ root, env, fetch }: ConnectionOptions): Promise<void> {
    const server = this.#server;
    if (server.type === 'remote') await this.#openRemote(server, fetch);
    else {
      const transport = localTransport(server, root, env);
      (transport.stderr as Readable).setEncoding('utf8').on('data', (text: string) => {
        const all = this.#stderr + text;
        // Whole lines only: half a secret would not be masked.
        this.#stderr = all.length > KEPT_STDERR ? all.slice(-KEPT_STDERR).replace(/^.*\n?/, '') : all;
      });
      await this.#connect(transport);
    }
    this.#client.onclose = () => void (this.lost = true);
  }

  async #openRemote({ url, headers }: RemoteServer, fetch: FetchLike): Promise<void> {
    if (!/^https?:/i.test(url) || !URL.canParse(url)) throw new Error('Its "url" is no HTTP address.');
    const options = { requestInit: { headers }, fetch };
    await this.#connect(new StreamableHTTPClientTransport(new URL(url), options)).catch(async (error: unknown) => {
      // A server of the older protocol refuses the POST.
      if (this.lost || ![400, 404, 405].includes(statusOf(error) ?? 0)) throw error;
      await this.#connect(new SSEClientTransport(new URL(url), options));
    });
    // The SDK leaves a call waiting when its stream breaks, so a ping detects a server that has gone.
    let probing = false;
    this.#client.onerror = (error) => {
      if (error instanceof SseError) return void this.close();
      if (probing || this.lost) return;
      probing = true;
      this.#client.ping().then(
        () => (probing = false),
        () => this.close(),
      );
    };
  }

  async #connect(transport: Transport): Promise<void> {
    this.#client = new Client({ name: 'baton', version: '1' });
    this.#client.setNotificationHandler(ToolListChangedNotificationSchema, () => this.#tools.clear());
    // The SDK's own limit leaves out the wait for a stream's first event.
    const signal = AbortSignal.timeout(this.#timeoutMs);
    await new Promise<void>((resolve, reject) => {
      signal.onabort = () => reject(new Error(`It gave no answer in ${this.#timeoutMs / 1000} seconds.`));
      this.#client.connect(transport, { timeout: LONGEST_TIMER_MS }).then(resolve, reject);
    });
  }

  #fail(what: string, error: unknown): never {
    if (statusOf(error) !== 404) throw this.#failure(what, error);
    this.lost = true;
    throw new BatonError('mcp-session', `The MCP server "${this.#name}" no longer knows this session.`);
  }

  #failure(what: string, error: unknown): BatonError {
    const finalOutput = this.lost
      ? stripVTControlCharacters(this.#stderr).trim().split('\n').slice(-20).join('\n')
      : '';
    return new BatonError(
      statusOf(error) === 401 ? 'mcp-login' : 'mcp-server',
      `The MCP server "${this.#name}" ${what}: ${reasonOf(error)}\n${finalOutput}`.trim(),
    );
  }
}
