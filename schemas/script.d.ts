// The globals of an agent script.
/* eslint-disable @typescript-eslint/no-explicit-any -- Plain JavaScript has no casts, so data must be usable as it comes. */

interface AgentOptions {
  /** What the call is named on the canvas. Left out, it is the first line of the prompt. */
  label?: string;
  /** The phase of this call, in place of the latest `phase()`. */
  phase?: string;
  /** A JSON Schema. The answer is checked against it, and given as data. */
  schema?: object;
  /** A model, as `provider/model` or by a short name. */
  model?: string;
  /** How hard the model thinks. A level that it lacks is ignored. */
  effort?: 'low' | 'medium' | 'high' | 'xhigh' | 'max';
  /** Lets the agent change files, in a worktree and on a branch of its own. Give the result to `merge()`. */
  write?: boolean;
  /** One of OpenCode's agents, one in `.claude/agents`, or `Explore`, `Plan` or `general-purpose`. */
  agent?: string;
  /** Another name for `agent`. */
  agentType?: string;
  /** Works in a worktree of its own, and still gives only the answer. */
  isolation?: 'worktree';
}

interface WriteResult {
  /** The agent's last answer. */
  text: string;
  /** The answer as data, where a `schema` was given. */
  structured: any;
  /** Counts the script's writing agents, from 1. */
  seq: number;
  branch: string | null;
  worktreeDir: string | null;
  /** Whether the branch holds anything to merge. */
  changed: boolean;
  files: any[];
  insertions: number;
  deletions: number;
}

interface MergeResult {
  merged: any[];
  conflicts: any[];
  skipped: any[];
  error: string | null;
}

interface SessionOptions extends Omit<AgentOptions, 'write'> {
  prompt: string;
  /** Works in a worktree and on a branch of its own. */
  worktree?: boolean;
}

interface Session {
  id: string;
  status: 'running' | 'completed' | 'failed' | 'cancelled';
  /** Its latest answer. */
  text: string | null;
  structured: any;
  /** Its id in OpenCode. */
  sessionId: string | null;
  branch: string | null;
  changed: boolean;
  error: string | null;
}

interface McpCalls {
  /** Calls a tool whose name is worked out. It rejects if the tool fails. */
  call(server: string, tool: string, args?: object): Promise<any>;
  /** The servers that the script may use. */
  servers(): Promise<any[]>;
  /** A server's tools. */
  tools(server: string): Promise<{ name: string; description?: string; inputSchema: object }[]>;
}

/** Asks an agent. With `write`, it changes files on a branch of its own. A failure gives null. */
declare function agent(prompt: string, options: AgentOptions & { write: true }): Promise<WriteResult | null>;
/** Asks an agent for data that fits `schema`. A failure gives null. */
declare function agent(prompt: string, options: AgentOptions & { schema: object }): Promise<any>;
/** Asks an agent, which knows only what the prompt tells it. A failure gives null. */
declare function agent(prompt: string, options?: AgentOptions): Promise<string | null>;

/** Calls all the functions at once, and gives their results in order. One that throws gives null. */
declare function parallel<Result>(tasks: readonly (() => Result)[]): Promise<(Awaited<Result> | null)[]>;

/** Takes each item through the stages without waiting for the others. An item whose stage throws gives null. */
declare function pipeline<Item>(
  items: readonly Item[],
  ...stages: ((previous: any, item: Item, index: number) => unknown)[]
): Promise<any[]>;

/** Lands the branches of writing agents one by one. A conflict is reported, and the rest go on. */
declare function merge(
  results: { branch: string | null; seq?: number } | null | readonly ({ branch: string | null; seq?: number } | null)[],
): Promise<MergeResult>;

/** The tools of OpenCode's MCP servers, with no model: `await mcp.server.tool({ … })`. A failure rejects. */
declare const mcp: McpCalls & Record<string, Record<string, (args?: object) => Promise<any>>>;

/** Puts the calls that follow in this phase. */
declare function phase(title: string): void;

/** Adds a line to the script's log. */
declare function log(...message: unknown[]): void;

/** Calls the function after `ms`. The timer outlasts a crash, and ends with the script. */
declare function setTimeout<Args extends unknown[]>(callback: (...args: Args) => unknown, ms?: number, ...args: Args): number;
/** Calls the function every `ms`, until the timer is cleared or the script ends. */
declare function setInterval<Args extends unknown[]>(callback: (...args: Args) => unknown, ms?: number, ...args: Args): number;
/** Stops a timer. */
declare function clearTimeout(timer: number | undefined): void;
/** Stops an interval. */
declare function clearInterval(timer: number | undefined): void;

/** What the run was given. Times and seeds come from here, since a script has no clock or chance. */
declare const args: any;

/** The run's bound on tokens. */
declare const budget: {
  /** The run's `maxTokens`, or null. */
  readonly total: number | null;
  /** The tokens that the script's agents have used. */
  spent(): number;
  remaining(): number;
};

/** Runs another workflow or script, and gives its result. A failure rejects. */
declare function workflow(nameOrPath: string | { scriptPath: string }, args?: unknown): Promise<any>;

/** Starts a session that works beside the script, and can be given further prompts. */
declare function spawnSession(options: SessionOptions | string): Promise<Session>;
/** How a session stands now. */
declare function sessionStatus(session: Session | string): Promise<Session>;
/** Waits until a session has answered all its prompts. */
declare function waitSession(session: Session | string): Promise<Session>;
/** Gives a session another prompt, which it takes up after those before it. */
declare function sendToSession(session: Session | string, prompt: string): Promise<Session>;
/** Stops a session. */
declare function cancelSession(session: Session | string): Promise<Session>;
