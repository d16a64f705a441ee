import type { Static, TObject } from '@sinclair/typebox';
import type { App } from '../app/api.ts';

/** `nobody` means that no person could be asked. */
export type Confirmation = 'yes' | 'no' | 'nobody';

export interface CallContext {
  app: App;
  /** Aborts when the caller stops listening. Runs go on. */
  signal: AbortSignal;
}

export interface ToolContext extends CallContext {
  /** The OpenCode session that calls. Other clients have none. */
  sessionId?: string;
  /** Asks the person directly, bypassing the model. Rejects if the caller disconnects meanwhile. */
  confirm(message: string): Promise<Confirmation>;
}

/** A tool that a model may call, in OpenCode and in any MCP client. */
export interface AgentTool<Schema extends TObject = TObject> {
  name: string;
  description: string;
  schema: Schema;
  /** The arguments are already validated. The result is truncated and sent as JSON, and a `BatonError` as its message. */
  run(given: Static<Schema>, context: ToolContext): Promise<object>;
}

/** A slash command that a person may type in OpenCode. No model can call it. */
export interface SlashCommand {
  name: string;
  description: string;
  run(line: string, context: CallContext): Promise<string>;
}
