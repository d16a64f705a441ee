import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import type { AgentHandle } from '../../effects/agent/agent.ts';
import { openCodeOf } from '../../effects/agent/backend.ts';
import type { EffectHost } from '../../effects/context.ts';
import { BatonError } from '../../model/errors.ts';
import type { StepView } from '../../model/run/fold-run.ts';
import type { SessionCommand } from '../../model/steps/agent-catalog.ts';

/** OpenCode's sessions add `serverId`, and a Temporal worker adds `machine`. */
type ChatHandle = AgentHandle & { serverId: string; machine?: string };

/** The command that opens the chat of the try whose key is `name`, or else of the step's last try. */
export function sessionCommand(host: EffectHost, step: StepView | undefined, name: string): Promise<SessionCommand> {
  if (!step) throw new BatonError('unknown-step', `This run has not started a step "${name}".`);
  const tries = step.tries.filter(({ handle }) => handle?.sessionId !== undefined);
  const chosen = tries.find(({ key }) => key === name && key !== step.key) ?? tries.at(-1);
  if (!chosen)
    throw new BatonError('no-session', `"${name}" has no OpenCode session. Only an agent step that has begun has one.`);
  const { sessionId, directory, serverId, machine = hostname() } = chosen.handle as ChatHandle;
  if (machine !== hostname())
    throw new BatonError('no-session', `This session is on ${machine}. Open it there: opencode --session ${sessionId}`);
  // A worktree is removed once it is merged, and its chat can still be read.
  const place = { id: sessionId, directory: existsSync(directory) ? directory : host.root };
  return openCodeOf(host).chat(place, chosen.outcome ? undefined : serverId);
}
