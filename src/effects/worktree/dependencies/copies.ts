import { lstatSync, mkdirSync, readFileSync, realpathSync, renameSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import pLimit from 'p-limit';
import writeFileAtomic from 'write-file-atomic';
import { copyApart } from '../../../system/copy-apart.ts';
import { manifestOf } from '../records.ts';
import { isCache, isOwnFolder, scanCopy, scanOriginal, type Fingerprints } from './packages.ts';

/** Describes the copy of the dependencies that a folder holds. It lies beside the folder, and only while the copy is whole. */
export interface Manifest {
  /** Each `node_modules`, from the top. */
  folders: string[];
  /** The fingerprints that each entry and its original had when it was copied. */
  entries: Record<string, [copy: string, original: string]>;
}

/** A copy that has just been moved into a worktree, and how it is now. */
export type Used = { manifest: Manifest; found: Fingerprints };

const AT_ONCE = 4;

export const remove = (path: string): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 2 });

export function readManifest(holder: string): Manifest | undefined {
  try {
    return JSON.parse(readFileSync(manifestOf(holder), 'utf8')) as Manifest;
  } catch {
    return undefined;
  }
}

export function writeManifest(holder: string, manifest: Manifest): void {
  writeFileAtomic.sync(manifestOf(holder), JSON.stringify(manifest), { fsync: false });
}

/** Whether something was installed, removed or edited in the copy. The `.gitignore` of a `node_modules` is Baton's. */
export function isAltered({ manifest: { entries }, found }: Used): boolean {
  return [...found.keys(), ...Object.keys(entries)].some(
    (entry) => found.get(entry) !== entries[entry]?.[0] && !isCache(entry) && !entry.endsWith('/.gitignore'),
  );
}

/** The manifest goes first, so that after a kill neither folder passes for whole. What `wanted` lacks is dropped. */
export async function moveCopy(from: string, to: string, { folders }: Manifest, wanted = folders): Promise<void> {
  rmSync(manifestOf(from), { force: true });
  for (const folder of folders.filter((folder) => isOwnFolder(from, folder))) {
    if (!wanted.includes(folder)) await remove(join(from, folder));
    else {
      await remove(join(to, folder));
      mkdirSync(dirname(join(to, folder)), { recursive: true });
      renameSync(join(from, folder), join(to, folder));
    }
  }
}

/** Makes `folders` of a worktree equal to those of `source`, and copies only the packages in which they differ. */
export async function refreshCopy(
  source: string,
  dir: string,
  folders: string[],
  used: Used | undefined,
  signal: AbortSignal,
): Promise<{ copied: number; total: number }> {
  const copies = [...folders, ''].map((folder) => ({
    from: realpathSync(join(source, folder)),
    to: join(dir, folder),
  }));
  for (const folder of folders) if (!used || !isOwnFolder(dir, folder)) await remove(join(dir, folder));
  for (const folder of folders) mkdirSync(join(dir, folder), { recursive: true });
  const originals = await scanOriginal(folders, copies);
  // The source may be a run's worktree. What is untouched there counts as the user's, so one copy serves for both.
  const inherited = readManifest(source)?.entries ?? {};
  for (const [entry, now] of originals) if (inherited[entry]?.[0] === now) originals.set(entry, inherited[entry][1]);

  const entries: Manifest['entries'] = {};
  const stale: string[] = [];
  for (const [entry, now] of used?.found ?? []) {
    const [copy, original] = used!.manifest.entries[entry] ?? [];
    if (copy === now && original === originals.get(entry) && !holdsJunction(dir, entry))
      entries[entry] = [copy, original!];
    else if (folders.some((folder) => entry.startsWith(`${folder}/`))) stale.push(entry);
  }
  const missing = [...originals.keys()].filter((entry) => !entries[entry]);
  await each(stale, signal, (entry) => remove(join(dir, entry)));
  await each(missing, signal, (entry) => {
    const index = folders.findIndex((folder) => entry.startsWith(`${folder}/`));
    return copyApart(join(copies[index]!.from, entry.slice(folders[index]!.length)), join(dir, entry), copies);
  });
  for (const [entry, copy] of await scanCopy(dir, folders, missing))
    if (lstatSync(join(dir, entry), { throwIfNoEntry: false })) entries[entry] = [copy, originals.get(entry)!];
  writeManifest(dir, { folders, entries });
  return { copied: missing.length, total: originals.size };
}

/** A junction names an absolute path, so it does not survive a move. Workspaces and the stores have them. */
function holdsJunction(dir: string, entry: string): boolean {
  return process.platform === 'win32' && (/\/\.(pnpm|store|bun)\//.test(entry) || !isOwnFolder(dir, entry));
}

/** Nothing is under way once this has failed. */
async function each(entries: string[], signal: AbortSignal, work: (entry: string) => Promise<void>): Promise<void> {
  const limit = pLimit(AT_ONCE);
  const jobs = entries.map((entry) => limit(() => (signal.throwIfAborted(), work(entry))));
  await Promise.allSettled(jobs);
  await Promise.all(jobs);
}
