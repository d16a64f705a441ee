import { mkdirSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { bundle, unbundle } from '../../git/bundles.ts';
import { git } from '../../git/git.ts';
import { currentBranch, openRepository, tipOf, type Repository } from '../../git/repository.ts';
import { withLock } from '../../system/folder-lock.ts';
import type { EffectHost } from '../context.ts';
import { runFile } from '../run-files.ts';
import { offerDependencies } from './dependencies/pool.ts';
import { openWorktree, removeIfWithin, removeBorrowedConfig } from './lifecycle.ts';
import { folderOf, lockOf, recordFor, saveRecord, type WorktreeRecord } from './records.ts';

/** A worktree's branch on its way to another checkout. It names no path, since machines mount the store anywhere. */
export type BranchTransfer = { runId: string; branch: string; base: string; tip: string };

const fileOf = (host: EffectHost, { runId, tip }: BranchTransfer): string =>
  runFile(host.dataDir, runId, tip, 'bundle');

async function withWorktreeLock<Result>(
  host: EffectHost,
  { runId, branch }: Pick<BranchTransfer, 'runId' | 'branch'>,
  work: (repository: Repository, record: WorktreeRecord) => Promise<Result>,
): Promise<Result> {
  const [repository, dir] = [await openRepository(host.root, host.env), folderOf(host, branch)!];
  return withLock(lockOf(dir), () => work(repository, recordFor(dir, branch, runId)));
}

/** Puts a branch in the store, for a checkout that has the commit `known`. */
export function pack(host: EffectHost, runId: string, branch: string, known?: string): Promise<BranchTransfer> {
  return withWorktreeLock(host, { runId, branch }, async (repository, record) => {
    const { base } = record;
    const tip = await tipOf(repository, branch);
    // Another step of the same session has sent it all.
    if (!tip && record.sent) return { runId, branch, base, tip: record.sent.tip };
    const transfer = { runId, branch, base, tip: tip ?? base };
    const file = fileOf(host, transfer);
    mkdirSync(dirname(file), { recursive: true });
    await bundle(repository, branch, known ?? base, file);
    saveRecord(record, { sent: { file, tip: transfer.tip } });
    return transfer;
  });
}

/** Leaves this checkout as if the agent had worked here. It is harmless to repeat. */
export function receive(
  host: EffectHost,
  transfer: BranchTransfer,
  signal: AbortSignal,
): Promise<{ worktreeDir: string; folder: string }> {
  const { branch, base, tip } = transfer;
  return withWorktreeLock(host, transfer, async (repository, record) => {
    await unbundle(repository, branch, { file: fileOf(host, transfer), tip });
    record.base = base;
    record.target ??= await currentBranch(repository);
    await openWorktree(repository, record, signal);
    await removeBorrowedConfig(repository, record);
    await git({ dir: record.dir, env: host.env }, ['merge', '--quiet', '--ff-only', '--no-squash', tip], { signal });
    offerDependencies(record);
    return { worktreeDir: resolve(record.dir, repository.prefix), folder: dirname(record.dir) };
  });
}

/** Removes the worktree that a transfer came from, unless it holds more. A session that goes on gets it back. */
export async function release(host: EffectHost, transfer: BranchTransfer): Promise<void> {
  await withWorktreeLock(host, transfer, (repository, record) => removeIfWithin(repository, record, transfer.tip));
}
