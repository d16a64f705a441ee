import type { Agent, OpencodeClient } from '@opencode-ai/sdk/v2/client';
import type { Equipment, Roster } from '../../../model/steps/agent-catalog.ts';
import { dataOf } from './errors.ts';

export async function readRoster(client: OpencodeClient, listing: Promise<Agent[]>): Promise<Roster> {
  const [agents, { providers }, config] = await Promise.all([
    listing,
    dataOf(client.config.providers()),
    dataOf(client.config.get()),
  ]);
  return {
    agents: agents.map(({ name, description, hidden, model }) => ({
      name,
      description: description ?? undefined,
      hidden: hidden === true,
      model: model ? `${model.providerID}/${model.modelID}` : undefined,
    })),
    models: providers.flatMap(({ id: provider, models }) =>
      Object.entries(models).map(([id, { name, variants }]) => ({
        id: `${provider}/${id}`,
        name,
        efforts: Object.keys(variants ?? {}),
      })),
    ),
    // OpenCode lists the default agent first.
    defaultAgent: agents[0]!.name,
    defaultModel: config.model,
  };
}

export async function readEquipment(client: OpencodeClient): Promise<Equipment> {
  const [skills, tools] = await Promise.all([dataOf(client.app.skills()), dataOf(client.tool.ids())]);
  return {
    skills: skills.map(({ name, description }) => ({ name, description })),
    tools: tools.filter((name) => name !== 'invalid'),
  };
}
