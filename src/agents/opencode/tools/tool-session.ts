import { setTimeout } from 'node:timers/promises';
import { BatonError } from '../../../model/errors.ts';
import type { Observer } from '../../backend.ts';
import type { EchoModel, Ticket } from './echo-model.ts';
import { findTool, mcpName, planCall, type ToolCall, type ToolResult, type Tools } from './tool-call.ts';

/** What differs between the versions of OpenCode in calling a tool. */
export interface ToolDriver {
  open(directory: string, tool: string): Promise<string>;
  /** Gives why the prompt failed, if it did. The observer is told of the tool's own failure. */
  prompt(session: ToolSession, text: string, observer: Observer, signal: AbortSignal): Promise<string | undefined>;
  result(call: ToolCall, returned: unknown, directory: string): ToolResult;
  remove(directory: string, sessionId: string): Promise<unknown>;
  /** The state of each MCP server. */
  servers(directory: string): Promise<Record<string, { status: string; error?: string }>>;
}

interface ToolSession {
  id: string;
  directory: string;
  tool: string;
}

const CHECK_TIMEOUT_MS = 120_000;
const MCP_PAUSE_MS = 300;
const TRIES_ONCE_CONNECTED = 3;

const silentObserver: Observer = {
  progress: () => undefined,
  permit: () => Promise.resolve({ allow: false, reason: 'No tool is called.' }),
  answer: () => Promise.resolve([]),
};

/** OpenCode words its refusals for a model. */
function explain(message: string): string {
  return /specified a rule which prevents|^permission denied: /i.test(message)
    ? 'a "deny" rule in the permissions of OpenCode forbids this call.'
    : message;
}

export function echoTools(echo: EchoModel, driver: ToolDriver): Tools {
  const checked = new Set<string>();

  /**
   * Runs `work` in a session of its own, and again while the tool's MCP server is connecting: OpenCode 2 does not wait for
   * those, and lists a server's tools a moment after it has connected.
   */
  async function inToolSession<Value>(
    { directory, tool }: Omit<ToolSession, 'id'>,
    plan: Parameters<EchoModel['expect']>[0],
    work: (session: ToolSession, ticket: Ticket) => Promise<Value>,
  ): Promise<Value> {
    const deadline = Date.now() + CHECK_TIMEOUT_MS;
    for (let triesLeft = TRIES_ONCE_CONNECTED; ; await setTimeout(MCP_PAUSE_MS)) {
      const id = await driver.open(directory, tool);
      const ticket = echo.expect(plan);
      try {
        return await work({ id, directory, tool }, ticket);
      } catch (error) {
        if (!(error instanceof BatonError) || error.code !== 'unknown-tool') throw error;
        const servers = Object.entries(await driver.servers(directory));
        const own = servers.filter(([name]) => mcpName(tool).startsWith(`${mcpName(name)}_`));
        const is = (wanted: string): boolean => own.some(([, { status }]) => status === wanted);
        if (is('pending') ? Date.now() < deadline : is('connected') && triesLeft-- > 0) continue;
        const absent = servers
          .filter(([, { status }]) => status !== 'connected')
          .map(([name, state]) => `The MCP server "${name}" gives no tools: ${state.error ?? state.status}`);
        throw new BatonError(error.code, [error.message, ...absent].join('\n'));
      } finally {
        ticket.close();
        await driver.remove(directory, id);
      }
    }
  }

  return {
    async check(directory, tool) {
      const key = JSON.stringify([directory, tool]);
      if (checked.has(key)) return;
      await inToolSession(
        { directory, tool },
        (offered) => Promise.resolve().then(() => void findTool(tool, offered)),
        async (session, ticket) => {
          const failure = await driver.prompt(
            session,
            ticket.id,
            silentObserver,
            AbortSignal.timeout(CHECK_TIMEOUT_MS),
          );
          if (ticket.refusal) throw ticket.refusal;
          if (!ticket.asked) throw new BatonError('opencode-request', `OpenCode did not list its tools. ${failure}`);
        },
      );
      checked.add(key);
    },

    run(request, person, signal) {
      let call: ToolCall | undefined;
      let failed: string | undefined;
      let refused: string | undefined;
      const listener: Observer = {
        answer: (questions, settled) => person.answer(questions, settled),
        progress(event) {
          if (event.type === 'tool-failed') failed = explain(event.message);
        },
        async permit(asked, settled) {
          const verdict = await person.permit(asked, settled);
          if (!verdict.allow)
            refused = `it needs the permission "${asked.permission}" (${asked.patterns.join(', ')}), which was not given.`;
          return verdict;
        },
      };
      return inToolSession(
        request,
        async (offered) => (call = await planCall(request, offered)),
        async (session, ticket) => {
          request.opened(session.id);
          const failure = await driver.prompt(session, ticket.id, listener, signal);
          signal.throwIfAborted();
          if (ticket.refusal) throw ticket.refusal;
          const reason = failed === undefined ? failure : (refused ?? failed);
          if (reason === undefined && call && ticket.returned)
            return driver.result(call, ticket.returned, session.directory);
          throw new BatonError(
            'tool-failed',
            `The tool "${request.tool}" failed: ${reason ?? 'OpenCode gave no result.'}`,
          );
        },
      );
    },

    discard: async (directory, sessionId) => void (await driver.remove(directory, sessionId)),
  };
}
