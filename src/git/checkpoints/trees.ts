import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { git } from '../git.ts';
import { QUIETLY, type SnapshotStore } from '../snapshots.ts';
import { byFile, without } from './take-back.ts';
import type { Change } from './versions.ts';

/** One change for each file. What somebody else did to it in between stands on both sides, where it can. */
export async function netChanges(store: SnapshotStore, changes: readonly Change[]): Promise<Change[]> {
  const net: Change[] = [];
  for (const [path, chain] of byFile(changes)) {
    const { after } = chain.at(-1)!;
    const before = await without(store, after, chain);
    net.push({ path, before: typeof before === 'string' ? chain[0]!.before : before, after });
  }
  return net;
}

/** Two trees that hold nothing but the changed files, for git to compare. */
export function treesOf(store: SnapshotStore, changes: readonly Change[]): Promise<[from: string, to: string]> {
  async function treeOf(side: 'before' | 'after'): Promise<string> {
    const place = { ...store, index: join(store.objectDir, `index-${randomUUID()}`) };
    const entries = changes.map(({ path, [side]: version }) =>
      version ? `${version.mode} ${version.id}\t${path}\0` : '',
    );
    try {
      await git(place, [...QUIETLY, 'update-index', '--add', '-z', '--index-info'], { input: entries.join('') });
      return await git(place, [...QUIETLY, 'write-tree']);
    } finally {
      rmSync(place.index, { force: true });
    }
  }
  return Promise.all([treeOf('before'), treeOf('after')]);
}
