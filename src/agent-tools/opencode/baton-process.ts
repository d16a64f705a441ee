import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { CallToolResultSchema, ElicitRequestSchema, type CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { version } from '../../../package.json';
import { CALL_ID, SESSION_ID } from '../protocol.ts';
import type { ToolContext } from '../tool.ts';

const STDERR_TAIL_LENGTH = 2000;
/** Asking for progress makes the server send its heartbeat, so a call that waits for a person never times out. */
const KEEP_ALIVE = { onprogress: (): void => undefined, resetTimeoutOnProgress: true, timeout: 120_000 };

export interface Launch {
  node: string;
  cli: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
}

type Caller = Pick<ToolContext, 'confirm' | 'signal' | 'sessionId'>;

function textOf({ content, isError }: CallToolResult): string {
  const text = content.map((part) => (part.type === 'text' ? part.text : '')).join('');
  if (isError) throw new Error(text);
  return text;
}

/** A `baton mcp` child process under Node, started on first need and again if it exits. */
export class BatonProcess {
  readonly #launch: Launch;
  readonly #callers = new Map<unknown, Caller>();
  #client: Promise<Client> | undefined;
  #leave: (() => void) | undefined;

  constructor(launch: Launch) {
    this.#launch = launch;
  }

  async call(name: string, given: Record<string, unknown>, caller: Caller): Promise<string> {
    const client = await (this.#client ??= this.#start());
    const id = randomUUID();
    this.#callers.set(id, caller);
    const request = {
      method: 'tools/call',
      params: { name, arguments: given, _meta: { [CALL_ID]: id, [SESSION_ID]: caller.sessionId } },
    };
    return client
      .request(request, CallToolResultSchema, { ...KEEP_ALIVE, signal: caller.signal })
      .then(textOf)
      .finally(() => this.#callers.delete(id));
  }

  async command(name: string, line: string): Promise<string> {
    const client = await (this.#client ??= this.#start());
    const request = { method: 'baton/command', params: { name, line } };
    return textOf(await client.request(request, CallToolResultSchema, KEEP_ALIVE));
  }

  /** The process ends by itself once its runs are settled. */
  close(): void {
    this.#leave?.();
  }

  async #start(): Promise<Client> {
    const { node, cli, cwd, env } = this.#launch;
    // Detached, so that closing OpenCode or its terminal does not cut a step short.
    const child = spawn(node, [cli, 'mcp'], { cwd, env, detached: true, windowsHide: true });
    const client = new Client({ name: 'baton-plugin', version }, { capabilities: { elicitation: { form: {} } } });
    let stderrTail = '';
    const append = (text: string): void => void (stderrTail = (stderrTail + text).slice(-STDERR_TAIL_LENGTH));
    const lost = (): void => {
      this.#client = undefined;
      void client.close();
    };
    child.stderr.setEncoding('utf8').on('data', append);
    child.stdin.on('error', () => undefined);
    child.on('error', ({ message }) => append(message)).once('close', lost);
    this.#leave = () => child.stdin.end();

    client.setRequestHandler(ElicitRequestSchema, async ({ params }) => {
      const answer = await this.#callers.get(params._meta?.[CALL_ID])?.confirm(params.message);
      if (answer === 'yes') return { action: 'accept', content: { confirm: true } };
      return { action: answer === 'no' ? 'decline' : 'cancel' };
    });
    // The server transport is only two streams. `StdioClientTransport` would kill the process as it closes.
    await client.connect(new StdioServerTransport(child.stdout, child.stdin)).catch(() => {
      throw new Error(`Baton did not start under ${node}. ${stderrTail.trim()}\nTry "baton connect" again.`);
    });
    return client;
  }
}
