import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { land, type Landing } from '../git/land.ts';
import { fromWorkspace, headOf, isAncestor, openRepository, tipOf, uncommitted } from '../git/repository.ts';
import type { Repository } from '../git/repository.ts';
import { BatonError } from '../model/errors.ts';
import { branchesIn } from '../model/merge-step.ts';
import { EffectFailure, type EffectContext, type EffectHandler } from './context.ts';
import { tryLock, withLock } from './folder-lock.ts';
import { removeIfWithin, returnLoans } from './worktree-life.ts';
import { folderOf, lockOf, readRecord, saveRecord, type WorktreeRecord } from './worktree-records.ts';

type Item = { branch: string; files: string[]; reason?: string };

const skipped = (reason: string): Landing => ({ status: 'skipped', reason, files: [] });

async function landNamed(repository: Repository, branch: string, signal: AbortSignal): Promise<Landing> {
  const tip = (await tipOf(repository, branch)) ?? (await tipOf(repository, branch, 'remotes'));
  return tip ? land(repository, branch, tip, signal) : skipped('There is no such branch.');
}

async function landOwn(repository: Repository, record: WorktreeRecord, signal: AbortSignal): Promise<Landing> {
  const { dir, branch } = record;
  await returnLoans(repository, record);
  if (record.state === 'open' && existsSync(dir) && (await uncommitted({ dir, env: repository.env })).size > 0)
    return skipped(`Its worktree has uncommitted changes. Commit or discard them in ${dir}.`);
  const tip = await tipOf(repository, branch);
  const wasMerged = !tip && record.merged && (await isAncestor(repository, record.merged, 'HEAD'));
  const landing: Landing = wasMerged ? { status: 'merged', files: [] } : await landNamed(repository, branch, signal);
  if (landing.status !== 'merged') return landing;
  saveRecord(record, { merged: tip ?? record.merged });
  await removeIfWithin(repository, record, await headOf(repository));
  return landing;
}

async function landBranch(repository: Repository, branch: string, { host, signal }: EffectContext): Promise<Landing> {
  const dir = folderOf(host, branch);
  if (!dir || !readRecord(dir)) return landNamed(repository, branch, signal);
  const unlock = tryLock(lockOf(dir));
  if (!unlock) return skipped('An agent is still working on it.');
  return landOwn(repository, readRecord(dir)!, signal).finally(unlock);
}

function lineOf(status: Landing['status'], { branch, files, reason }: Item): string {
  const named = files.slice(0, 10).join(', ') + (files.length > 10 ? ', …' : '');
  if (status === 'merged') return `Merged ${branch}${named && ` (${named})`}`;
  if (status === 'conflicts') return `${branch} conflicts in ${named}. Merge it by hand.`;
  return `Skipped ${branch}. ${reason}${named && ` (${named})`}`;
}

export const merge: EffectHandler<'merge'> = {
  async run({ branches, failOnConflict = true }, context) {
    const { host, signal } = context;
    const output: Record<Landing['status'], Item[]> = { merged: [], conflicts: [], skipped: [] };
    const names = new Set(branchesIn(branches));
    if (names.size === 0) return output;
    const repository = await openRepository(host.root, host.env);
    const log = context.openLog();
    const faults: string[] = [];

    async function landAll(): Promise<void> {
      for (const branch of names) {
        signal.throwIfAborted();
        const { status, ...rest } = await landBranch(repository, branch, context).catch((error: unknown) => {
          if (error instanceof BatonError) return skipped(error.message);
          throw error;
        });
        const item = { branch, ...rest, files: rest.files.map((file) => fromWorkspace(repository, file)) };
        output[status].push(item);
        log(`${lineOf(status, item)}\n`);
        if (status !== 'merged') faults.push(lineOf(status, item));
      }
    }
    await withLock(join(repository.commonDir, 'baton-merge.lock'), landAll, signal);
    if (faults.length > 0 && failOnConflict) throw new EffectFailure(faults.join('\n'), output);
    return output;
  },
};
