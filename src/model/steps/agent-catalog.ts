export interface OfferedAgent {
  name: string;
  description?: string;
  /** It can be named, but is left out of lists. */
  hidden: boolean;
  /** Its own model, if it has one. */
  model?: string;
}

export interface OfferedModel {
  /** As `provider/model`. */
  id: string;
  name: string;
  efforts: string[];
}

/** The names that an agent step may use. */
export interface Roster {
  agents: OfferedAgent[];
  models: OfferedModel[];
  defaultAgent: string;
  /** Undefined where the user's configuration leaves the choice to OpenCode. */
  defaultModel?: string;
}

export interface Equipment {
  skills: { name: string; description?: string }[];
  tools: string[];
}

/** What the user's OpenCode has. */
export type AgentOffer = Roster & Equipment & { version: string };

/** A program to run in a terminal. `env` is added to the terminal's own, and may hold a password. */
export interface SessionCommand {
  program: string;
  args: string[];
  env: Record<string, string>;
  cwd: string;
}

/** An agent that Baton brings. Each field gives way to the user's own for an agent of that name. */
export interface DefaultAgent {
  description: string;
  mode: 'primary' | 'subagent' | 'all';
  /** OpenCode never takes a hidden agent for its default. */
  hidden?: boolean;
  prompt: string;
}
