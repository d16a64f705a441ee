import { existsSync } from 'node:fs';
import { git } from '../../git/git.ts';
import { openRepository, tipOf, type Repository } from '../../git/repository.ts';
import { tryLock } from '../../system/folder-lock.ts';
import type { EffectHost } from '../context.ts';
import { removeIfWithin } from './lifecycle.ts';
import { lockOf, recordsOfRun, type WorktreeRecord } from './records.ts';

/** A branch that has `tip`, and that no clean-up of Baton's removes: a remote's, or one of the user's. */
export async function safeBranchOf(
  repository: Repository,
  record: WorktreeRecord,
  tip: string,
  going: WorktreeRecord[],
): Promise<string | undefined> {
  if (record.keepsBranch) return record.branch;
  const listing = ['for-each-ref', `--contains=${tip}`, '--format=%(refname:lstrip=2)', 'refs/heads', 'refs/remotes'];
  const isOurs = (name: string): boolean =>
    /^baton-(agent|run)\//.test(name) || going.some(({ branch, keepsBranch }) => branch === name && !keepsBranch);
  return (await git(repository, listing)).split('\n').find((name) => name && !isOurs(name) && !name.endsWith('/HEAD'));
}

/** The worktrees of an ended run that hold work which is nowhere else. Those that were merged or pushed are removed on the way. */
export async function unmergedWorktrees(host: EffectHost, runId: string): Promise<WorktreeRecord[]> {
  const kept: WorktreeRecord[] = [];
  const records = recordsOfRun(host, runId).filter(({ state }) => state !== 'removed');
  for (const record of records) {
    const unlock = tryLock(lockOf(record.dir));
    try {
      const repository = await openRepository(host.root, host.env);
      const tip = await tipOf(repository, record.branch);
      const within = tip && (await safeBranchOf(repository, record, tip, records)) ? tip : record.base;
      if (!unlock || !(await removeIfWithin(repository, record, within))) kept.push(record);
    } catch {
      // Where git cannot say what a folder holds, it may be work.
      if (existsSync(record.dir)) kept.push(record);
    } finally {
      unlock?.();
    }
  }
  return kept;
}
