import { resolve } from 'node:path';
import { chooseModel } from '../../agents/choose-model.ts';
import type { OpenCodeServer } from '../../agents/opencode/common/server.ts';
import { agentBackendOf, openCodeOf } from '../../effects/agent/backend.ts';
import type { EffectHost } from '../../effects/context.ts';
import { BatonError, offer } from '../../model/errors.ts';
import type { NamedEquipment } from '../../model/workflow/equipment.ts';
import type { Playbook } from '../../model/workflow/playbook-prompt.ts';
import { statsOf } from '../../system/paths.ts';
import type { MissingRequirement } from '../playbooks/api.ts';

async function missingAt(path: MissingRequirement['path'], check: () => unknown): Promise<MissingRequirement[]> {
  try {
    await check();
    return [];
  } catch (error) {
    if (error instanceof BatonError) return [{ code: error.code, message: error.message, path }];
    throw error;
  }
}

async function missingOn(
  { skills = [], tools = [] }: NamedEquipment,
  server: OpenCodeServer,
  directory: string,
): Promise<MissingRequirement[]> {
  const equipment = await server.equipment(directory);
  const known = equipment.skills.map(({ name }) => name);
  const missing = skills.flatMap((skill, index): MissingRequirement[] => {
    const message = `OpenCode has no skill "${skill}".${offer(skill, known)}`;
    return known.includes(skill) ? [] : [{ code: 'unknown-skill', message, path: ['skills', index] }];
  });
  for (const [index, tool] of tools.entries()) {
    if (equipment.tools.includes(tool)) continue;
    if ((await server.mcpSetup(directory)).servers.get(tool)?.disabled === false) continue;
    missing.push(...(await missingAt(['tools', index], () => server.tools.check(directory, tool))));
  }
  return missing;
}

/** The skills and tools that a playbook or an agent step names, and OpenCode lacks in that folder. */
export async function missingEquipment(
  named: NamedEquipment,
  host: EffectHost,
  directory = host.root,
): Promise<MissingRequirement[]> {
  if (!named.skills?.length && !named.tools?.length) return [];
  return openCodeOf(host).using((server) => missingOn(named, server, directory));
}

/** All that a playbook names and is not there. It is looked for in the playbook's folder, which may have its own setup. */
export async function missingForPlaybook(playbook: Playbook, host: EffectHost): Promise<MissingRequirement[]> {
  const directory = resolve(host.root, playbook.directory ?? '.');
  if (!statsOf(directory)?.isDirectory()) {
    const message = `There is no folder ${directory}. Create it, or change "directory".`;
    return [{ code: 'unknown-directory', message, path: ['directory'] }];
  }
  const backend = agentBackendOf(host);
  const roster = await backend.using((server) => server.roster(directory));
  const agent = await missingAt(['agent'], () => chooseModel({ agent: playbook.agent }, roster, backend));
  return [...agent, ...(await missingEquipment(playbook, host, directory))];
}
