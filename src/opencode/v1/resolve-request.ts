import type { Agent, OpencodeClient, PermissionRule } from '@opencode-ai/sdk/v2/client';
import { BatonError, offer } from '../../model/errors.ts';
import type { SessionRequest } from '../backend.ts';
import { dataOf } from './errors.ts';

interface Model {
  providerID: string;
  modelID: string;
}

const READING = ['read', 'grep', 'glob', 'external_directory'];

/** Denies all but reading. The agent's rules on reading are repeated, since a plain "allow" would overrule its denials. */
function readOnlyRules(agent: Agent): PermissionRule[] {
  const kept = agent.permission.flatMap((rule) =>
    READING.filter((permission) => rule.permission === permission || rule.permission === '*').map((permission) => ({
      ...rule,
      permission,
    })),
  );
  return [{ permission: '*', pattern: '*', action: 'deny' }, ...kept];
}

async function findAgent(client: OpencodeClient, name: string | undefined): Promise<Agent> {
  const agents = await dataOf(client.app.agents());
  // OpenCode lists the default agent first.
  const agent = name === undefined ? agents[0] : agents.find((other) => other.name === name);
  if (agent) return agent;
  const known = agents.filter(({ hidden }) => !hidden).map((other) => other.name);
  throw new BatonError('unknown-agent', `OpenCode has no agent "${name}".${offer(name ?? '', known)}`);
}

async function findModel(client: OpencodeClient, name: string): Promise<Model> {
  const { providers } = await dataOf(client.config.providers());
  const models = new Map<string, Model>(
    providers.flatMap(({ id, models }) =>
      Object.keys(models).map((modelID) => [`${id}/${modelID}`, { providerID: id, modelID }] as const),
    ),
  );
  const model = models.get(name);
  if (model) return model;
  const inFull = [...models].find(([, { modelID }]) => modelID === name)?.[0];
  const hint = offer(inFull ?? name, [...models.keys()]) || ' Add a provider with "opencode auth login".';
  throw new BatonError('unknown-model', `OpenCode has no model "${name}".${hint}`);
}

/** Checks the names first, because OpenCode's own reply to a wrong one does not say what is wrong. */
export async function resolveRequest(
  client: OpencodeClient,
  request: SessionRequest,
): Promise<{ agent: string; model?: Model; permission?: PermissionRule[] }> {
  const [agent, model] = await Promise.all([
    findAgent(client, request.agent),
    request.model === undefined ? undefined : findModel(client, request.model),
  ]);
  return { agent: agent.name, model, permission: request.readOnly ? readOnlyRules(agent) : undefined };
}
