import type { RunState } from '../../model/run/fold-run.ts';
import type { Judgement } from './judge.ts';

/**
 * Lets the reads of changed files run again, and gives the plan. Where that would repeat a finished step that acts on
 * anything, such as a deploy, the reads and those steps are put in doubt instead.
 */
export async function planWithStaleReads(judgement: Judgement, preview: () => Promise<RunState>): Promise<RunState> {
  const { reuse, bases, doubts, staleReads } = judgement;
  const asBefore = await preview();
  if (staleReads.size === 0) return asBefore;
  const kept = { ...reuse };
  for (const key of staleReads.keys()) delete reuse[key];
  const afresh = await preview();
  const repeated = [...bases].filter(
    ([key, { acts }]) => acts && asBefore.steps.get(key)?.detail?.reused && !afresh.steps.get(key)?.detail?.reused,
  );
  if (repeated.length === 0) return afresh;
  Object.assign(reuse, kept);
  for (const [key, changes] of staleReads) doubts.set(key, changes);
  const files = [...staleReads.values()].flat();
  for (const [key] of repeated) doubts.set(key, [...(doubts.get(key) ?? []), ...files]);
  return asBefore;
}
