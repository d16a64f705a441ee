import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { land, skipped, type Landing } from '../../git/fast-forward.ts';
import { git } from '../../git/git.ts';
import { headOfTarget, type Target } from '../../git/merge-target.ts';
import { isAncestor, tipOf, uncommitted, type Repository } from '../../git/repository.ts';
import { allAs, landSquashed, squashedInto } from '../../git/squash.ts';
import { BatonError } from '../../model/errors.ts';
import { tryLock, withLock } from '../../system/folder-lock.ts';
import { refuseBroughtInCommits } from './brought.ts';
import { removeIfWithin, removeBorrowedConfig } from './lifecycle.ts';
import { lockOf, readRecord, saveRecord, type WorktreeRecord } from './records.ts';

interface Request {
  /** The folder of a branch's worktree, if it can have one. */
  folderOf(branch: string): string | undefined;
  /** Lands them all as one commit with this message. */
  squash?: string;
  /** The commits that a person has agreed to. A branch that has moved since is left. */
  shown?: ReadonlyMap<string, string>;
  signal: AbortSignal;
}

/** One merge at a time in a repository, whoever makes it. */
export const withMergeLock = <Result>(
  { commonDir }: Repository,
  work: () => Promise<Result>,
  signal?: AbortSignal,
): Promise<Result> => withLock(join(commonDir, 'baton-merge.lock'), work, signal);

function refusal(error: unknown): Landing {
  if (error instanceof BatonError) return skipped(error.message);
  throw error;
}

/** The commit to land, or why there is none. */
async function tipToLand(repository: Target, branch: string, record?: WorktreeRecord): Promise<string | Landing> {
  if (record) await removeBorrowedConfig(repository, record);
  const dir = record?.state === 'open' && record.dir;
  if (dir && existsSync(dir) && (await uncommitted({ dir, env: repository.env })).size > 0)
    return skipped(`Its worktree has uncommitted changes. Commit or discard them in ${dir}.`);
  if (dir && existsSync(dir)) await refuseBroughtInCommits({ dir, env: repository.env }, record);
  const tip = await tipOf(repository, branch);
  if (tip) return tip;
  if (record?.merged && (await isAncestor(repository, record.merged, await headOfTarget(repository))))
    return record.merged;
  return (await tipOf(repository, branch, 'remotes')) ?? skipped('There is no such branch.');
}

/** Lands branches in one go, and removes the worktrees of those that landed. No agent can enter one meanwhile. */
export async function landTogether(
  repository: Target,
  branches: string[],
  request: Request,
): Promise<Map<string, Landing>> {
  const [tips, landings] = [new Map<string, string>(), new Map<string, Landing>()];
  const records: WorktreeRecord[] = [];
  const unlocks: (() => void)[] = [];

  async function take(branch: string): Promise<string | Landing> {
    const dir = request.folderOf(branch);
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
      if (typeof tip !== 'string') landings.set(branch, tip);
      else if (request.shown?.has(branch) && request.shown.get(branch) !== tip)
        landings.set(branch, skipped('It has changed since it was shown.'));
      else tips.set(branch, tip);
    }
    const bases = new Map(records.filter(({ state }) => state === 'open').map(({ branch, base }) => [branch, base]));
    const landed = await landTips(repository, tips, bases, request).catch((error: unknown) =>
      allAs(tips, refusal(error)),
    );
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
async function removeMergedWorktree(repository: Target, record: WorktreeRecord, tip: string): Promise<void> {
  const head = await headOfTarget(repository);
  const merged = (await isAncestor(repository, tip, head)) ? tip : await squashedInto(repository, tip, head);
  if (!merged) return;
  saveRecord(record, { merged, target: repository.branch });
  await removeIfWithin(repository, record, merged === tip ? head : tip);
}

/** A branch whose start the target lacks, as after an amend or on another branch, lands as one commit of its own changes. */
async function landOne(
  target: Target,
  [branch, tip]: [string, string],
  bases: Map<string, string>,
  signal: AbortSignal,
): Promise<Landing> {
  const base = bases.get(branch);
  if (!base || (await isAncestor(target, base, await headOfTarget(target)))) return land(target, branch, tip, signal);
  const messages = ['log', '--reverse', '--no-merges', '--no-show-signature', '--format=%B', `${base}..${tip}`, '--'];
  const message = (await git(target, messages)).trim() || `Merge branch '${branch}'`;
  return (await landSquashed(target, new Map([[branch, tip]]), message, signal, bases)).get(branch)!;
}

async function landTips(
  target: Target,
  tips: Map<string, string>,
  bases: Map<string, string>,
  { squash, signal }: Request,
): Promise<Map<string, Landing>> {
  if (squash) return landSquashed(target, tips, squash, signal, bases);
  const landings = new Map<string, Landing>();
  for (const entry of tips) landings.set(entry[0], await landOne(target, entry, bases, signal));
  return landings;
}
