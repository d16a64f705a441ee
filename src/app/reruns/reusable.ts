import type { Reusable } from '../../engine/runtime.ts';
import type { OfflineReplay } from '../../local/offline-replay.ts';
import { parentOf, tryKey, type Key } from '../../model/run/keys.ts';

export const withoutTries = (key: Key): Key => key.replace(/~\d+/g, '');

/** The steps that were pinned, and those that hold one. */
export function pinnedIn({ reports }: OfflineReplay): Set<Key> {
  const keys = new Set<Key>();
  for (const report of reports)
    if (report.type === 'detail' && report.name === 'pinned')
      for (let key: Key | undefined = report.key; key !== undefined; key = parentOf(key)?.key) keys.add(key);
  return keys;
}

/** What a rerun may take from a run. Where a step that holds others was tried again, only its last try counts. */
export function reusableIn(rehearsal: OfflineReplay): Record<Key, Reusable> {
  const superseded = new Set<Key>();
  for (const { type, key } of rehearsal.reports)
    for (const { index, 1: number } of type === 'step' ? key.matchAll(/~(\d+)/g) : [])
      superseded.add(tryKey(key.slice(0, index), Number(number) - 1));
  const isSuperseded = (key: Key): boolean =>
    superseded.size > 0 && [...key.matchAll(/[[/]/g)].some(({ index }) => superseded.has(key.slice(0, index)));
  const pinned = pinnedIn(rehearsal);
  const kept = Object.entries(rehearsal.finished).filter(([key]) => !pinned.has(key) && !isSuperseded(key));
  return Object.fromEntries(kept.map(([key, reusable]) => [withoutTries(key), reusable]));
}
