import { createHash, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { tryLock, withLock } from '../../../system/folder-lock.ts';
import { manifestOf, visitsOf, type WorktreeRecord } from '../records.ts';
import { isAltered, moveCopy, readManifest, refreshCopy, remove, writeManifest, type Used } from './copies.ts';
import { scanCopy } from './packages.ts';

/*
 * A copy of the dependencies is held by a worktree or, once that is removed, by a spare folder in the pool. A holder in
 * which nothing runs has an offer in the pool, and the next worktree takes its copy. So there are as many copies as
 * were in use at once. A holder's copy and offer change only under its lock.
 */

const MOST_SPARES = 8;
const SPARE_MS = 7 * 24 * 3600_000;
const [OFFER, SPARE] = ['.offer', '.spare'];

const hashOf = (text: string): string => createHash('sha1').update(text).digest('hex').slice(0, 16);
const namesIn = (folder: string): string[] => (existsSync(folder) ? readdirSync(folder) : []);
const lockOf = (holder: string): string => `${manifestOf(holder)}.lock`;
const poolOf = (dir: string): string => join(dir, '..', '..', 'dependencies');
const ageOf = (path: string): number => Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);

/** Tells one repository's copies from another's. */
export const projectOf = (commonDir: string): string => hashOf(commonDir);

const offerOf = ({ dir, dependencies }: WorktreeRecord, holder = dir): string =>
  join(poolOf(dir), `${dependencies!.project}-${hashOf(holder)}${OFFER}`);

function offer(record: WorktreeRecord, holder: string): void {
  mkdirSync(poolOf(record.dir), { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(offerOf(record, holder), holder, { fsync: false });
}

function holderOf(offerFile: string): string | undefined {
  try {
    return readFileSync(offerFile, 'utf8') || undefined;
  } catch {
    return undefined;
  }
}

/** Each visit is a lock, so that of a dead process does not count. */
function isVisited(holder: string): boolean {
  return namesIn(visitsOf(holder)).some((name) => {
    const unlock = tryLock(join(visitsOf(holder), name));
    unlock?.();
    return !unlock;
  });
}

async function takeFrom(holder: string, offerFile: string, record: WorktreeRecord): Promise<Used | undefined> {
  if (!existsSync(offerFile) || isVisited(holder)) return undefined;
  const manifest = existsSync(holder) ? readManifest(holder) : undefined;
  const used = manifest && { manifest, found: await scanCopy(holder, manifest.folders) };
  rmSync(offerFile, { force: true });
  const isSpare = holder.endsWith(SPARE);
  // A package that an agent installed belongs with its branch, for the steps that will test it.
  if (!used || (!isSpare && isAltered(used))) return undefined;
  await moveCopy(holder, record.dir, used.manifest, record.dependencies!.folders);
  if (isSpare) await remove(holder);
  return used;
}

/** Spares go first, and then the worktree that has waited longest. */
async function take(record: WorktreeRecord): Promise<Used | undefined> {
  const pool = poolOf(record.dir);
  const offers = namesIn(pool)
    .filter((name) => name.startsWith(record.dependencies!.project) && name.endsWith(OFFER))
    .map((name) => ({ file: join(pool, name), holder: holderOf(join(pool, name)), age: ageOf(join(pool, name)) }))
    .sort(
      (one, other) =>
        Number(other.holder?.endsWith(SPARE)) - Number(one.holder?.endsWith(SPARE)) || other.age - one.age,
    );
  for (const { file, holder } of offers) {
    const unlock = holder && tryLock(lockOf(holder));
    if (!unlock) continue;
    // Windows moves no folder that a program has open. A new copy does as well.
    const used = await takeFrom(holder, file, record)
      .catch(() => undefined)
      .finally(unlock);
    if (used) return used;
  }
  return undefined;
}

async function fill(record: WorktreeRecord, source: string, signal: AbortSignal): Promise<string> {
  if (existsSync(manifestOf(record.dir))) return '';
  const folders = record.dependencies!.folders.filter((folder) => existsSync(join(source, folder)));
  const used = await take(record);
  const { copied, total } = await refreshCopy(source, record.dir, folders, used, signal);
  return used
    ? `Reused a copy of node_modules, and renewed ${copied} of its ${total} entries.\n`
    : 'Copied node_modules.\n';
}

/** Gives a worktree its dependencies, unless it has them, and keeps them there. Returns a line for the log, or none. */
export function holdDependencies(record: WorktreeRecord, source: string, signal: AbortSignal): Promise<string> {
  const hold = (): Promise<string> => (rmSync(offerOf(record), { force: true }), fill(record, source, signal));
  return withLock(lockOf(record.dir), hold, signal);
}

/** Lets the next worktree take the dependencies of one that stays. They come back when a step needs them. */
export function offerDependencies(record: WorktreeRecord): void {
  if (record.dependencies && existsSync(manifestOf(record.dir))) offer(record, record.dir);
}

/** Keeps the dependencies in a worktree until the function returned is called. Any number of steps may visit at once. */
export function visitDependencies(record: WorktreeRecord, source: string, signal: AbortSignal): Promise<() => void> {
  async function visit(): Promise<() => void> {
    if (await fill(record, source, signal)) offer(record, record.dir);
    return tryLock(join(visitsOf(record.dir), randomUUID()))!;
  }
  return withLock(lockOf(record.dir), visit, signal);
}

/** Removes old and surplus spares, those that a kill left half made, and the offers of holders that are gone. */
async function sweep(pool: string): Promise<void> {
  const paths = namesIn(pool).map((name) => join(pool, name));
  const spares = paths.filter((path) => path.endsWith(SPARE)).map((path) => ({ path, age: ageOf(manifestOf(path)) }));
  for (const [rank, { path, age }] of spares.sort((one, other) => one.age - other.age).entries()) {
    const unlock = (rank >= MOST_SPARES || age > SPARE_MS) && tryLock(lockOf(path));
    if (!unlock) continue;
    rmSync(manifestOf(path), { force: true });
    await remove(path).finally(unlock);
  }
  for (const file of paths.filter((path) => path.endsWith(OFFER)))
    if (!existsSync(holderOf(file) ?? '')) rmSync(file, { force: true });
}

/** Moves the dependencies of a worktree that is about to be removed into the pool. */
export async function spareDependencies(record: WorktreeRecord): Promise<void> {
  const { dir, dependencies } = record;
  if (!dependencies || !existsSync(dirname(dir))) return;
  const spare = join(poolOf(dir), randomUUID() + SPARE);
  await withLock(lockOf(dir), async () => {
    const manifest = existsSync(dir) ? readManifest(dir) : undefined;
    for (const path of [offerOf(record), manifestOf(dir), visitsOf(dir)])
      rmSync(path, { recursive: true, force: true });
    if (!manifest) return;
    await withLock(lockOf(spare), async () => {
      mkdirSync(spare);
      await moveCopy(dir, spare, manifest);
      writeManifest(spare, manifest);
      offer(record, spare);
    });
  });
  await sweep(poolOf(dir));
}
