import type { EffectHost } from '../../effects/context.ts';
import { recordsOfRun, type WorktreeRecord } from '../../effects/worktree/records.ts';
import { BatonError } from '../../model/errors.ts';

export async function unmergedWork(host: EffectHost, runId: string): Promise<WorktreeRecord[]> {
  if (recordsOfRun(host, runId).length === 0) return [];
  return (await import('../../effects/worktree/lifecycle.ts')).unmergedWorktrees(host, runId);
}

/** Only the run records where its worktrees are, so it must outlast their unmerged work. */
export async function requireNoUnmergedWork(host: EffectHost, runId: string): Promise<void> {
  const kept = await unmergedWork(host, runId);
  if (kept.length === 0) return;
  const lines = [
    `Run ${runId} has work that is not merged:`,
    ...kept.map(({ branch, dir }) => `  ${branch} in ${dir}`),
    'Merge it first, or discard it with "git worktree remove --force <folder>" and "git branch -D <branch>".',
  ];
  throw new BatonError('unmerged-work', lines.join('\n'));
}
