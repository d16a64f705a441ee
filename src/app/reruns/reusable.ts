import type { EffectHost } from '../../effects/context.ts';
import { folderOf, readRecord } from '../../effects/worktree/records.ts';
import type { Reusable } from '../../engine/runtime.ts';
import type { OfflineReplay } from '../../local/offline-replay.ts';
import { parentOf, withoutTries, withParents, type Key } from '../../model/run/keys.ts';

/** The steps that were pinned, and those that contain one. */
export function pinnedIn({ reports }: OfflineReplay): Set<Key> {
  return new Set(
    reports.flatMap((report) => (report.type === 'detail' && report.name === 'pinned' ? withParents(report.key) : [])),
  );
}

/** What a rerun may take from a run. Where a container was tried again, only the steps of its last try count. */
export function reusableIn(replay: OfflineReplay): Record<Key, Reusable> {
  const lastTries = new Map<Key, number>();
  for (const { type, key } of replay.reports) {
    const parent = type === 'step' ? parentOf(key) : undefined;
    if (parent && parent.try > 1) lastTries.set(parent.key, parent.try);
  }
  const isSuperseded = (key: Key): boolean => {
    const parent = lastTries.size > 0 ? parentOf(key) : undefined;
    return parent !== undefined && (parent.try < (lastTries.get(parent.key) ?? 1) || isSuperseded(parent.key));
  };
  const pinned = pinnedIn(replay);
  const kept = Object.entries(replay.finished).filter(([key]) => !pinned.has(key) && !isSuperseded(key));
  return Object.fromEntries(kept.map(([key, reusable]) => [withoutTries(key), reusable]));
}

/** Leaves out the steps whose worktrees were discarded, and those that contain one. */
export function withoutDiscarded(host: EffectHost, reusable: Record<Key, Reusable>): Record<Key, Reusable> {
  function isDiscarded({ output }: Reusable): boolean {
    const dir = typeof output?.branch === 'string' && folderOf(host, output.branch);
    const record = dir ? readRecord(dir) : undefined;
    return record?.state === 'removed' && record.discarded === true && !record.merged;
  }
  const entries = Object.entries(reusable);
  const gone = new Set(entries.flatMap(([key, each]) => (isDiscarded(each) ? withParents(key) : [])));
  return gone.size === 0 ? reusable : Object.fromEntries(entries.filter(([key]) => !gone.has(key)));
}

/** Leaves out the failures that the run went on past. */
export function withoutFailures(reusable: Record<Key, Reusable>): Record<Key, Reusable> {
  return Object.fromEntries(Object.entries(reusable).filter(([, { output }]) => output?.failed !== true));
}
