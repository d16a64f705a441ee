import { existsSync } from 'node:fs';
import { codeRecordsOf } from '../../effects/code/records.ts';
import { changesSinceAsked } from '../../effects/code/since-asked.ts';
import type { EffectHost } from '../../effects/context.ts';
import { branchMoveSince } from '../../git/branch-history.ts';
import type { SinceAsked } from '../../model/run/since-asked.ts';
import type { RunSummary } from '../../model/run/summary.ts';
import { topOf } from '../../system/paths.ts';

const MOST_NAMED = 100;

/**
 * A run with a worktree is judged by that. The code is recorded only when a run comes to rest, so the reflog tells of a
 * switch while other steps were at work, after a crash, or in a run on Temporal. Without `withFiles`, it may name none.
 */
export async function sinceAsked(
  host: EffectHost,
  { runId, worktree }: RunSummary,
  askedAt: number,
  withFiles = true,
): Promise<SinceAsked> {
  const dir = worktree?.dir ?? host.root;
  if (!existsSync(dir)) return { files: [], count: 0 };
  const isRecorded = codeRecordsOf(host, runId).findLast(({ at }) => at <= askedAt)?.moment === 'waits';
  const [changes, logged] = await Promise.all([
    withFiles || isRecorded ? changesSinceAsked(host, runId, askedAt, dir) : undefined,
    !isRecorded && topOf(dir) ? branchMoveSince({ dir, env: host.env }, askedAt) : undefined,
  ]);
  const files = [...new Set(changes?.files)].sort();
  const branch = isRecorded ? changes?.branch : logged;
  return { files: files.slice(0, MOST_NAMED), count: files.length, ...(branch && { branch }) };
}
