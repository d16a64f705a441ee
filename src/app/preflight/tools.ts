import { openCodeOf } from '../../effects/agent/backend.ts';
import type { EffectHost } from '../../effects/context.ts';
import { BatonError } from '../../model/errors.ts';
import type { Step } from '../../model/steps/registry.ts';

const blame =
  ({ id }: Step) =>
  (error: unknown): never => {
    throw error instanceof BatonError ? new BatonError(error.code, `Step "${id}" cannot run. ${error.message}`) : error;
  };

/** Throws where there is no OpenCode, and for the first step whose tool it does not offer. */
export async function checkTools(steps: Step[], host: EffectHost): Promise<void> {
  await openCodeOf(host).checkInstalled().catch(blame(steps[0]!));
  const toolSteps = steps.filter((step) => step.type === 'tool');
  if (toolSteps.length === 0) return;
  await openCodeOf(host).using(async ({ tools }) => {
    for (const step of toolSteps) await tools.check(host.root, step.tool).catch(blame(step));
  });
}
