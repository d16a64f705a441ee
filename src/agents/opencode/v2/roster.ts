import type { AgentInfo, ModelRef, OpenCodeClient } from '@opencode/client';
import { BatonError } from '../../../model/errors.ts';
import type { Equipment, Roster } from '../../../model/steps/agent-catalog.ts';
import { replyOf } from './client.ts';
import { PLUGIN_ID } from './plugin.ts';

export const nameOf = ({ providerID, id }: ModelRef): string => `${providerID}/${id}`;

/** No agent may work where Baton's plugin is missing, and OpenCode would go on without it. */
export async function readAgents(client: OpenCodeClient, directory: string): Promise<AgentInfo[]> {
  const location = { directory };
  const agents = await replyOf(client.agent.list({ location }));
  const plugins = await replyOf(client.plugin.list({ location }));
  const state = plugins.data.find(({ id }) => id === PLUGIN_ID)?.state;
  if (state?.status === 'active') return agents.data;
  throw new BatonError(
    'opencode-config',
    `OpenCode did not load the plugin "${PLUGIN_ID}", which keeps the server's password from agents. ` +
      (state?.error ?? 'Allow it in the configuration of OpenCode.'),
  );
}

export async function readRoster(client: OpenCodeClient, directory: string, agents: AgentInfo[]): Promise<Roster> {
  const location = { directory };
  const [models, defaultModel] = await replyOf(
    Promise.all([client.model.list({ location }), client.model.default({ location })]),
  );
  return {
    agents: agents.map(({ id, description, hidden, model }) => ({
      name: id,
      description,
      hidden,
      model: model && nameOf(model),
    })),
    models: models.data
      .filter(({ enabled, type = 'chat' }) => enabled && type === 'chat')
      .map((model) => ({ id: nameOf(model), name: model.name, efforts: model.variants.map(({ id }) => id) })),
    // OpenCode lists the default agent first.
    defaultAgent: agents[0]!.id,
    defaultModel: defaultModel.data ? nameOf(defaultModel.data) : undefined,
  };
}

/** Only a plugin can list tools. */
export async function readTools(client: OpenCodeClient, directory: string): Promise<string[]> {
  const call = { location: { directory }, rpcID: PLUGIN_ID, method: 'tools', input: {} };
  return (await replyOf(client.rpc.call(call))).output as string[];
}

export async function readEquipment(client: OpenCodeClient, directory: string): Promise<Equipment> {
  // A folder's skills are listed as none until its plugins have started, which this call waits for.
  const tools = await readTools(client, directory);
  const skills = await replyOf(client.skill.list({ location: { directory } }));
  return {
    skills: skills.data.map(({ id, description }) => ({ name: id, description })),
    tools,
  };
}
