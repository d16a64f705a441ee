import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { scan, takeOrigin, type Origin, type Scan } from '../../git/checkpoints/scan.ts';
import { statIn, type Change } from '../../git/checkpoints/versions.ts';
import type { SnapshotStore } from '../../git/snapshots.ts';
import { messageOf } from '../../model/errors.ts';
import type { Key } from '../../model/run/keys.ts';
import { ownPaths, snapshotFolderOf, workspaceSnapshotStore } from '../baselines.ts';
import type { EffectHost } from '../context.ts';
import { markWhileAlive } from './last-alive.ts';
import { appendTo, logFileOf, type Checkpoint } from './log.ts';

const PATIENCE_MS = 120_000;
const OPEN = '.open';

export type Site = { host: EffectHost; runId: string; worktree?: string };

/** On disk while tries are at work, for the process that finds them interrupted. */
type OpenTries = { keys: Key[]; worktree?: string; last: Scan };

function record({ host, runId, worktree }: Site, keys: Key[], found: Omit<Checkpoint, 'keys'>): void {
  if (keys.length > 0 && (found.changes.length > 0 || found.heads || found.failure))
    appendTo(logFileOf(host, runId), { keys, worktree, ...found });
}

function headsOf(last: Scan | undefined, now: Scan): Checkpoint['heads'] {
  return last && JSON.stringify(last.head) !== JSON.stringify(now.head) ? [last.head, now.head] : undefined;
}

function removeFiles(base: string): void {
  for (const ending of [OPEN, '.index', '.origin', '.alive']) rmSync(base + ending, { force: true });
}

/** Scans one folder whenever a try of one run begins or ends there. What changes while none is at work is not the run's. */
export class FolderRecorder {
  private readonly site: Site;
  private readonly base: string;
  private readonly open = new Set<Key>();
  private known: { store: SnapshotStore; origin: Origin; last?: Scan } | undefined;
  /** The tries that begin or end with the next scan, which they share. */
  private waiting: Map<Key, boolean> | undefined;
  private queue = Promise.resolve();
  private unmark: (() => void) | undefined;

  constructor(site: Site) {
    this.site = site;
    this.base = join(snapshotFolderOf(site.host, site.runId), randomUUID());
  }

  /** Never rejects. */
  mark(key: Key, atWork: boolean): Promise<void> {
    if (!this.waiting) this.queue = this.queue.then(() => this.checkpoint()).catch(() => undefined);
    (this.waiting ??= new Map()).set(key, atWork);
    return this.queue;
  }

  async close(): Promise<void> {
    await this.queue;
    this.unmark?.();
    if (this.open.size === 0) removeFiles(this.base);
  }

  private async checkpoint(): Promise<void> {
    const [marks, keys] = [this.waiting!, [...this.open]];
    this.waiting = undefined;
    for (const [key, atWork] of marks) this.open[atWork ? 'add' : 'delete'](key);
    try {
      // A file may vanish between the listing and its reading.
      record(this.site, keys, await this.compare(keys).catch(() => this.compare(keys)));
      if (this.open.size === 0) return this.rest();
      const open: OpenTries = { keys: [...this.open], worktree: this.site.worktree, last: this.known!.last! };
      writeFileSync(`${this.base}.new`, serialize(open));
      renameSync(`${this.base}.new`, this.base + OPEN);
      this.unmark ??= markWhileAlive(`${this.base}.alive`);
    } catch (error) {
      if (this.known) this.known.last = undefined;
      this.rest();
      record(this.site, [...new Set([...keys, ...this.open])], { changes: [], failure: messageOf(error) });
    }
  }

  private rest(): void {
    rmSync(this.base + OPEN, { force: true });
    this.unmark?.();
    this.unmark = undefined;
  }

  private async compare(keys: Key[]): Promise<Omit<Checkpoint, 'keys'>> {
    const { host, runId, worktree } = this.site;
    const signal = AbortSignal.timeout(PATIENCE_MS);
    if (!this.known) {
      const store = await workspaceSnapshotStore(host, runId, worktree);
      const origin = await takeOrigin(store, `${this.base}.index`, worktree ? [] : ownPaths(host), signal);
      writeFileSync(`${this.base}.origin`, serialize(origin));
      this.known = { store, origin };
    }
    const { store, origin, last } = this.known;
    const { now, changes } = await scan(store, origin, last, keys.length > 0, signal);
    this.known.last = now;
    return { changes, branch: now.head.branch ?? null, heads: headsOf(last, now) };
  }
}

/** For a file that is gone, the time of the nearest folder that is left. */
function changedAt(top: string, path: string): number {
  return Number(
    statIn(top, path)?.ctimeMs ?? (path === '.' ? statSync(top).ctimeMs : changedAt(top, posix.dirname(path))),
  );
}

async function finish(site: Site, base: string, { keys, last }: OpenTries): Promise<void> {
  try {
    const origin = { ...(deserialize(readFileSync(`${base}.origin`)) as Origin), index: `${base}.index` };
    const lostAt = statSync(existsSync(`${base}.alive`) ? `${base}.alive` : base + OPEN).mtimeMs;
    const store = await workspaceSnapshotStore(site.host, site.runId, site.worktree);
    const { now, changes } = await scan(store, origin, last, true, AbortSignal.timeout(PATIENCE_MS));
    const judged = (change: Change): Change =>
      changedAt(origin.top, change.path) > lostAt ? { ...change, unsure: true } : change;
    record(site, keys, { changes: changes.map(judged), branch: last.head.branch ?? null, heads: headsOf(last, now) });
  } catch (error) {
    record(site, keys, { changes: [], failure: messageOf(error) });
  }
  removeFiles(base);
}

/** Takes the checkpoints that a lost process still owed for the try `key`, and for those at work beside it. */
export async function finishLost(host: EffectHost, runId: string, key: Key): Promise<void> {
  const folder = snapshotFolderOf(host, runId);
  for (const name of readdirSync(folder).filter((each) => each.endsWith(OPEN))) {
    const open = deserialize(readFileSync(join(folder, name))) as OpenTries;
    if (open.keys.includes(key))
      await finish({ host, runId, worktree: open.worktree }, join(folder, name.slice(0, -OPEN.length)), open);
  }
}
