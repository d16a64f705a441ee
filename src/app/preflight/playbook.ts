import { resolve } from 'node:path';
import type { Backend } from '../../agents/backend.ts';
import { choose } from '../../agents/choose-model.ts';
import { openCodeOf } from '../../effects/agent/backend.ts';
import type { EffectHost } from '../../effects/context.ts';
import { BatonError, offer } from '../../model/errors.ts';
import type { Playbook } from '../../model/workflow/playbook-prompt.ts';
import { statsOf } from '../../system/paths.ts';
import type { MissingRequirement } from '../playbooks/api.ts';

async function lackIn(path: MissingRequirement['path'], check: () => unknown): Promise<MissingRequirement[]> {
  try {
    await check();
    return [];
  } catch (error) {
    if (error instanceof BatonError) return [{ code: error.code, message: error.message, path }];
    throw error;
  }
}

async function equipmentLacks(
  { skills, tools }: Playbook,
  backend: Backend,
  directory: string,
): Promise<MissingRequirement[]> {
  if (skills.length + tools.length === 0) return [];
  const equipment = await backend.equipment(directory);
  const known = equipment.skills.map(({ name }) => name);
  const lacks = skills.flatMap((skill, index): MissingRequirement[] => {
    const message = `OpenCode has no skill "${skill}".${offer(skill, known)}`;
    return known.includes(skill) ? [] : [{ code: 'unknown-skill', message, path: ['skills', index] }];
  });
  for (const [index, tool] of tools.entries()) {
    if (equipment.tools.includes(tool)) continue;
    if ((await backend.mcpSetup(directory)).servers.get(tool)?.disabled === false) continue;
    lacks.push(...(await lackIn(['tools', index], () => backend.tools.check(directory, tool))));
  }
  return lacks;
}

/** All that a playbook names and is not there. OpenCode is asked in the playbook's folder, which may have its own setup. */
export async function missingForPlaybook(playbook: Playbook, host: EffectHost): Promise<MissingRequirement[]> {
  const directory = resolve(host.root, playbook.directory ?? '.');
  if (!statsOf(directory)?.isDirectory()) {
    const message = `There is no folder ${directory}. Create it, or change "directory".`;
    return [{ code: 'unknown-directory', message, path: ['directory'] }];
  }
  return openCodeOf(host).using(async (backend) => {
    const roster = await backend.roster(directory);
    const agent = await lackIn(['agent'], () => choose({ agent: playbook.agent }, roster));
    return [...agent, ...(await equipmentLacks(playbook, backend, directory))];
  });
}
