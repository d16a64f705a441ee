import type { AgentInfo, ModelRef, OpenCodeClient, PermissionRule } from '@opencode/client';
import { BatonError, offer } from '../../model/errors.ts';
import type { SessionRequest } from '../backend.ts';
import { replyOf } from './client.ts';

const READING = ['read', 'grep', 'glob', 'external_directory'];

/** Denies all but reading. The agent's rules on reading are repeated, since a plain "allow" would overrule its denials. */
function readOnlyRules(agent: AgentInfo): PermissionRule[] {
  const kept = agent.permissions.flatMap((rule) =>
    READING.filter((action) => rule.action === action || rule.action === '*').map((action) => ({ ...rule, action })),
  );
  return [{ action: '*', resource: '*', effect: 'deny' }, ...kept];
}

export async function resolveRequest(
  client: OpenCodeClient,
  request: SessionRequest,
): Promise<{ agent: string; model?: ModelRef; permissions?: PermissionRule[] }> {
  const location = { directory: request.directory };
  const { data: agents } = await replyOf(client.agent.list({ location }));
  // OpenCode lists the default agent first.
  const agent = request.agent === undefined ? agents[0] : agents.find(({ id }) => id === request.agent);
  const known = agents.filter(({ hidden }) => !hidden).map(({ id }) => id);
  if (!agent)
    throw new BatonError(
      'unknown-agent',
      `OpenCode has no agent "${request.agent}".${offer(request.agent ?? '', known)}`,
    );
  const [providerID = '', ...rest] = request.model?.split('/') ?? [];
  const model = request.model === undefined ? undefined : { providerID, id: rest.join('/') };
  return { agent: agent.id, model, permissions: request.readOnly ? readOnlyRules(agent) : undefined };
}
