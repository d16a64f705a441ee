import { count } from '../model/format.ts';
import { wouldLose, type Discarded, type KeptWork, type KeptWorktree, type Landed } from '../model/run/kept-work.ts';
import { lineOf, someOf } from '../model/run/landing-words.ts';

/** What a worktree holds, in a line. */
export function holdingLine({ branch, files, uncommitted }: KeptWorktree): string {
  const loose = uncommitted.length > 0 ? `, ${uncommitted.length} uncommitted` : '';
  return `${branch}: ${count(files.length, 'file')}${loose}${files.length > 0 ? ` (${someOf(files)})` : ''}`;
}

/** What a discard would lose. Empty where it loses nothing. */
export const lossLines = ({ worktrees }: KeptWork): string[] =>
  worktrees
    .filter(wouldLose)
    .flatMap((each) => [
      holdingLine(each),
      ...(each.inner.length > 0
        ? [`The work in ${someOf(each.inner)} is in another repository, and cannot be had back.`]
        : []),
    ]);

export function landedLines(landed: Landed): string[] {
  const lines = (['merged', 'conflicts', 'skipped'] as const).flatMap((status) =>
    landed[status].map((item) => lineOf(status, item)),
  );
  const left = landed.conflicts.length + landed.skipped.length;
  if (left === 0) return lines;
  const some = `${landed.merged.length} of ${lines.length} branches landed. The rest are kept, with their worktrees.`;
  return [...lines, landed.merged.length > 0 ? some : 'Nothing was merged, and the work is kept.'];
}

export const discardedLines = ({ removed }: Discarded): string[] =>
  removed.flatMap(({ branch, branchRemoved, commit }) => {
    const went = branchRemoved
      ? `Removed the branch ${branch} and its worktree.`
      : `Removed the worktree of ${branch}. The branch stays.`;
    return commit ? [went, `To have the work back: git branch <name> ${commit.slice(0, 12)}`] : went;
  });
