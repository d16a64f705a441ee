import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { touchedFiles } from './diff.ts';
import { advance, commitOf, IN_THE_WAY, inTheWay, skipped, type Landing } from './fast-forward.ts';
import { entriesOf, git, type Place } from './git.ts';
import { headOfTarget, whyCannotMerge, type Target } from './merge-target.ts';
import { mergedTree, type MergedTree } from './merged-tree.ts';
import { isAncestor, withIdentity, type Repository } from './repository.ts';

/** All are by branch. A base is the commit that a worktree's changes were shown against. */
type Tips = Map<string, string>;
type Bases = ReadonlyMap<string, string>;
type Landings = Map<string, Landing>;

export const allAs = (tips: Tips, landing: Landing): Landings =>
  new Map([...tips.keys()].map((name) => [name, landing]));

/**
 * Git's history does not say what a squashed commit holds, so each line here names a tip and a commit that has its work.
 * A line is written before HEAD moves, and counts only while that commit is in HEAD's history.
 */
const ledgerOf = ({ commonDir }: Repository): string => join(commonDir, 'baton-squashed');

/** The commit in the history of `head` that `tip` was squashed into. */
export async function squashedInto(repository: Repository, tip: string, head: string): Promise<string | undefined> {
  const ledger = existsSync(ledgerOf(repository)) ? readFileSync(ledgerOf(repository), 'utf8') : '';
  for (const [, commit] of ledger.matchAll(new RegExp(`${tip} (\\w+)\\n`, 'g')))
    if (await isAncestor(repository, commit!, head)) return commit;
  return undefined;
}

const scratchCommit = (place: Place, tree: string, parents: string[]): Promise<string> =>
  git(place, ['commit-tree', '--no-gpg-sign', ...parents.flatMap((parent) => ['-p', parent]), '-m', 'Trial', tree]);

/** Merges only what `tip` changed since `base`, where a plain merge would bring the commits before that too. */
async function mergeSince(place: Place, head: string, tip: string, base: string): Promise<MergedTree> {
  const onBase = (commit: string): Promise<string> => scratchCommit(place, `${commit}^{tree}`, [base]);
  return mergedTree(place, await onBase(head), await onBase(tip));
}

/** Merges each tip in turn into commits that no branch will have, and gives the last of those. */
async function trialMerge(
  repository: Repository,
  head: string,
  tips: Tips,
  bases: Bases,
  landings: Landings,
): Promise<string> {
  const place = await withIdentity(repository);
  let last = head;
  for (const [branch, tip] of tips) {
    const base = bases.get(branch);
    const isWhole = !base || (await isAncestor(place, base, last));
    const tree = await (isWhole ? mergedTree(place, last, tip) : mergeSince(place, last, tip, base));
    if (typeof tree !== 'string') landings.set(branch, { status: 'conflicts', files: tree });
    else {
      landings.set(branch, { status: 'merged', files: await touchedFiles(place, last, tree) });
      last = await scratchCommit(place, tree, isWhole ? [last, tip] : [last]);
    }
  }
  return last;
}

/** Git refuses the whole commit for one file that is in its way, so ignored ones too must be found beforehand. */
async function obstacles(repository: Target, files: string[], target: string): Promise<Set<string>> {
  if (repository.isRefOnly) return new Set();
  const listing = ['ls-files', '--others', '--directory', '--no-empty-directory', '-z'];
  const untracked = entriesOf(await git(repository, listing));
  const meets = (file: string, entry: string): boolean =>
    entry.startsWith(`${file}/`) ||
    `${file}/`.startsWith(`${entry}/`) ||
    (entry.endsWith('/') && file.startsWith(entry) && existsSync(join(repository.dir, file)));
  const covered = files.filter((file) => untracked.some((entry) => meets(file, entry)));
  return new Set([...covered, ...(await inTheWay(repository, files, target))]);
}

/** Fills in `landings`, and gives a scratch commit with all the branches that can land: `head`, if they add nothing. */
async function plan(repository: Target, head: string, tips: Tips, bases: Bases, landings: Landings): Promise<string> {
  const last = await trialMerge(repository, head, tips, bases, landings);
  const files = await touchedFiles(repository, head, last);
  if (files.length === 0) return head;
  const blocked = await obstacles(repository, files, last);
  if (blocked.size === 0) return last;
  const rest: Tips = new Map();
  for (const [branch, tip] of tips) {
    const { status, files: touched } = landings.get(branch)!;
    const own = touched.filter((file) => blocked.has(file));
    if (status === 'merged' && own.length > 0) landings.set(branch, skipped(IN_THE_WAY, own));
    else rest.set(branch, tip);
  }
  return plan(repository, head, rest, bases, landings);
}

async function notLanded(repository: Repository, tips: Tips, head: string): Promise<Tips> {
  const fresh: Tips = new Map();
  for (const [branch, tip] of tips)
    if (!(await isAncestor(repository, tip, head)) && !(await squashedInto(repository, tip, head)))
      fresh.set(branch, tip);
  return fresh;
}

/** What landing the branches in turn would come to. It moves nothing. */
export async function foresee(target: Target, tips: Tips, bases: Bases): Promise<Landings> {
  const [head, landings] = [await headOfTarget(target), allAs(tips, { status: 'merged', files: [] })];
  await plan(target, head, await notLanded(target, tips, head), bases, landings);
  return landings;
}

/** Lands all the branches that merge cleanly as one commit, by a fast-forward. The caller has the lock on merging. */
export async function landSquashed(
  repository: Target,
  tips: Tips,
  message: string,
  signal: AbortSignal,
  bases: Bases = new Map(),
): Promise<Landings> {
  for (let tries = 1; ; tries++) {
    const [reason, head] = await Promise.all([whyCannotMerge(repository), headOfTarget(repository)]);
    if (reason) return allAs(tips, skipped(reason));
    const landings = allAs(tips, { status: 'merged', files: [] });
    const fresh = await notLanded(repository, tips, head);
    const last = await plan(repository, head, fresh, bases, landings);
    const target = last === head ? head : await commitOf(repository, `${last}^{tree}`, [head], message);
    const taken: Tips = new Map([...fresh].filter(([branch]) => landings.get(branch)!.status === 'merged'));
    appendFileSync(ledgerOf(repository), [...taken.values()].map((tip) => `${tip} ${target}\n`).join(''));
    const move = target === head ? 'moved' : await advance(repository, { head, target, tries }, signal);
    if (move !== 'again') return move === 'moved' ? landings : new Map([...landings, ...allAs(taken, move)]);
  }
}
