/** What Baton needs of OpenCode. Each major version, having an API of its own, has a backend of its own. */
export interface Backend {
  /** Settles when the server can no longer be heard, for whatever reason. */
  ended: Promise<unknown>;
  /** Checks the request's names, and makes a session for it. */
  openSession(request: SessionRequest): Promise<Session>;
  close(): Promise<void>;
}

export interface Launch {
  program: string;
  env: NodeJS.ProcessEnv;
  /** A folder for files that the server must be given. */
  stateDir: string;
  /** Gives up a start that is under way. */
  signal: AbortSignal;
}

export interface SessionRequest {
  directory: string;
  title: string;
  /** The user's default agent, where none is named. */
  agent?: string;
  /** As `provider/model`. */
  model?: string;
  system?: string;
  readOnly: boolean;
}

export interface Session {
  id: string;
  /** One prompt at a time. On abort, it returns once the session has stopped working. */
  prompt(text: string, observer: Observer, signal: AbortSignal): Promise<Turn>;
}

/** Hears from a session, and from its subagents. */
export interface Observer {
  progress(event: Progress): void;
  permit(request: PermissionRequest): Promise<{ allow: true } | { allow: false; reason: string }>;
  /** Gives one answer for each question. */
  answer(questions: Question[]): Promise<string[]>;
}

export type Progress =
  | { type: 'text'; text: string }
  | { type: 'tool'; tool: string; subject: string }
  | { type: 'tool-failed'; tool: string; message: string }
  | { type: 'retry'; attempt: number; message: string; at: number };

export interface PermissionRequest {
  permission: string;
  patterns: string[];
}

export interface Question {
  text: string;
  options: string[];
}

/** What came of a prompt. Tokens and cost include those of subagents. */
export interface Turn {
  text: string;
  tokens: number;
  cost: number;
  /** Why `text` is no whole answer. */
  failure?: string;
}
