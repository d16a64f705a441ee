import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { touchedFiles } from './diff.ts';
import {
  advance,
  commitOf,
  whyCannotMerge,
  IN_THE_WAY,
  inTheWay,
  mergedTree,
  skipped,
  type Landing,
} from './fast-forward.ts';
import { entriesOf, git } from './git.ts';
import { headOf, isAncestor, withIdentity, type Repository } from './repository.ts';

/** Both are by branch. */
type Tips = Map<string, string>;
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

/** Merges each tip in turn into commits that no branch will have, and gives the last of those. */
async function trialMerge(repository: Repository, head: string, tips: Tips, landings: Landings): Promise<string> {
  const place = await withIdentity(repository);
  let last = head;
  for (const [branch, tip] of tips) {
    const tree = await mergedTree(place, last, tip);
    if (typeof tree !== 'string') landings.set(branch, tree);
    else {
      landings.set(branch, { status: 'merged', files: await touchedFiles(place, last, tree) });
      last = await git(place, ['commit-tree', '-p', last, '-p', tip, '-m', 'Trial', tree]);
    }
  }
  return last;
}

/** Git refuses the whole commit for one file that is in its way, so ignored ones too must be found beforehand. */
async function obstacles(repository: Repository, files: string[], target: string): Promise<Set<string>> {
  const listing = ['ls-files', '--others', '--directory', '--no-empty-directory', '-z'];
  const untracked = entriesOf(await git(repository, listing));
  const meets = (file: string, entry: string): boolean =>
    entry.startsWith(`${file}/`) ||
    `${file}/`.startsWith(`${entry}/`) ||
    (entry.endsWith('/') && file.startsWith(entry) && existsSync(join(repository.dir, file)));
  const covered = files.filter((file) => untracked.some((entry) => meets(file, entry)));
  return new Set([...covered, ...(await inTheWay(repository, files, target))]);
}

/** Fills in `landings`, and gives the commit with all the branches that can land: `head`, if they add nothing. */
async function plan(
  repository: Repository,
  head: string,
  tips: Tips,
  message: string,
  landings: Landings,
): Promise<string> {
  const last = await trialMerge(repository, head, tips, landings);
  const files = await touchedFiles(repository, head, last);
  if (files.length === 0) return head;
  const blocked = await obstacles(repository, files, last);
  if (blocked.size === 0) return commitOf(repository, `${last}^{tree}`, [head], message);
  const rest: Tips = new Map();
  for (const [branch, tip] of tips) {
    const { status, files: touched } = landings.get(branch)!;
    const own = touched.filter((file) => blocked.has(file));
    if (status === 'merged' && own.length > 0) landings.set(branch, skipped(IN_THE_WAY, own));
    else rest.set(branch, tip);
  }
  return plan(repository, head, rest, message, landings);
}

/** Lands all the branches that merge cleanly as one commit, by a fast-forward. The caller has the lock on merging. */
export async function landSquashed(
  repository: Repository,
  tips: Tips,
  message: string,
  signal: AbortSignal,
): Promise<Landings> {
  for (let tries = 1; ; tries++) {
    const [reason, head] = await Promise.all([whyCannotMerge(repository), headOf(repository)]);
    if (reason) return allAs(tips, skipped(reason));
    const landings = allAs(tips, { status: 'merged', files: [] });
    const fresh: Tips = new Map();
    for (const [branch, tip] of tips)
      if (!(await isAncestor(repository, tip, head)) && !(await squashedInto(repository, tip, head)))
        fresh.set(branch, tip);
    const target = await plan(repository, head, fresh, message, landings);
    const taken: Tips = new Map([...fresh].filter(([branch]) => landings.get(branch)!.status === 'merged'));
    appendFileSync(ledgerOf(repository), [...taken.values()].map((tip) => `${tip} ${target}\n`).join(''));
    const move = target === head ? 'moved' : await advance(repository, { head, target, tries }, signal);
    if (move !== 'again') return move === 'moved' ? landings : new Map([...landings, ...allAs(taken, move)]);
  }
}
