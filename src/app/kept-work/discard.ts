import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { spareDependencies } from '../../effects/worktree/dependencies/pool.ts';
import { withMergeLock } from '../../effects/worktree/land-branches.ts';
import { removeIfWithin } from '../../effects/worktree/lifecycle.ts';
import { saveRecord } from '../../effects/worktree/records.ts';
import { looseCommit } from '../../git/loose-commit.ts';
import { gitDirOf, tipOf } from '../../git/repository.ts';
import { BatonError } from '../../model/errors.ts';
import type { Discarded, DiscardRequest } from '../../model/run/kept-work.ts';
import { shortId } from '../../model/run/summary.ts';
import { vacate } from '../../system/vacate.ts';
import { lossLines } from '../../views/kept-work.ts';
import { holding, nothingKept, type EndedRun } from './ended-run.ts';
import { describe, requireAsShown, survey, type Found } from './survey.ts';

async function requireUnlocked({ repository }: EndedRun, { record: { dir }, view }: Found): Promise<void> {
  if (view.dir && existsSync(join(await gitDirOf({ dir, env: repository.env }), 'locked')))
    throw new BatonError(
      'git-failed',
      `Someone has locked the worktree ${dir}, so nothing was removed. "git worktree unlock" frees it.`,
    );
}

function remove(
  { repository, runId }: EndedRun,
  { record: seen, tip, loose }: Found,
): Promise<Discarded['removed'][number]> {
  return holding(seen, async (record) => {
    const { branch, dir, base } = record;
    const parents = [...(tip ? [tip] : []), ...(loose ? [loose.head] : [])];
    const rescue = loose && (await looseCommit(repository, loose.tree, parents, `Uncommitted work of run ${runId}`));
    await vacate(dir);
    await spareDependencies(record);
    await rm(dir, { recursive: true, force: true });
    // A branch that has moved since it was looked at stays.
    if (!(await removeIfWithin(repository, record, tip ?? base))) {
      record.keepsBranch = true;
      await removeIfWithin(repository, record, (await tipOf(repository, branch)) ?? base);
    }
    saveRecord(record, { sent: undefined, merged: undefined, discarded: true });
    const branchRemoved = !(await tipOf(repository, branch));
    return { branch, dir, branchRemoved, commit: rescue ?? (branchRemoved && tip !== base ? tip : undefined) };
  });
}

export function discardRun(run: EndedRun, { force, shown }: DiscardRequest): Promise<Discarded> {
  return withMergeLock(run.repository, async () => {
    const all = await survey(run);
    if (all.length === 0) throw nothingKept(run);
    const work = describe(run, all);
    requireAsShown(work, shown);
    const losses = lossLines(work).map((line) => `  ${line}`);
    if (losses.length > 0 && !force) {
      const id = shortId(run.runId);
      const advice = `See it with "baton diff ${id}". To discard it all the same, add --force.`;
      throw new BatonError(
        'unmerged-work',
        [`Run ${id} has work that is neither merged nor pushed:`, ...losses, advice].join('\n'),
      );
    }
    for (const found of all) await requireUnlocked(run, found);
    const removed: Discarded['removed'] = [];
    for (const found of all) removed.push(await remove(run, found));
    return { runId: run.runId, removed };
  });
}
