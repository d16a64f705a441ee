import { z } from 'zod';

/** A `_meta` key. The server echoes it in an elicitation, so that the plugin knows which session to ask. */
export const CALL_ID = 'baton/call';

/** The `_meta` key under which OpenCode 2, and Baton's plugin for OpenCode 1, name the chat that a call comes from. */
export const SESSION_ID = 'ai.opencode/sessionID';

/** A slash command, which is a method of its own so that no client offers it to a model. */
export const CommandRequest = z.object({
  method: z.literal('baton/command'),
  params: z.object({ name: z.string(), line: z.string() }),
});
