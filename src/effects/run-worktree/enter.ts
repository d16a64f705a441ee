import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { openRepository, type Repository } from '../../git/repository.ts';
import { isDisconnected, reconnect } from '../../git/worktrees.ts';
import { BatonError } from '../../model/errors.ts';
import { withLock } from '../../system/folder-lock.ts';
import type { EffectContext, EffectHost } from '../context.ts';
import { openWorktree, removeBorrowedConfig } from '../worktree/lifecycle.ts';
import { lockOf, readRecord, type WorktreeRecord } from '../worktree/records.ts';

/** How many effects of this process have the workspace's OpenCode config in each worktree. */
const borrowers = new Map<string, number>();
/** The worktrees that each host has found to be of its own repository. */
const checked = new WeakMap<EffectHost, Set<string>>();

export function withRecord<Result>(
  top: string,
  { host, signal }: { host: EffectHost; signal?: AbortSignal },
  work: (repository: Repository, record: WorktreeRecord) => Promise<Result>,
): Promise<Result> {
  return withLock(lockOf(top), async () => work(await openRepository(host.root, host.env), readRecord(top)!), signal);
}

/** Throws where the worktree is gone or another repository's, and mends its link to a repository that was moved. */
export async function requireWorktree(top: string, { host }: EffectContext): Promise<void> {
  const record = existsSync(join(top, '.git')) && readRecord(top);
  if (!record)
    throw new BatonError(
      'no-worktree',
      `The run's worktree is gone from ${top}. A rerun makes it again, and runs every step.`,
    );
  const own = checked.get(host) ?? new Set<string>();
  if (own.has(top) && !isDisconnected(record)) return;
  await reconnect(await openRepository(host.root, host.env), record);
  checked.set(host, own.add(top));
}

/** Takes out the config that agents have borrowed, for the time of `work`. The caller has the worktree's lock. */
export async function withoutConfig<Result>(
  repository: Repository,
  record: WorktreeRecord,
  work: () => Promise<Result>,
): Promise<Result> {
  await removeBorrowedConfig(repository, record);
  try {
    return await work();
  } finally {
    if (borrowers.has(record.dir)) await openWorktree(repository, record, new AbortController().signal);
  }
}

/**
 * Does an effect's `work` in the run's worktree. The workspace's OpenCode config is there only while something `borrows` it,
 * so that a command sees the branch's own files, and may commit, rebase or push them.
 */
export async function inRunWorktree<Result>(
  context: EffectContext,
  borrows: boolean,
  work: () => Promise<Result>,
): Promise<Result> {
  const top = context.worktree!;
  await requireWorktree(top, context);
  if (!borrows) return work();
  await withRecord(top, context, async (repository, record) => {
    if (!borrowers.has(top)) await openWorktree(repository, record, context.signal);
    borrowers.set(top, (borrowers.get(top) ?? 0) + 1);
  });
  try {
    return await work();
  } finally {
    const others = borrowers.get(top)! - 1;
    if (others > 0) borrowers.set(top, others);
    else borrowers.delete(top);
    if (others === 0 && Object.keys(readRecord(top)?.loans ?? {}).length > 0)
      await withRecord(top, { host: context.host }, async (repository, record) => {
        if (!borrowers.has(top)) await removeBorrowedConfig(repository, record, context.openLog());
      });
  }
}
