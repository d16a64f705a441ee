import type { EffectHost } from '../../effects/context.ts';
import { recordsOfRun, type WorktreeRecord } from '../../effects/worktree/records.ts';
import { BatonError } from '../../model/errors.ts';
import { shortId } from '../../model/run/summary.ts';

/** It asks nothing of git, so that a list of runs can afford it. */
export const keptBranches = (host: EffectHost, runId: string): string[] =>
  recordsOfRun(host, runId).flatMap(({ state, branch }) => (state === 'removed' ? [] : branch));

export async function unmergedWork(host: EffectHost, runId: string): Promise<WorktreeRecord[]> {
  if (recordsOfRun(host, runId).length === 0) return [];
  return (await import('../../effects/worktree/unmerged.ts')).unmergedWorktrees(host, runId);
}

/** Only the run records where its worktrees are, so it must outlast their unmerged work. */
export async function requireNoUnmergedWork(host: EffectHost, runId: string): Promise<void> {
  const kept = await unmergedWork(host, runId);
  if (kept.length === 0) return;
  const lines = [
    `Run ${runId} has work that is not merged:`,
    ...kept.map(({ branch, dir }) => `  ${branch} in ${dir}`),
    `Push it, merge it with "baton land ${shortId(runId)}", or drop it with "baton discard ${shortId(runId)}".`,
  ];
  throw new BatonError('unmerged-work', lines.join('\n'));
}
