import type { Usage } from '../model/run/usage.ts';
import type { DefaultAgent, Equipment, Roster, SessionCommand } from '../model/steps/agent-catalog.ts';
import type { McpSetup } from './mcp-setup.ts';
import type { EchoModel } from './opencode/tools/echo-model.ts';
import type { Tools } from './tool-call.ts';

/** One major version of OpenCode. Each has an API of its own. */
export interface Driver {
  start(launch: Launch): Promise<Backend>;
  /** Shows a session in a terminal: through `server` while it is at work there, or else from what is stored. */
  chat(session: SessionPlace, server?: Address): Pick<SessionCommand, 'args' | 'env'>;
}

/** A running server. Its configuration never changes, so it may keep what it has read. */
export interface Backend {
  address: Address;
  /** Settles when the server can no longer be heard, for whatever reason. */
  ended: Promise<unknown>;
  roster(directory: string): Promise<Roster>;
  equipment(directory: string): Promise<Equipment>;
  mcpSetup(directory: string): Promise<McpSetup>;
  /** Makes a session, or takes up the one that the request `continues`. */
  openSession(request: SessionRequest): Promise<Session>;
  /** What a session of an earlier server said and spent from the time `since` on. It calls no model. */
  collect(session: SessionPlace, since: number): Promise<AgentReply>;
  tools: Tools;
  close(): Promise<void>;
}

export interface Address {
  url: string;
  password: string;
}

export interface Launch {
  program: string;
  env: NodeJS.ProcessEnv;
  /** A folder for files that the server must be given. */
  stateDir: string;
  echo: EchoModel;
  agents: Record<string, DefaultAgent>;
  /** Gives up a start that is under way. */
  signal: AbortSignal;
}

/** Its names have been checked against the roster. */
export interface SessionRequest {
  directory: string;
  title: string;
  /** A session's id. This request's options and permissions replace those that it had, and its directory stays. */
  continues?: string;
  agent: string;
  /** As `provider/model`. */
  model?: string;
  effort?: string;
  /** Is added to the agent's own prompt. */
  system?: string;
  /** The most that the model may write in one turn. */
  maxTokens?: number;
  readOnly: boolean;
}

export interface SessionPlace {
  id: string;
  directory: string;
}

export interface Session extends SessionPlace {
  /** One prompt at a time. On abort, it returns once the session has stopped working. */
  prompt(text: string, observer: Observer, signal: AbortSignal): Promise<AgentReply>;
}

/** Hears from a session, and from its subagents. `settled` aborts when a request is answered elsewhere, as in the chat. */
export interface Observer {
  progress(event: Progress): void;
  permit(request: PermissionRequest, settled?: AbortSignal): Promise<Verdict>;
  /** Gives one answer for each question. */
  answer(questions: Question[], settled?: AbortSignal): Promise<string[]>;
}

export type Verdict = { allow: true } | { allow: false; reason: string };

export type Progress =
  | { type: 'text'; text: string }
  | { type: 'tool'; tool: string; subject: string }
  | { type: 'tool-failed'; tool: string; message: string }
  | { type: 'retry'; attempt: number; message: string; at: number }
  /** All that this prompt has used so far. */
  | ({ type: 'usage' } & Usage);

export interface PermissionRequest {
  permission: string;
  patterns: string[];
}

export interface Question {
  text: string;
  options: string[];
}

/** What came of a prompt. Tokens and cost include those of subagents. */
export interface AgentReply extends Usage {
  text: string;
  /** Why `text` is no whole answer. */
  failure?: string;
}
