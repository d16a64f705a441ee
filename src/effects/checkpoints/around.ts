import { stepRecords } from '../../model/steps/registry.ts';
import type { Effect } from '../../model/steps/effect.ts';
import type { EffectContext } from '../context.ts';

type Work<Result> = (context: EffectContext) => Promise<Result>;

/** Does `work` between two checkpoints, in a run that takes them. Other runs load nothing. */
export function withCheckpoints<Result>(context: EffectContext, work: Work<Result>, merges = false): Promise<Result> {
  // Spread work in another worker's checkout is in no folder of the user's, so an undo must not see it.
  const isElsewhere = context.host.worktrees !== undefined && !context.worktree;
  if (!context.checkpoints || isElsewhere) return work(context);
  // From a run's worktree, a merge may land in the user's folder too.
  const folders = merges ? [context.worktree, undefined] : [context.worktree];
  return import('./recording.ts').then(({ recording }) => recording(context, folders, work));
}

/** An agent is left to its handler, which knows its folder and when its turn there has come. */
export function aroundEffect<Result>(effect: Effect, context: EffectContext, work: Work<Result>): Promise<Result> {
  const { type } = effect;
  const isStep = type === 'shell' || type === 'file' || type === 'tool' || type === 'merge';
  const writes = isStep ? stepRecords[type].writes(effect) : type === 'service' || (type === 'mcp' && effect.tool);
  return writes ? withCheckpoints(context, work, type === 'merge') : work(context);
}

export async function afterInterruption(context: EffectContext): Promise<void> {
  if (context.checkpoints) await (await import('./recording.ts')).recordInterrupted(context);
}
