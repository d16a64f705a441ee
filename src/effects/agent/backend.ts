import path from 'node:path';
import type { AgentBackend } from '../../agents/backend.ts';
import { OpenCodeService } from '../../agents/opencode/service.ts';
import type { EffectHost } from '../context.ts';

function createOpenCode({ programs, root, env, home, agents }: EffectHost): OpenCodeService {
  const stateDir = path.join(home, 'opencode');
  return new OpenCodeService({ program: programs.opencode, root, env, stateDir, agents: agents() });
}

/** For what only OpenCode has: tool steps, MCP set-up, skills and chats. Agent steps never ask for it. */
export const openCodeOf = (host: EffectHost): OpenCodeService => host.shared(createOpenCode);

/** The back end that runs agent steps. This is the one place that chooses it. */
export const agentBackendOf = (host: EffectHost): AgentBackend => openCodeOf(host);
