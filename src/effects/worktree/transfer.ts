import { mkdirSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { bundle, unbundle } from '../../git/bundles.ts';
import { git } from '../../git/git.ts';
import { openRepository, tipOf, type Repository } from '../../git/repository.ts';
import { withLock } from '../../system/folder-lock.ts';
import type { EffectHost } from '../context.ts';
import { runFile } from '../run-files.ts';
import { openWorktree, removeIfWithin, returnLoans } from './lifecycle.ts';
import { folderOf, lockOf, recordFor, saveRecord, type WorktreeRecord } from './records.ts';

/** A worktree's branch on its way to another checkout. It names no path, since machines mount the store anywhere. */
export type Parcel = { runId: string; branch: string; base: string; tip: string };

const fileOf = (host: EffectHost, { runId, tip }: Parcel): string => runFile(host.dataDir, runId, tip, 'bundle');

async function holding<Result>(
  host: EffectHost,
  { runId, branch }: Pick<Parcel, 'runId' | 'branch'>,
  work: (repository: Repository, record: WorktreeRecord) => Promise<Result>,
): Promise<Result> {
  const [repository, dir] = [await openRepository(host.root, host.env), folderOf(host, branch)!];
  return withLock(lockOf(dir), () => work(repository, recordFor(dir, branch, runId)));
}

/** Puts a branch in the store, for a checkout that has the commit `known`. */
export function pack(host: EffectHost, runId: string, branch: string, known?: string): Promise<Parcel> {
  return holding(host, { runId, branch }, async (repository, record) => {
    const { base } = record;
    const tip = await tipOf(repository, branch);
    // Another step of the same session has sent it all.
    if (!tip && record.sent) return { runId, branch, base, tip: record.sent.tip };
    const parcel = { runId, branch, base, tip: tip ?? base };
    const file = fileOf(host, parcel);
    mkdirSync(dirname(file), { recursive: true });
    await bundle(repository, branch, known ?? base, file);
    saveRecord(record, { sent: { file, tip: parcel.tip } });
    return parcel;
  });
}

/** Leaves this checkout as if the agent had worked here. It is harmless to repeat. */
export function receive(
  host: EffectHost,
  parcel: Parcel,
  signal: AbortSignal,
): Promise<{ worktreeDir: string; folder: string }> {
  const { branch, base, tip } = parcel;
  return holding(host, parcel, async (repository, record) => {
    await unbundle(repository, branch, { file: fileOf(host, parcel), tip });
    record.base = base;
    await openWorktree(repository, record, signal);
    await returnLoans(repository, record);
    await git({ dir: record.dir, env: host.env }, ['merge', '--quiet', '--ff-only', '--no-squash', tip], { signal });
    return { worktreeDir: resolve(record.dir, repository.prefix), folder: dirname(record.dir) };
  });
}

/** Removes the worktree that a parcel came from, unless it holds more. A session that goes on gets it back. */
export async function release(host: EffectHost, parcel: Parcel): Promise<void> {
  await holding(host, parcel, (repository, record) => removeIfWithin(repository, record, parcel.tip));
}
