import { createHash } from 'node:crypto';
import { lstatSync, readdirSync, realpathSync, type Dirent } from 'node:fs';
import { join, sep } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { hoistedFor, leadOf, type Counterpart } from '../../../system/copy-apart.ts';

/** For each entry of some `node_modules`, by its path from the top, a text that changes with any write within it. */
export type Fingerprints = Map<string, string>;

/** Folders of packages: scopes, and the stores of pnpm, Yarn and Bun. */
const GROUP = /^(@.*|\.pnpm|\.store|\.bun)$/;
const CACHE = /(^|\/)node_modules\/\.(cache|tmp|vite|vite-temp|vitest)$/;
const LONGEST_STALL_MS = 15;

/** What tools write as they run, and make again where it is missing. */
export const isCache = (entry: string): boolean => CACHE.test(entry);

/** Whether it is a folder with no link on the way to it, so that what is done in it stays within `top`. */
export function isOwnFolder(top: string, folder: string): boolean {
  try {
    const path = join(realpathSync(top), folder);
    return lstatSync(path).isDirectory() && realpathSync(path) === path;
  } catch {
    return false;
  }
}

function entriesIn(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

function packagesIn(folder: string): string[] {
  return entriesIn(folder).flatMap((entry) => {
    const members = entry.isDirectory() && GROUP.test(entry.name) ? entriesIn(join(folder, entry.name)) : [];
    return members.length > 0 ? members.map(({ name }) => `${entry.name}/${name}`) : entry.name;
  });
}

/** No program can set a ctime back, and a folder's changes with its names. With `copies`, links out of them are followed. */
function fingerprintOf(path: string, known?: Counterpart[]): string {
  const facts: number[] = [];
  const copies = known && [...known];
  function follow(link: string): void {
    const { outside } = leadOf(link, copies!);
    if (!outside) return;
    copies!.unshift({ from: outside, to: link, linked: true });
    visit(outside);
  }
  function visit(path: string): void {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats) return;
    // A file of pnpm's store gets a new ctime whenever any project links to it.
    facts.push(stats.ino, stats.size, stats.nlink > 1 && stats.isFile() ? stats.mtimeMs : stats.ctimeMs);
    if (stats.isDirectory()) {
      for (const name of readdirSync(path)) if (!copies || name !== '.git') visit(path + sep + name);
      if (copies) for (const hoisted of hoistedFor(path, copies)) follow(hoisted.path);
    } else if (copies && stats.isSymbolicLink()) follow(path);
  }
  try {
    visit(path);
  } catch {
    // What cannot be read matches nothing that could.
    facts.push(-1);
  }
  return createHash('sha1').update(Float64Array.from(facts)).digest('base64url').slice(0, 12);
}

async function fingerprintsOf(paths: [entry: string, path: string][], copies?: Counterpart[]): Promise<Fingerprints> {
  const fingerprints: Fingerprints = new Map();
  let since = performance.now();
  for (const [entry, path] of paths) {
    // Synchronous calls are several times quicker, so the thread is given up between them.
    if (performance.now() - since > LONGEST_STALL_MS) since = await setImmediate().then(() => performance.now());
    fingerprints.set(entry, fingerprintOf(path, copies));
  }
  return fingerprints;
}

const pathsIn = (folder: string, path: string): [string, string][] =>
  packagesIn(path).map((name) => [`${folder}/${name}`, join(path, name)]);

/** Of the copies in `folders` of a worktree, or only of the entries given. */
export function scanCopy(top: string, folders: string[], entries?: string[]): Promise<Fingerprints> {
  if (entries) return fingerprintsOf(entries.map((entry) => [entry, join(top, entry)]));
  const own = folders.filter((folder) => isOwnFolder(top, folder));
  return fingerprintsOf(own.flatMap((folder) => pathsIn(folder, join(top, folder))));
}

/** Of what the user has installed. `copies` begins with the counterpart of each of `folders`. */
export function scanOriginal(folders: string[], copies: Counterpart[]): Promise<Fingerprints> {
  const paths = folders.flatMap((folder, index) => pathsIn(folder, copies[index]!.from));
  return fingerprintsOf(
    paths.filter(([entry]) => !isCache(entry)),
    copies,
  );
}
