import { accessSync, constants, lstatSync, readlinkSync, realpathSync, type BigIntStats } from 'node:fs';
import { dirname, join } from 'node:path';
import { git, type Place } from '../git.ts';
import { LARGEST_FILE } from '../snapshots.ts';

export const [PLAIN, EXECUTABLE, LINK] = ['100644', '100755', '120000'];
export const LARGEST_TRACKED = 100 * 1024 * 1024;

/** Some file systems keep times in steps of two seconds, so a file as new as this may change and keep its stamp. */
const RACY_MS = 2000;

/** A file's exact bytes, with no filter or conversion of line ends. */
export interface Version {
  id: string;
  mode: string;
  /** The permission bits, where the file itself was read. */
  bits?: number;
  /** `id` names only a description of the file. */
  unrecorded?: true;
}

/** `path` counts from the top of the work tree. A side with no version had no file. */
export interface Change {
  path: string;
  before?: Version;
  after?: Version;
  /** It was made after the run's process was lost, so it may be the user's. */
  unsure?: true;
}

export interface Seen {
  version?: Version;
  /** While the file has this stamp, it has that version. */
  stamp?: string;
  tracked?: boolean;
}

export function isSame(one: Version | undefined, other: Version | undefined): boolean {
  if (!one || !other) return one === other;
  return one.id === other.id && one.mode === other.mode && (one.bits ?? other.bits) === (other.bits ?? one.bits);
}

export const stampOf = (stats: BigIntStats | undefined): string =>
  stats ? [stats.size, stats.mtimeNs, stats.ctimeNs, stats.ino].join() : '';

/** Undefined also where a link or a file stands in place of one of its folders. `top` is a real path. */
export function statIn(top: string, path: string, folders = new Map<string, boolean>()): BigIntStats | undefined {
  const file = join(top, path);
  const folder = dirname(file);
  try {
    if (!folders.has(folder)) folders.set(folder, realpathSync(folder) === folder);
    return folders.get(folder) ? lstatSync(file, { bigint: true, throwIfNoEntry: false }) : undefined;
  } catch (error) {
    if (['ENOENT', 'ENOTDIR', 'ELOOP'].includes((error as NodeJS.ErrnoException).code!)) return undefined;
    throw error;
  }
}

export function storeBytes(store: Place, input: string | Buffer): Promise<string> {
  return git(store, ['hash-object', '-w', '--no-filters', '--stdin'], { input });
}

export async function bytesOf(place: Place, id: string, how = ['blob']): Promise<Buffer> {
  const pieces: Buffer[] = [];
  await git(place, ['cat-file', ...how, id], { write: (more) => pieces.push(more) });
  return Buffer.concat(pieces);
}

function whyUnrecorded(file: string, { size }: BigIntStats, tracked = false): string | undefined {
  if (size > (tracked ? LARGEST_TRACKED : LARGEST_FILE)) return 'Too large to compare';
  try {
    return void accessSync(file, constants.R_OK);
  } catch {
    return 'Not readable';
  }
}

const quoted = (path: string): string => `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

/** Stores the files as they are now. Only those are read whose stamps differ from the ones given. */
export async function readFiles(
  store: Place,
  top: string,
  files: ReadonlyMap<string, Seen>,
  signal?: AbortSignal,
): Promise<Map<string, Seen>> {
  const [now, folders, unread] = [new Map<string, Seen>(), new Map<string, boolean>(), new Map<string, Version>()];
  const settled = Date.now() - RACY_MS;
  for (const [path, seen] of files) {
    const [file, stats, { tracked }] = [join(top, path), statIn(top, path, folders), seen];
    if (!stats?.isFile() && !stats?.isSymbolicLink()) now.set(path, { tracked });
    else if (seen.stamp === stampOf(stats)) now.set(path, seen);
    else {
      const bits = Number(stats.mode) & 0o777;
      const version: Version = stats.isFile()
        ? { id: '', mode: bits & 0o100 ? EXECUTABLE : PLAIN, bits }
        : { id: await storeBytes(store, readlinkSync(file, 'buffer')), mode: LINK };
      const why = stats.isFile() && whyUnrecorded(file, stats, tracked);
      if (why) {
        const id = await storeBytes(store, `${why}: ${stats.size} bytes, written ${stats.mtime.toISOString()}.\n`);
        Object.assign(version, { id, unrecorded: true });
      } else if (stats.isFile()) unread.set(file, version);
      now.set(path, { version, tracked, stamp: stats.ctimeMs < settled ? stampOf(stats) : undefined });
    }
  }
  if (unread.size === 0) return now;
  const input = `${[...unread.keys()].map(quoted).join('\n')}\n`;
  const ids = (await git(store, ['hash-object', '-w', '--no-filters', '--stdin-paths'], { input, signal })).split('\n');
  for (const [at, version] of [...unread.values()].entries()) version.id = ids[at]!;
  return now;
}
