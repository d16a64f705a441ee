import { agentFiles } from '../../agents/claude/agent-files.ts';
import { findAgentFile, profileOf, STOCK_PROFILES, type Profile } from '../../agents/claude/profiles.ts';
import { BatonError, offer } from '../../model/errors.ts';
import { isReadOnly } from '../../model/steps/agent.ts';
import type { Effect } from '../../model/steps/effect.ts';
import { unlessAborted } from '../../system/unless-aborted.ts';
import type { EffectContext } from '../context.ts';
import { agentBackendOf } from './backend.ts';

export type AgentTask = Effect<'agent'> & Pick<Profile, 'tools' | 'maxTurns' | 'notes'>;

const ONLY_READS = 'This agent can only read and search files. It runs no commands.';

/** The call's own model and effort come first. Of two limits, the stricter holds. */
function withProfile(effect: Effect<'agent'>, { model, effort, worktree, ...profile }: Profile): AgentTask {
  const readOnly = isReadOnly(effect) || profile.readOnly === true;
  // In Claude Code an agent that only reads can still run commands such as `git diff`, so a prompt may count on that.
  const notes = [...(profile.notes ?? []), ...(readOnly ? [ONLY_READS] : [])];
  return {
    ...effect,
    ...profile,
    agent: undefined,
    model: effect.model ?? model,
    effort: effect.effort ?? effort,
    readOnly,
    notes,
    worktree: effect.worktree || (worktree && !readOnly),
  };
}

/**
 * Finds the agent that a script names: among the user's own for the back end, then in `.claude/agents`, and last among
 * those that come with either program.
 */
export async function withNamedAgent(effect: Effect<'agent'>, { host, signal }: EffectContext): Promise<AgentTask> {
  const { agent: name, lenient } = effect;
  if (name === undefined || !lenient) return effect;
  const backend = agentBackendOf(host);
  const { agents } = await unlessAborted(backend.roster(), signal);
  const isOffered = agents.some((agent) => agent.name === name);
  if (isOffered && !backend.stockAgents.includes(name)) return effect;
  const files = agentFiles(host.root, host.env);
  const file = findAgentFile(files, name);
  const profile = file ? profileOf(file, isReadOnly(effect)) : STOCK_PROFILES.get(name);
  if (profile) return withProfile(effect, profile);
  if (isOffered) return effect;
  const known = [...agents.filter(({ hidden }) => !hidden), ...files].map((agent) => agent.name);
  const hint = offer(name, [...new Set([...known, ...STOCK_PROFILES.keys()])]);
  throw new BatonError('unknown-agent', `${backend.name} has no agent "${name}", nor has .claude/agents.${hint}`);
}
