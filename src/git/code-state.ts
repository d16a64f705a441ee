import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { lstat, readFile, readlink } from 'node:fs/promises';
import { join } from 'node:path';
import { askGit, entriesOf, git, type Place } from './git.ts';
import { LARGEST_FILE } from './snapshots.ts';

/** Past this many uncommitted files or bytes, a file is known by its size and time alone. */
const [MOST_FILES_READ, MOST_BYTES_READ] = [2000, 64 * 1024 * 1024];
const FIELDS_BEFORE_PATH: Record<string, number> = { '1': 8, u: 10, '?': 1 };
const [GONE, AS_IN] = ['gone', 'as in '];

/** A work tree's files, as its commit and what differs from that. It holds digests, and no file's content. */
export interface CodeState {
  /** Left out before the first commit, and outside git. */
  commit?: string;
  /** Left out where `HEAD` is detached. */
  branch?: string;
  /** Each file that differs from the commit, by its path from the top, with its version and its change time. */
  dirty: [path: string, version: string, changedAt: number][];
}

/** Git's own mode and id, unless a filter stands between the file and its blob. */
const blobOf = (mode: string, bytes: Buffer): string =>
  `${mode} ${hash('sha1', Buffer.concat([Buffer.from(`blob ${bytes.length}\0`), bytes]))}`;

async function versionOf(place: Place, path: string, budget: { bytes: number }): Promise<[string, number]> {
  const file = join(place.dir, path);
  const stats = await lstat(file).catch(() => undefined);
  if (!stats) return [GONE, 0];
  if (stats.isDirectory()) {
    if (!existsSync(join(file, '.git'))) return [GONE, 0];
    const { commit, dirty } = await readCodeState({ ...place, dir: file });
    return [hash('sha1', JSON.stringify([commit, dirty.map(([name, version]) => [name, version])])), 0];
  }
  const stamp = `${stats.size} ${stats.mtimeMs}`;
  const read = async (): Promise<string> => {
    if (stats.isSymbolicLink()) return blobOf('120000', await readlink(file, 'buffer'));
    if (!stats.isFile() || stats.size >= Math.min(LARGEST_FILE, budget.bytes)) return stamp;
    budget.bytes -= stats.size;
    return blobOf(stats.mode & 0o100 ? '100755' : '100644', await readFile(file));
  };
  return [await read().catch(() => stamp), stats.ctimeMs];
}

export async function versionsOf(place: Place, paths: string[], signal?: AbortSignal): Promise<CodeState['dirty']> {
  const versions: CodeState['dirty'] = [];
  const budget = { bytes: paths.length <= MOST_FILES_READ ? MOST_BYTES_READ : 0 };
  for (const path of paths.toSorted()) {
    signal?.throwIfAborted();
    versions.push([path, ...(await versionOf(place, path, budget))]);
  }
  return versions;
}

/**
 * The files that `git status` passes over, as assume-unchanged or skip-worktree, with their versions in the index.
 * Those that a sparse checkout leaves out are not among them.
 */
async function unwatchedIn(place: Place, signal?: AbortSignal): Promise<[string, string][]> {
  return entriesOf(await git(place, ['ls-files', '-v', '--stage', '-z'], { signal })).flatMap((entry) => {
    const [, tag, version, path] = /^([hsS]) (1[02]\d+ \w+) 0\t(.*)$/s.exec(entry) ?? [];
    return path && (tag === 'h' || existsSync(join(place.dir, path))) ? [[path, version!]] : [];
  });
}

/** Costs one `git status` and one reading of the index. `place` is the top of a work tree, and `counts` is given paths from there. */
export async function readCodeState(
  place: Place,
  counts: (path: string) => boolean = () => true,
  signal?: AbortSignal,
): Promise<CodeState> {
  const how = ['--porcelain=v2', '-z', '--branch', '--no-ahead-behind', '--no-renames', '--untracked-files=all'];
  const entries = entriesOf(await git(place, ['status', ...how, '--ignore-submodules=none'], { signal }));
  const header = (name: string, none: string): string | undefined => {
    const value = entries.find((entry) => entry.startsWith(`# branch.${name} `))?.split(' ')[2];
    return value === none ? undefined : value;
  };
  const committed = new Map<string, string | undefined>();
  for (const entry of entries.filter((each) => !each.startsWith('#'))) {
    const fields = entry.split(' ');
    const path = fields.slice(FIELDS_BEFORE_PATH[fields[0]!]).join(' ').replace(/\/$/, '');
    const inHead = fields[3] === '000000' ? GONE : `${fields[3]} ${fields[6]}`;
    if (counts(path)) committed.set(path, fields[0] === '1' ? inHead : committed.get(path));
  }
  for (const [path, version] of await unwatchedIn(place, signal))
    if (counts(path) && !committed.has(path)) committed.set(path, version);
  const versions = await versionsOf(place, [...committed.keys()], signal);
  const dirty = versions.filter(([path, version]) => version !== committed.get(path));
  return { commit: header('oid', '(initial)'), branch: header('head', '(detached)'), dirty };
}

/** Names each file's version in a state. Equal names mean equal content. */
export function versionsIn({ commit, dirty }: CodeState): (path: string) => string {
  const versions = new Map(dirty.map(([path, version]) => [path, version]));
  return (path) => versions.get(path) ?? `${AS_IN}${commit}`;
}

/** Tells whether a file has a version that `versionsIn` once named. The commit may have moved on without touching it. */
export function versionTest(place: Place, now: CodeState): (path: string, version: string) => Promise<boolean> {
  const versionOf = versionsIn(now);
  const differing = new Map<string, Promise<Set<string> | undefined>>();
  async function filesSince(commit: string): Promise<Set<string> | undefined> {
    const isKnown = (await askGit(place, ['cat-file', '-e', '--end-of-options', commit])) !== undefined;
    return isKnown && now.commit ? new Set(await filesBetween(place, { commit, dirty: [] }, now)) : undefined;
  }
  return async (path, version) => {
    if (version === versionOf(path)) return true;
    const commit = version.startsWith(AS_IN) ? version.slice(AS_IN.length) : undefined;
    if (commit === undefined || commit === String(now.commit)) return false;
    if (!differing.has(commit)) differing.set(commit, filesSince(commit));
    return (await differing.get(commit))?.has(path) === false;
  };
}

/** The two versions of each file that differs between two commits. Empty where git no longer has one of them. */
async function betweenCommits(place: Place, from?: string, to?: string): Promise<Map<string, [string, string]>> {
  const pairs = new Map<string, [string, string]>();
  if (from === to || !from || !to) return pairs;
  const asked = ['diff-tree', '-r', '--raw', '--no-renames', '-z', '--end-of-options', from, to];
  const fields = entriesOf((await askGit(place, asked)) ?? '');
  const version = (mode?: string, id?: string): string => (mode === '000000' ? GONE : `${mode} ${id}`);
  for (let at = 0; at < fields.length; at += 2) {
    const [oldMode, newMode, oldId, newId] = fields[at]!.slice(1).split(' ');
    pairs.set(fields[at + 1]!, [version(oldMode, oldId), version(newMode, newId)]);
  }
  return pairs;
}

/** The paths whose content differs between two states of one work tree. */
export async function filesBetween(place: Place, from: CodeState, to: CodeState): Promise<string[]> {
  const pairs = await betweenCommits(place, from.commit, to.commit);
  const [before, after] = [from, to].map(({ dirty }) => new Map(dirty.map(([path, version]) => [path, version])));
  return [...new Set([...pairs.keys(), ...before!.keys(), ...after!.keys()])]
    .filter((path) => (before!.get(path) ?? pairs.get(path)?.[0]) !== (after!.get(path) ?? pairs.get(path)?.[1]))
    .sort();
}
