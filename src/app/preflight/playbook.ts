import { resolve } from 'node:path';
import { chooseModel } from '../../agents/choose-model.ts';
import type { OpenCodeServer } from '../../agents/opencode/common/server.ts';
import { agentBackendOf, openCodeOf } from '../../effects/agent/backend.ts';
import type { EffectHost } from '../../effects/context.ts';
import { BatonError, offer } from '../../model/errors.ts';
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

async function missingEquipment(
  { skills, tools }: Playbook,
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
  if (playbook.skills.length + playbook.tools.length === 0) return agent;
  return [...agent, ...(await openCodeOf(host).using((server) => missingEquipment(playbook, server, directory)))];
}
