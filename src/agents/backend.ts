import type { JsonObject } from '../model/json.ts';
import type { QuestionPart } from '../model/run/events.ts';
import type { Spending } from '../model/run/usage.ts';
import type { Roster } from '../model/steps/agent-catalog.ts';

/** How messages speak of a back end. */
export interface BackendWording {
  /** Such as "OpenCode". */
  name: string;
  /** A sentence for the user who has no models yet. */
  howToAddModels: string;
}

/**
 * A coding agent that the user has installed, as agent steps see it. Schemas, findings, worktrees, questions, logs and
 * bounds are built on this in `effects/agent`, once for every back end.
 */
export interface AgentBackend extends BackendWording {
  /** The names of the agents that come with it. */
  stockAgents: readonly string[];
  /** Throws, and says what to do, where the program is missing or cannot be driven. It starts no server. */
  checkInstalled(): Promise<void>;
  /** The workspace's roster. It may be a cached one, unless it is asked for `fresh`. */
  roster(options?: { fresh: boolean }): Promise<Roster>;
  /** Keeps the agent's process running while `work` lasts. `signal` ends the wait for it to start, and not the start. */
  using<Value>(work: (server: AgentServer) => Promise<Value>, signal?: AbortSignal): Promise<Value>;
  /** Ends every process that it started. */
  close(): Promise<void>;
}

/** A running process of a back end, which steps share. */
export interface AgentServer {
  roster(directory: string): Promise<Roster>;
  /** Makes a session, or resumes the one that the request `continues`. */
  openSession(request: SessionRequest): Promise<Session>;
  /**
   * What a session of an earlier process said and spent from the time `since` on. It calls no model.
   * Without it, a try that was lost in a crash always counts as interrupted.
   */
  collect?(session: SessionPlace, since: number): Promise<AgentReply>;
}

/** Its names have been checked against the roster. */
export interface SessionRequest {
  directory: string;
  title: string;
  /** A session's id. This request's options and permissions replace those that it had, and its directory stays. */
  continues?: string;
  agent: string;
  /** An id from the roster. */
  model?: string;
  effort?: string;
  /** Is added to the agent's own prompt. */
  system?: string;
  /** The most that the model may write in one response. */
  maxTokens?: number;
  /** The agent may only read, whatever the user's own settings allow it. */
  readOnly: boolean;
  tools?: ToolLimits;
  /** The skills that it may load though it only reads. */
  skills?: string[];
  fence?: Fence;
}

/** Neither the agent nor its subagents write in the `closed` folders or name them in a command, whatever they are allowed. */
export type Fence = {
  closed: string[];
  /** The exceptions within those. */
  open: string[];
  /** What the agent is told. */
  refusal: string;
};

/** A kind of tool, such as `read`, `edit`, `shell` or `server_tool`, and what it is used on. Both may have wildcards. */
export interface ToolUse {
  tool: string;
  pattern: string;
}

/** These only take from what an agent may do. An agent that has any starts no subagents. */
export interface ToolLimits {
  /** Left out, it is every tool. */
  allowed?: ToolUse[];
  denied: ToolUse[];
}

export interface SessionPlace {
  id: string;
  directory: string;
}

export interface Session extends SessionPlace {
  /** The back end's own fields for the try's handle, which is stored. */
  handle?: JsonObject;
  /** One prompt at a time. On abort, it returns once the session has stopped working. */
  prompt(text: string, observer: Observer, signal: AbortSignal): Promise<AgentReply>;
  /**
   * Adds a message to the prompt under way, and calls `added` once the session has it. It settles when that prompt has ended,
   * and gives false where the model never read it. Such a message, and any of a back end without this, is the next prompt.
   */
  steer?(text: string, added: () => void): Promise<boolean>;
}

/** Gets the events of a session and its subagents. `settled` aborts when a request is answered elsewhere, as in the chat. */
export interface Observer {
  progress(event: Progress): void;
  permit(request: PermissionRequest, settled?: AbortSignal): Promise<Verdict>;
  /** Gives what was chosen for each question: one text, unless it is `multiple`. */
  answer(questions: QuestionPart[], settled?: AbortSignal): Promise<string[][]>;
}

export type Verdict = { allow: true } | { allow: false; reason: string };

export type Progress =
  /** The session is at work on the prompt. A back end need say so only if its first `turn` may come much later. */
  | { type: 'started' }
  /** The model begins a response, in the session itself. */
  | { type: 'turn' }
  | { type: 'text'; text: string }
  | { type: 'tool'; tool: string; subject: string }
  | { type: 'tool-failed'; tool: string; message: string }
  /** The provider has failed, and is asked again `at` that time. */
  | { type: 'retry'; attempt: number; message: string; at: number; rateLimited: boolean }
  /** All that this prompt has used so far, and the model that used the latest of it. */
  | ({ type: 'usage' } & Spending);

/** All that is known of what an agent wants to do. A person is shown it, and a grant is made from it. */
export interface PermissionRequest {
  permission: string;
  /** What the back end's rules matched. Of a command these are only pieces. */
  patterns: string[];
  /** The whole command. Its `folder` counts from the session's directory. */
  command?: { text: string; folder: string };
  /** The `files` count from the session's directory. In the unified `diff`, an `Index:` line starts each. */
  edit?: { files: string[]; diff: string };
  call?: ToolCall;
}

export interface ToolCall {
  tool: string;
  args: Record<string, unknown>;
}

/** What came of a prompt. Tokens and cost include those of subagents. */
export interface AgentReply extends Spending {
  text: string;
  /** Only from `collect`: estimates for the turns that were cut off before their usage was known. */
  cutOff?: Spending[];
  /** Why `text` is no whole answer. */
  failure?: string;
  /** The failure is one of login, credit or model, which any other prompt would meet too. */
  setup?: boolean;
}
