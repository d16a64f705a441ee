import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { land, skipped, type Landing } from '../../git/fast-forward.ts';
import {
  fromWorkspace,
  headOf,
  isAncestor,
  openRepository,
  tipOf,
  uncommitted,
  type Repository,
} from '../../git/repository.ts';
import { allAs, landSquashed, squashedInto } from '../../git/squash.ts';
import { BatonError } from '../../model/errors.ts';
import { branchesIn } from '../../model/steps/merge.ts';
import { tryLock, withLock } from '../../system/folder-lock.ts';
import { EffectFailure, type EffectHandler, type EffectHost } from '../context.ts';
import { removeIfWithin, removeBorrowedConfig } from './lifecycle.ts';
import { folderOf, lockOf, readRecord, saveRecord, type WorktreeRecord } from './records.ts';

type Item = { branch: string; files: string[]; reason?: string };

/** What landing some commits came to, for each of them. */
type Lander = (tips: Map<string, string>) => Promise<Map<string, Landing>>;

function refusal(error: unknown): Landing {
  if (error instanceof BatonError) return skipped(error.message);
  throw error;
}

/** The commit to land, or why there is none. */
async function tipToLand(repository: Repository, branch: string, record?: WorktreeRecord): Promise<string | Landing> {
  if (record) await removeBorrowedConfig(repository, record);
  const dir = record?.state === 'open' && record.dir;
  if (dir && existsSync(dir) && (await uncommitted({ dir, env: repository.env })).size > 0)
    return skipped(`Its worktree has uncommitted changes. Commit or discard them in ${dir}.`);
  const tip = await tipOf(repository, branch);
  if (tip) return tip;
  if (record?.merged && (await isAncestor(repository, record.merged, 'HEAD'))) return record.merged;
  return (await tipOf(repository, branch, 'remotes')) ?? skipped('There is no such branch.');
}

/** Lands branches in one go, and removes the worktrees of those that landed. No agent can enter one meanwhile. */
async function landTogether(
  repository: Repository,
  host: EffectHost,
  branches: string[],
  lander: Lander,
): Promise<Map<string, Landing>> {
  const [tips, landings] = [new Map<string, string>(), new Map<string, Landing>()];
  const records: WorktreeRecord[] = [];
  const unlocks: (() => void)[] = [];

  async function take(branch: string): Promise<string | Landing> {
    const dir = folderOf(host, branch);
    if (!dir || !readRecord(dir)) return tipToLand(repository, branch);
    const unlock = tryLock(lockOf(dir));
    if (!unlock) return skipped('An agent is still working on it.');
    unlocks.push(unlock);
    const record = readRecord(dir)!;
    records.push(record);
    return tipToLand(repository, branch, record);
  }

  try {
    for (const branch of branches) {
      const tip = await take(branch).catch(refusal);
      if (typeof tip === 'string') tips.set(branch, tip);
      else landings.set(branch, tip);
    }
    const landed = await lander(tips).catch((error: unknown) => allAs(tips, refusal(error)));
    for (const [branch, landing] of landed) landings.set(branch, landing);
    for (const record of records.filter(({ branch }) => landings.get(branch)?.status === 'merged'))
      await removeMergedWorktree(repository, record, tips.get(record.branch)!).catch((error: unknown) =>
        landings.set(record.branch, refusal(error)),
      );
    return landings;
  } finally {
    for (const unlock of unlocks) unlock();
  }
}

/** A squashed `tip` is no ancestor of HEAD, though HEAD has all its changes. */
async function removeMergedWorktree(repository: Repository, record: WorktreeRecord, tip: string): Promise<void> {
  const head = await headOf(repository);
  const merged = (await isAncestor(repository, tip, head)) ? tip : await squashedInto(repository, tip, head);
  if (!merged) return;
  saveRecord(record, { merged });
  await removeIfWithin(repository, record, merged === tip ? head : tip);
}

function lineOf(status: Landing['status'], { branch, files, reason }: Item): string {
  const named = files.slice(0, 10).join(', ') + (files.length > 10 ? ', …' : '');
  if (status === 'merged') return `Merged ${branch}${named && ` (${named})`}`;
  if (status === 'conflicts') return `${branch} conflicts in ${named}. Merge it by hand.`;
  return `Skipped ${branch}. ${reason}${named && ` (${named})`}`;
}

export const merge: EffectHandler<'merge'> = {
  async run({ branches, failOnConflict = true, squash }, context) {
    const { host, signal } = context;
    const output: Record<Landing['status'], Item[]> = { merged: [], conflicts: [], skipped: [] };
    const names = [...new Set(branchesIn(branches))];
    if (names.length === 0) return output;
    const message = squash?.trim();
    if (message === '') throw new EffectFailure('"squash" is empty. Give the commit a message.');
    const repository = await openRepository(host.root, host.env);
    const log = context.openLog();
    const faults: string[] = [];

    const lander: Lander = async (tips) => {
      if (message) return landSquashed(repository, tips, message, signal);
      const landings = new Map<string, Landing>();
      for (const [branch, tip] of tips) landings.set(branch, await land(repository, branch, tip, signal));
      return landings;
    };

    function report(branch: string, { status, ...rest }: Landing): void {
      const item = { branch, ...rest, files: rest.files.map((file) => fromWorkspace(repository, file)) };
      output[status].push(item);
      log(`${lineOf(status, item)}\n`);
      if (status !== 'merged') faults.push(lineOf(status, item));
    }

    async function landAll(): Promise<void> {
      for (const group of message ? [names] : names.map((name) => [name])) {
        signal.throwIfAborted();
        const landings = await landTogether(repository, host, group, lander);
        for (const branch of group) report(branch, landings.get(branch)!);
      }
    }
    await withLock(join(repository.commonDir, 'baton-merge.lock'), landAll, signal);
    if (faults.length > 0 && failOnConflict) throw new EffectFailure(faults.join('\n'), output);
    return output;
  },
};
