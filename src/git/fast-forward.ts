import { setTimeout as sleep } from 'node:timers/promises';
import { touchedFiles } from './diff.ts';
import { askGit, entriesOf, git, tryGit, type Place } from './git.ts';
import { headOfTarget, whyCannotMerge, type Target } from './merge-target.ts';
import { mergedTree } from './merged-tree.ts';
import { isAncestor, uncommitted, withIdentity } from './repository.ts';

/** Files are named from the repository's top. */
export type Landing =
  { status: 'merged' | 'conflicts'; files: string[] } | { status: 'skipped'; reason: string; files: string[] };

export const IN_THE_WAY = 'It touches files that have uncommitted changes.';

const TRIES = 10;
const LOCK_PAUSE_MS = 200;
/** After a cancel, git gets this long to finish writing files. Only a hook should take longer. */
const GRACE_MS = 10_000;

export const skipped = (reason: string, files: string[] = []): Landing => ({ status: 'skipped', reason, files });

/** A commit for the user's branch, so it is signed if theirs are. */
export async function commitOf(place: Place, tree: string, parents: string[], message: string): Promise<string> {
  const signing = (await askGit(place, ['config', '--type=bool', 'commit.gpgSign'])) === 'true' ? ['-S'] : [];
  const command = ['commit-tree', ...signing, ...parents.flatMap((parent) => ['-p', parent]), tree];
  return git(await withIdentity(place), command, { input: `${message}\n` });
}

/** The commit that HEAD should move to. */
async function combine(place: Place, head: string, branch: string, tip: string): Promise<string | Landing> {
  if (await isAncestor(place, head, tip)) return tip;
  const tree = await mergedTree(place, head, tip);
  if (typeof tree !== 'string') return { status: 'conflicts', files: tree };
  return commitOf(place, tree, [head, tip], `Merge branch '${branch}'`);
}

/** A file that is staged just as `target` has it is not in the way: a merge that was killed leaves those. */
export async function inTheWay(place: Target, files: string[], target: string): Promise<string[]> {
  if (place.isRefOnly) return [];
  const states = await uncommitted(place);
  const touched = files.filter((file) => states.has(file));
  if (touched.length === 0) return [];
  const unlike = new Set(entriesOf(await git(place, ['diff-index', '--cached', '--name-only', '-z', target])));
  return touched.filter((file) => states.get(file)![1] !== ' ' || unlike.has(file));
}

/** Gives git's error output. */
async function fastForward(place: Target, head: string, target: string, signal: AbortSignal): Promise<string> {
  signal.throwIfAborted();
  if (place.isRefOnly)
    return (await tryGit(place, ['update-ref', '-m', 'merge by Baton', `refs/heads/${place.branch}`, target, head]))
      .stderr;
  const late = new AbortController();
  const allowGrace = (): void => void setTimeout(() => late.abort(), GRACE_MS).unref();
  signal.addEventListener('abort', allowGrace);
  const options = ['--quiet', '--ff-only', '--no-squash', '--no-autostash', '--no-overwrite-ignore'];
  const { stderr } = await tryGit(place, ['merge', ...options, target], { signal: late.signal });
  signal.removeEventListener('abort', allowGrace);
  return stderr;
}

/** One try at moving HEAD from `head` to `target`. After `again`, the target must be computed again. */
export async function advance(
  place: Target,
  { head, target, tries }: { head: string; target: string; tries: number },
  signal: AbortSignal,
): Promise<'moved' | 'again' | Landing> {
  const stderr = await fastForward(place, head, target, signal);
  const now = await headOfTarget(place);
  if (now === target || (await isAncestor(place, target, now))) return 'moved';
  // An editor holds the index for a moment now and then, and the user may have just committed.
  if (tries === TRIES || (now === head && !stderr.includes('.lock'))) return skipped(stderr);
  return sleep(LOCK_PAUSE_MS, 'again' as const, { signal });
}

/**
 * Merges a branch into the target. The work tree is only ever fast-forwarded to a finished commit, so there is no
 * half-made merge to undo, and staged work stays staged.
 */
export async function land(place: Target, branch: string, tip: string, signal: AbortSignal): Promise<Landing> {
  for (let tries = 1; ; tries++) {
    const [reason, head] = await Promise.all([whyCannotMerge(place), headOfTarget(place)]);
    if (reason) return skipped(reason);
    if (await isAncestor(place, tip, head)) return { status: 'merged', files: [] };
    const target = await combine(place, head, branch, tip);
    if (typeof target !== 'string') return target;
    const files = await touchedFiles(place, head, target);
    const blocked = await inTheWay(place, files, target);
    if (blocked.length > 0) return skipped(IN_THE_WAY, blocked);
    const move = await advance(place, { head, target, tries }, signal);
    if (move !== 'again') return move === 'moved' ? { status: 'merged', files } : move;
  }
}
