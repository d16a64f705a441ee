import { realpathSync } from 'node:fs';
import { join, posix, resolve } from 'node:path';
import { askGit, entriesOf, git, type Place } from '../git.ts';
import { copyIndex, QUIETLY, type SnapshotStore } from '../snapshots.ts';
import { checkedOut, convertedFiles } from './converted-files.ts';
import { isSame, LINK, readFiles, type Change, type Seen, type Version } from './versions.ts';

const STATUS = '--porcelain=v2 -z -uall --ignored=matching --ignore-submodules=all --no-renames --no-ahead-behind -b';
const TRACKED = /^1 .(.) \S+ \d+ (\d+) \d+ \w+ (\w+) (.*)$/s;
const UNMERGED = /^u (?:\S+ ){9}(.*)$/s;

export type Head = { commit?: string; branch?: string };

/** What stays the same from scan to scan. The index is a copy of the user's, and is never written again. */
export interface Origin {
  dir: string;
  top: string;
  prefix: string;
  index: string;
  /** Paths from the top. */
  leaveOut: string[];
  ignoresModes: boolean;
  /** See `convertedFiles`. */
  copies: Map<string, Seen>;
  sizes: Map<string, number>;
}

/** A folder at one moment, as its difference from the origin's index. */
export interface Scan {
  files: Map<string, Seen>;
  /** Ignored files and folders, and repositories within. */
  hidden: Set<string>;
  head: Head;
}

/** Without the repository's objects in sight, git writes each version to the store, which `git gc` cannot reach. */
export const alone = ({ dir, env, objectDir }: SnapshotStore): Place => ({
  dir,
  env,
  variables: { GIT_OBJECT_DIRECTORY: objectDir },
});

export const topOf = ({ dir, prefix }: SnapshotStore): string =>
  resolve(realpathSync(dir), prefix.replace(/[^/]+/g, '..'));

export async function takeOrigin(
  store: SnapshotStore,
  index: string,
  leaveOut: string[],
  signal: AbortSignal,
): Promise<Origin> {
  const { dir, env, prefix } = store;
  const [place, top] = [{ dir, env, index }, topOf(store)];
  const [settings = ''] = await Promise.all([
    askGit(place, ['config', '--type=bool-or-str', '--get-regexp', '^core\\.(autocrlf|filemode)$']),
    copyIndex(index, store),
  ]);
  const setting = (name: string): string | undefined =>
    settings
      .split('\n')
      .findLast((line) => line.startsWith(`core.${name} `))
      ?.split(' ')[1];
  await git(place, [...QUIETLY, 'update-index', '-q', '--unmerged', '--ignore-submodules', '--refresh'], { signal });
  const { toCopy, sizes } = await convertedFiles(place, (setting('autocrlf') ?? 'false') !== 'false', signal);
  const copies = await readFiles(alone(store), top, new Map(toCopy.map((path) => [path, { tracked: true }])), signal);
  const ignoresModes = setting('filemode') === 'false';
  const left = leaveOut.map((path) => prefix + path);
  return { dir, top, prefix, index, leaveOut: left, ignoresModes, copies, sizes: new Map(sizes) };
}

function isUnder(paths: ReadonlySet<string>, path: string): boolean {
  for (let at = path; at !== '.'; at = posix.dirname(at)) if (paths.has(at)) return true;
  return false;
}

async function status(
  { env }: Place,
  { dir, index, prefix, leaveOut }: Origin,
  signal: AbortSignal,
): Promise<Omit<Scan, 'files'> & { differing: Map<string, Version | undefined> }> {
  const args = [...QUIETLY, 'status', ...STATUS.split(' '), ...(prefix ? ['--', '.'] : [])];
  const [differing, hidden, head] = [new Map<string, Version | undefined>(), new Set<string>(), {} as Head];
  for (const line of entriesOf(await git({ dir, env, index }, args, { signal }))) {
    const [, inFolder, mode, id, path] = TRACKED.exec(line) ?? [];
    const [, about, value] = /^# branch\.(oid|head) ([^(].*)/.exec(line) ?? [];
    if (about) head[about === 'oid' ? 'commit' : 'branch'] = value;
    else if (path && inFolder !== '.') differing.set(path, /^1[02]/.test(mode!) ? { id: id!, mode: mode! } : undefined);
    else if (line.startsWith('u')) differing.set(UNMERGED.exec(line)![1]!, undefined);
    else if (/^(! |\? .*\/$)/s.test(line)) hidden.add(line.slice(2).replace(/\/$/, ''));
    else if (line.startsWith('?') && !differing.has(line.slice(2))) differing.set(line.slice(2), undefined);
  }
  const own = new Set(leaveOut);
  // A name that is not UTF-8 has lost bytes on its way here, and would seem to be that of a deleted file.
  for (const path of differing.keys()) if (isUnder(own, path) || path.includes('\uFFFD')) differing.delete(path);
  return { differing, hidden, head };
}

/**
 * One `git status`, and a read of the files that have changed since `last`. With `compares`, it also gives those
 * changes, and the store then has both sides of each.
 */
export async function scan(
  store: SnapshotStore,
  origin: Origin,
  last: Scan | undefined,
  compares: boolean,
  signal: AbortSignal,
): Promise<{ now: Scan; changes: Change[] }> {
  const { differing, hidden, head } = await status(store, origin, signal);
  // A file stays in sight once it was seen, so one that comes to be ignored has not been deleted.
  const watched = new Map(last?.files);
  for (const [path, indexed] of differing) if (!watched.has(path)) watched.set(path, { tracked: Boolean(indexed) });
  const files = await readFiles(alone(store), origin.top, watched, signal);
  const [changes, borrowed] = [[] as Change[], new Set<string>()];

  async function original(path: string): Promise<Version | undefined> {
    const [indexed, size] = [differing.get(path), origin.sizes.get(path)];
    if (origin.copies.has(path)) return origin.copies.get(path)!.version;
    if (indexed && size) return checkedOut({ dir: origin.top, env: store.env }, alone(store), path, indexed, size);
    if (indexed) borrowed.add(indexed.id);
    return indexed;
  }

  for (const [path, { version: after, tracked }] of files) {
    const seen = last?.files.get(path);
    // A file that is ignored no longer has not been added.
    if (last && compares && (seen || tracked || !isUnder(last.hidden, path))) {
      const before = seen ? seen.version : await original(path);
      if (origin.ignoresModes && before && after && after.mode !== LINK && before.mode !== LINK)
        after.mode = before.mode;
      if (!isSame(before, after)) changes.push({ path, before, after });
    }
    if (!after && !tracked) files.delete(path);
  }
  const pack = ['pack-objects', '--quiet', '--window=0', join(store.objectDir, 'pack', 'pack')];
  if (borrowed.size > 0) await git(store, pack, { input: `${[...borrowed].join('\n')}\n`, signal });
  return { now: { files, hidden, head }, changes };
}
