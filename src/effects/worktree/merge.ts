import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { land, skipped, type Landing } from '../../git/fast-forward.ts';
import { git } from '../../git/git.ts';
import { headOfTarget, targetOf, type Target } from '../../git/merge-target.ts';
import { fromWorkspace, isAncestor, openRepository, tipOf, uncommitted } from '../../git/repository.ts';
import { allAs, landSquashed, squashedInto } from '../../git/squash.ts';
import { BatonError } from '../../model/errors.ts';
import { branchesIn } from '../../model/steps/merge.ts';
import { tryLock, withLock } from '../../system/folder-lock.ts';
import { EffectFailure, type EffectHandler, type EffectHost } from '../context.ts';
import { commitBeforeBranching } from '../run-worktree/commit.ts';
import { destinationChooser } from './destination.ts';
import { lineOf, whatLanded, type LandingItem } from './landing-words.ts';
import { removeIfWithin, removeBorrowedConfig } from './lifecycle.ts';
import { folderOf, lockOf, readRecord, saveRecord, type WorktreeRecord } from './records.ts';

/** What landing some commits came to, for each of them. */
type Lander = (target: Target, tips: Map<string, string>, bases: Map<string, string>) => Promise<Map<string, Landing>>;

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
  const tip = await tipOf(repository, branch);
  if (tip) return tip;
  if (record?.merged && (await isAncestor(repository, record.merged, await headOfTarget(repository))))
    return record.merged;
  return (await tipOf(repository, branch, 'remotes')) ?? skipped('There is no such branch.');
}

/** Lands branches in one go, and removes the worktrees of those that landed. No agent can enter one meanwhile. */
async function landTogether(
  repository: Target,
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
    const bases = new Map(records.filter(({ state }) => state === 'open').map(({ branch, base }) => [branch, base]));
    const landed = await lander(repository, tips, bases).catch((error: unknown) => allAs(tips, refusal(error)));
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

const UNDECIDED = 'Nobody chose the branch to land on. Answer when asked, or name it in "into".';

export const merge: EffectHandler<'merge'> = {
  async run({ branches, failOnConflict = true, squash, into: named }, context) {
    const { host, signal } = context;
    const output: Record<Landing['status'], LandingItem[]> = { merged: [], conflicts: [], skipped: [] };
    const names = [...new Set(branchesIn(branches))];
    if (names.length === 0) return output;
    const [message, into] = [squash?.trim(), named?.trim()];
    if (message === '') throw new EffectFailure('"squash" is empty. Give the commit a message.');
    const repository = await openRepository(context.workspace, host.env);
    if (into !== undefined && !(await tipOf(repository, into)))
      throw new EffectFailure(`There is no branch "${into}" to merge into. Make it first, or correct "into".`);
    if (context.worktree) await commitBeforeBranching(context);
    const log = context.openLog();
    const faults: string[] = [];

    const lander: Lander = async (target, tips, bases) => {
      if (message) return landSquashed(target, tips, message, signal, bases);
      const landings = new Map<string, Landing>();
      for (const entry of tips) landings.set(entry[0], await landOne(target, entry, bases, signal));
      return landings;
    };

    function report(branch: string, { status, ...rest }: Landing, elsewhere?: string): void {
      const files = rest.files.map((file) => fromWorkspace(repository, file));
      const item = { branch, ...rest, files, ...(elsewhere && { into: elsewhere }) };
      output[status].push(item);
      log(`${lineOf(status, item)}\n`);
      if (status !== 'merged') faults.push(lineOf(status, item));
    }

    // A person is asked before the lock is taken, so that no other run waits for the answer.
    const choose = destinationChooser(repository, context);
    const groups = new Map<string | undefined, string[]>();
    for (const name of names) {
      const onto = into ?? (await choose(name));
      if (onto === null) report(name, skipped(UNDECIDED));
      else groups.set(onto, [...(groups.get(onto) ?? []), name]);
    }

    async function landAll(): Promise<void> {
      for (const [onto, all] of groups) {
        const target = await targetOf(repository, onto);
        const elsewhere = target.isRefOnly || target.dir !== repository.dir ? onto : undefined;
        for (const group of message ? [all] : all.map((name) => [name])) {
          signal.throwIfAborted();
          const landings = await landTogether(target, host, group, lander);
          for (const branch of group) report(branch, landings.get(branch)!, elsewhere);
        }
      }
    }
    await withLock(join(repository.commonDir, 'baton-merge.lock'), landAll, signal);
    if (faults.length > 0 && failOnConflict)
      throw new EffectFailure([...faults, ...whatLanded(output.merged, names.length)].join('\n'), output);
    return output;
  },
};
