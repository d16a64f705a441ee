import { choose, type ModelRequest } from '../../agents/choose-model.ts';
import { openCodeOf } from '../../effects/agent/backend.ts';
import type { EffectHost } from '../../effects/context.ts';
import { BatonError } from '../../model/errors.ts';
import type { Step } from '../../model/steps/registry.ts';

/** The names that are written out. An effort depends on its model, so it waits with a model that is a template. */
function wishOf({ agent, model, effort }: Step<'agent'>): ModelRequest {
  if (model?.includes('{{')) return { agent };
  return { agent, model, effort: effort?.includes('{{') ? undefined : effort };
}

/** Throws where the user's OpenCode cannot run one of these steps. Only a name to check makes it wait for a server. */
export async function checkAgents(steps: Step[], host: EffectHost): Promise<void> {
  const openCode = openCodeOf(host);
  await openCode.installation();
  for (const step of steps) {
    const wish = step.type === 'agent' ? wishOf(step) : {};
    if (!wish.agent && !wish.model && !wish.effort) continue;
    const kept = await openCode.roster();
    const isKnown = !wish.model || kept.models.some(({ id }) => id === wish.model);
    const roster = isKnown ? kept : await openCode.freshRoster();
    try {
      choose(wish, roster);
    } catch (error) {
      throw error instanceof BatonError
        ? new BatonError(error.code, `Step "${step.id}" cannot run. ${error.message}`)
        : error;
    }
  }
}
