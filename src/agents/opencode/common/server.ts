import type { DefaultAgent, Equipment, SessionCommand } from '../../../model/steps/agent-catalog.ts';
import type { AgentServer, SessionPlace } from '../../backend.ts';
import type { EchoModel } from '../tools/echo-model.ts';
import type { Tools } from '../tools/tool-call.ts';
import type { McpSetup } from './mcp-setup.ts';

/** One major version of OpenCode. Each has an API of its own. */
export interface Driver {
  start(options: ServerOptions): Promise<OpenCodeServer>;
  /** Shows a session in a terminal: through `server` while it is running there, or else from what is stored. */
  chat(session: SessionPlace, server?: Address): Pick<SessionCommand, 'args' | 'env'>;
}

/** A running server, with all that only OpenCode has. Its configuration never changes, so it may cache what it reads. */
export interface OpenCodeServer extends AgentServer {
  address: Address;
  /** Settles when the server's event stream ends, for whatever reason. */
  ended: Promise<unknown>;
  equipment(directory: string): Promise<Equipment>;
  mcpSetup(directory: string): Promise<McpSetup>;
  tools: Tools;
  collect: NonNullable<AgentServer['collect']>;
  /** Ends its instance for a directory, with all that runs there, and forgets what it read there. */
  leave(directory: string, signal: AbortSignal): Promise<unknown>;
  close(): Promise<void>;
}

export interface Address {
  url: string;
  password: string;
}

export interface ServerOptions {
  program: string;
  env: NodeJS.ProcessEnv;
  /** A folder for files that the server must be given. */
  stateDir: string;
  echo: EchoModel;
  agents: Record<string, DefaultAgent>;
  /** Gives up a start that is under way. */
  signal: AbortSignal;
}
