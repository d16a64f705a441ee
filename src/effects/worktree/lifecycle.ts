import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { borrowConfig, configToBorrow, configuration, withoutAgentsWork } from '../../git/borrowed-config.ts';
import { unbundle } from '../../git/bundles.ts';
import { askGit } from '../../git/git.ts';
import { readRef } from '../../git/ref-files.ts';
import { tipOf, type Repository } from '../../git/repository.ts';
import { emptySubmodules } from '../../git/submodules.ts';
import { forgetWorktreeConfig } from '../../git/worktree-config.ts';
import {
  addWorktree,
  checkedOutElsewhere,
  checkOut,
  holdsMoreThan,
  reconnect,
  removeWorktree,
} from '../../git/worktrees.ts';
import { BatonError } from '../../model/errors.ts';
import { withLock } from '../../system/folder-lock.ts';
import { vacate } from '../../system/vacate.ts';
import { hideBrought, takeBackLoans } from './brought.ts';
import { holdDependencies, spareDependencies } from './dependencies/pool.ts';
import { equip, keepOutOfCommits } from './equip.ts';
import { saveRecord, type WorktreeRecord } from './records.ts';

const listLock = ({ commonDir }: Repository): string => join(commonDir, 'baton-worktrees.lock');

/** Leaves a worktree so that all which git sees in it is work. Whatever commits it or judges it calls this first. */
export async function removeBorrowedConfig(
  repository: Repository,
  record: WorktreeRecord,
  log?: (text: string) => void,
): Promise<void> {
  const tree = { dir: record.dir, env: repository.env };
  await reconnect(repository, record);
  const isThere = record.state === 'open' && existsSync(record.dir);
  if (existsSync(record.dir)) await takeBackLoans(tree, record);
  const removed = isThere ? await keepOutOfCommits(tree, record) : [];
  if (removed.length > 0)
    log?.(`Removed, because the worktree's .gitignore would have them committed: ${removed.join(', ')}.\n`);
  if (Object.keys(record.loans).length === 0) return;
  // Before the record forgets them, or a crash would leave the agent's edits to them hidden.
  if (isThere) await hideBrought(repository, { ...record, loans: {} });
  saveRecord(record, { loans: {} });
}

/** A branch that is there is continued. One that this record has not met before counts its changes from its tip. */
async function startOf(repository: Repository, record: WorktreeRecord, tip?: string): Promise<Partial<WorktreeRecord>> {
  if (!tip) {
    const named = `${record.from ?? 'HEAD'}^{commit}`;
    const head = record.from === undefined ? readRef(repository, 'HEAD') : undefined;
    const base = head ?? (await askGit(repository, ['rev-parse', '--verify', '--quiet', '--end-of-options', named]));
    if (!base)
      throw new BatonError('git-failed', `The worktree cannot start from "${record.from}": there is no such commit.`);
    return { base, keepsBranch: false };
  }
  const elsewhere = await checkedOutElsewhere(repository, record);
  if (elsewhere)
    throw new BatonError(
      'git-failed',
      `The branch ${record.branch} is checked out in ${elsewhere}. Switch to another branch there, or name another here.`,
    );
  return record.base === 'HEAD' ? { base: tip, keepsBranch: true } : {};
}

async function make(
  repository: Repository,
  record: WorktreeRecord,
  signal: AbortSignal,
  log: (text: string) => void,
): Promise<void> {
  await spareDependencies(record);
  if (record.state === 'adding') rmSync(record.dir, { recursive: true, force: true });
  if (record.sent) await unbundle(repository, record.branch, record.sent);
  const tip = await tipOf(repository, record.branch);
  saveRecord(record, {
    ...(await startOf(repository, record, tip)),
    state: 'adding',
    loans: {},
    merged: undefined,
    shown: undefined,
  });
  try {
    await withLock(listLock(repository), () => addWorktree(repository, record, !tip), signal);
  } catch (error) {
    if (!tip && !(await tipOf(repository, record.branch))) saveRecord(record, { state: 'removed', base: 'HEAD' });
    throw error;
  }
  await checkOut({ dir: record.dir, env: repository.env }, signal);
  await equip(repository, record, signal, log);
}

/**
 * Makes a worktree, or goes on in the one that is there, and makes it ready to work in. `repository` is the checkout
 * that it takes its start, dependencies, ignored files and OpenCode config from. The caller has the worktree's lock.
 */
export async function openWorktree(
  repository: Repository,
  record: WorktreeRecord,
  signal: AbortSignal,
  log: (text: string) => void = () => undefined,
): Promise<void> {
  const tree = { dir: record.dir, env: repository.env };
  const isMade = record.state !== 'open' || !existsSync(record.dir);
  const listing = configuration(repository);
  // It is awaited below, unless the worktree fails first.
  listing.catch(() => undefined);
  if (isMade) await make(repository, record, signal, log);
  else {
    await removeBorrowedConfig(repository, record);
    if (record.dependencies) log(await holdDependencies(record, repository.dir, signal));
  }
  const wanted = configToBorrow(repository, tree, await listing);
  const isUntouched = isMade && readRef(tree, 'HEAD') === record.base;
  saveRecord(record, {
    state: 'open',
    loans: isUntouched ? wanted : await withoutAgentsWork(tree, record.base, wanted),
  });
  await hideBrought(repository, record);
  await borrowConfig(repository, tree, record.loans);
}

/** Removes a worktree and its branch, unless they hold something that `commit` lacks. The caller has its lock. */
export async function removeIfWithin(repository: Repository, record: WorktreeRecord, commit: string): Promise<boolean> {
  if (record.state === 'removed') return true;
  await reconnect(repository, record);
  await vacate(record.dir);
  // Git may never have made the branch, so one of that name may be the user's.
  if (record.state === 'adding' && !existsSync(record.dir)) record.keepsBranch = true;
  if (record.state === 'adding') rmSync(record.dir, { recursive: true, force: true });
  await removeBorrowedConfig(repository, record);
  if (await holdsMoreThan(repository, record, commit)) return false;
  if (!(await emptySubmodules({ dir: record.dir, env: repository.env }, record.submodules ?? {}))) return false;
  await spareDependencies(record);
  if (!(await withLock(listLock(repository), () => removeWorktree(repository, record)))) return false;
  await forgetWorktreeConfig(repository, record.dir);
  saveRecord(record, { state: 'removed' });
  return true;
}
