import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { builtInAgents, DESIGNER } from '../../builtin/agents/agents.ts';
import { openCodeOf } from '../../effects/agent/backend.ts';
import { BatonError } from '../../model/errors.ts';
import type { SessionCommand } from '../../model/steps/agent-catalog.ts';
import { settingsAsEnv } from '../settings.ts';
import { setupChatOf, type PlaybookParts } from './state.ts';

const TOOLS = ['workflow_reference', 'preview_workflow', 'create_workflow'];

export function designerCommand(
  { host, settings }: PlaybookParts,
  about: string | undefined,
  sessionId?: string,
): Promise<SessionCommand> {
  const agent = builtInAgents()[DESIGNER]!;
  const subject =
    about === undefined ? '' : `\n\nThis chat is about the workflow ${JSON.stringify(about)}. Read it first.`;
  return openCodeOf(host).guidedChat({
    name: DESIGNER,
    agent: { ...agent, prompt: agent.prompt + subject },
    tools: TOOLS,
    sessionId,
    baton: {
      node: process.execPath,
      dist: dirname(createRequire(import.meta.url).resolve('#module-process')),
      // Agents' shells could read the key from here, and designing needs none.
      env: { ...settingsAsEnv({ ...settings, encryptionKey: undefined }), ELECTRON_RUN_AS_NODE: '1' },
    },
  });
}

export function setupChatCommand(parts: PlaybookParts, workflowId: string): Promise<SessionCommand> {
  const id = parts.store.get<string>(setupChatOf(workflowId));
  // The id becomes a command's argument, and a database that came with a clone could hold anything.
  if (id && /^\w+$/.test(id)) return designerCommand(parts, workflowId, id);
  throw new BatonError('no-session', `"${workflowId}" was not saved from a chat in OpenCode, so it has no setup chat.`);
}
