import { randomUUID } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { LeftFile } from '../../model/run/checkpoints.ts';
import { tryGit } from '../git.ts';
import type { SnapshotStore } from '../snapshots.ts';
import { alone } from './scan.ts';
import {
  bytesOf,
  isSame,
  LINK,
  readFiles,
  stampOf,
  statIn,
  storeBytes,
  type Change,
  type Version,
} from './versions.ts';

type Reason = LeftFile['reason'];

/** Each file's changes in order. Two that follow on from one another become one, and one that comes to nothing is dropped. */
export function byFile(changes: readonly Change[]): Map<string, Change[]> {
  const files = new Map<string, Change[]>();
  for (const change of changes) {
    const chain = files.get(change.path) ?? [];
    const last = chain.length > 0 && isSame(chain.at(-1)!.after, change.before) ? chain.pop() : undefined;
    const joined = last ? { ...last, ...change, before: last.before, after: change.after } : change;
    if (!isSame(joined.before, joined.after)) chain.push(joined);
    if (chain.length > 0) files.set(change.path, chain);
    else files.delete(change.path);
  }
  return files;
}

/** A three-way merge of lines. Undefined where they conflict, or are no text. */
async function merged(store: SnapshotStore, ours: string, base: string, theirs: string): Promise<string | undefined> {
  if (ours === base || ours === theirs) return theirs;
  if (base === theirs) return ours;
  const files = [ours, base, theirs].map((id) => ({ id, file: join(store.objectDir, `merge-${randomUUID()}`) }));
  try {
    for (const { id, file } of files) writeFileSync(file, await bytesOf(store, id));
    const pieces: Buffer[] = [];
    const args = ['merge-file', '--stdout', '--quiet', ...files.map(({ file }) => file)];
    const { code } = await tryGit(store, args, { write: (more) => pieces.push(more) });
    return code === 0 ? await storeBytes(alone(store), Buffer.concat(pieces)) : undefined;
  } finally {
    for (const { file } of files) rmSync(file, { force: true });
  }
}

/** `now` without the changes of `chain`, and with every other. */
export async function without(
  store: SnapshotStore,
  now: Version | undefined,
  chain: readonly Change[],
): Promise<Version | undefined | Reason> {
  if (isSame(now, chain[0]!.before)) return now;
  for (const { before, after, unsure } of chain.toReversed()) {
    if (isSame(now, before)) continue;
    if ([now, before, after].some((version) => version?.unrecorded)) return 'unrecorded';
    if (unsure) return 'unsure';
    if (isSame(now, after)) now = before;
    else if (!now || !before || !after || [now, before, after].some(({ mode }) => mode === LINK)) return 'edited';
    else {
      const id = await merged(store, now.id, after.id, before.id);
      if (!id) return 'edited';
      now = { ...(isSame({ ...now, id: after.id }, after) ? before : now), id };
    }
  }
  return now;
}

export interface TakingBack {
  /** From what is on disk to what is to be there. */
  changes: Change[];
  left: LeftFile[];
  /** Of the files before they were read. */
  stamps: Map<string, string>;
}

/** Works out how the files under `top` would be without `changes`. It changes none, and stores each as it is now. */
export async function planTakingBack(store: SnapshotStore, top: string, changes: Change[]): Promise<TakingBack> {
  const chains = byFile(changes);
  const stamps = new Map([...chains.keys()].map((path) => [path, stampOf(statIn(top, path))]));
  const asked = [...chains].map(([path, chain]) => {
    const isLarge = chain.some(({ before, after }) => before?.unrecorded ?? after?.unrecorded);
    return [path, { tracked: !isLarge }] as const;
  });
  const plan: TakingBack = { changes: [], left: [], stamps };
  for (const [path, { version: before }] of await readFiles(alone(store), top, new Map(asked))) {
    const after = await without(store, before, chains.get(path)!);
    if (typeof after === 'string') plan.left.push({ path, reason: after });
    else if (!isSame(before, after)) plan.changes.push({ path, before, after });
  }
  return plan;
}
