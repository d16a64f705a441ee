import { chooseModel, type ModelRequest } from '../../agents/choose-model.ts';
import { agentBackendOf } from '../../effects/agent/backend.ts';
import type { EffectHost } from '../../effects/context.ts';
import { BatonError } from '../../model/errors.ts';
import type { Step } from '../../model/steps/registry.ts';

/** The names that are not templates. An effort depends on its model, so it is left out where the model is one. */
function literalNamesOf({ agent, model, effort }: Step<'agent'>): ModelRequest {
  if (model?.includes('{{')) return { agent };
  return { agent, model, effort: effort?.includes('{{') ? undefined : effort };
}

async function checkEquipment(step: Step<'agent'>, host: EffectHost): Promise<void> {
  const missing = await (await import('./playbook.ts')).missingEquipment(step, host);
  const reasons = missing.map(({ message }) => message).join(' ');
  if (missing[0]) throw new BatonError(missing[0].code, `Step "${step.id}" cannot run. ${reasons}`);
}

/** Throws where the agent back end cannot run one of these steps. Only a name to check makes it wait for a server. */
export async function checkAgents(steps: Step[], host: EffectHost): Promise<void> {
  const backend = agentBackendOf(host);
  await backend.checkInstalled();
  for (const step of steps) {
    if (step.type === 'agent' && (step.skills ?? step.tools)) await checkEquipment(step, host);
    const request = step.type === 'agent' ? literalNamesOf(step) : {};
    if (!request.agent && !request.model && !request.effort) continue;
    const cached = await backend.roster();
    const isKnown = !request.model || cached.models.some(({ id }) => id === request.model);
    const roster = isKnown ? cached : await backend.roster({ fresh: true });
    try {
      chooseModel(request, roster, backend);
    } catch (error) {
      throw error instanceof BatonError
        ? new BatonError(error.code, `Step "${step.id}" cannot run. ${error.message}`)
        : error;
    }
  }
}
