import type { EffectHost } from '../../effects/context.ts';
import { BatonError, messageOf } from '../../model/errors.ts';
import type { Step } from '../../model/steps/registry.ts';

export async function checkRepository(steps: Step[], { root, env }: EffectHost): Promise<void> {
  const step = steps.find((one) => one.type === 'merge' || (one.type === 'agent' && one.worktree));
  if (!step) return;
  const { openRepository } = await import('../../git/repository.ts');
  await openRepository(root, env).catch((error: unknown) => {
    throw new BatonError('no-repository', `Step "${step.id}" cannot run. ${messageOf(error)}`);
  });
}
