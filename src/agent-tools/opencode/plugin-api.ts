/** The part of OpenCode 1's plugin API that Baton uses. Its own package of types is 64 MB. */

type Session = { path: { id: string } };

export interface PluginInput {
  directory: string;
  client: {
    session: {
      get(request: Session): Promise<{ data?: { title: string } }>;
      update(request: Session & { body: { title: string } }): Promise<unknown>;
      status(): Promise<{ data?: Record<string, { type: string }> }>;
      abort(request: Session): Promise<unknown>;
    };
  };
}

export interface ToolCall {
  sessionID: string;
  abort: AbortSignal;
  /** Rejects where the person or a rule says no. */
  ask(request: { permission: string; patterns: string[]; always: string[]; metadata: object }): Promise<void>;
}

export interface HasRules {
  permission?: string | Record<string, unknown>;
}

export interface Config extends HasRules {
  agent?: Record<string, HasRules | undefined>;
  command?: Record<string, { description?: string; template: string }>;
}

export interface Part {
  type: string;
  text?: string;
  metadata?: Record<string, unknown>;
}

export interface BusEvent {
  type: string;
  properties?: { metadata?: Record<string, unknown> };
}
