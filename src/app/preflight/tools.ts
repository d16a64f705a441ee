import { openCodeOf } from '../../effects/agent/backend.ts';
import type { EffectHost } from '../../effects/context.ts';
import { BatonError } from '../../model/errors.ts';
import type { Step } from '../../model/steps/registry.ts';

/** Throws where there is no OpenCode, and for the first step whose tool it does not offer. */
export async function checkTools(steps: Step[], host: EffectHost): Promise<void> {
  await openCodeOf(host).checkInstalled();
  if (!steps.some(({ type }) => type === 'tool')) return;
  await openCodeOf(host).using(async ({ tools }) => {
    for (const { id, tool } of steps.filter((step) => step.type === 'tool'))
      await tools.check(host.root, tool).catch((error: unknown) => {
        throw error instanceof BatonError
          ? new BatonError(error.code, `Step "${id}" cannot run. ${error.message}`)
          : error;
      });
  });
}
