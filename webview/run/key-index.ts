import { boxIdOfKey } from '../../src/diagram/diagram.ts';
import { parentOf, tryKey, type Key } from '../../src/model/run/keys.ts';

/** Where the steps of a run belong. */
export interface KeyIndex {
  /** What each box stands for. A step that is tried again takes the steps of its earlier tries off their boxes. */
  byBox: Map<string, Set<Key>>;
  /** The steps inside each step, in all its tries. */
  byHolder: Map<Key, Set<Key>>;
  /** The number of each holder's latest try. */
  tries: Map<Key, number>;
}

export const emptyIndex = (): KeyIndex => ({ byBox: new Map(), byHolder: new Map(), tries: new Map() });

function add(sets: Map<string, Set<Key>>, name: string, key: Key): void {
  sets.set(name, (sets.get(name) ?? new Set<Key>()).add(key));
}

/** Takes in steps that have begun or changed, and gives the boxes that this concerns. */
export function indexKeys({ byBox, byHolder, tries }: KeyIndex, keys: Iterable<Key>): Set<string> {
  const touched = new Set<string>();
  function retire(holder: Key): void {
    for (const key of byHolder.get(holder) ?? []) {
      if (!byBox.get(boxIdOfKey(key))?.delete(key)) continue;
      touched.add(boxIdOfKey(key));
      retire(key);
    }
  }
  for (const key of keys) {
    touched.add(boxIdOfKey(key));
    const { key: holder, try: attempt = 1 } = parentOf(key) ?? {};
    if (holder !== undefined) {
      if (byHolder.get(holder)?.has(key)) continue;
      if (attempt > (tries.get(holder) ?? 1)) {
        retire(holder);
        tries.set(holder, attempt);
      }
      add(byHolder, holder, key);
    }
    add(byBox, boxIdOfKey(key), key);
  }
  return touched;
}

export function inLatestTry({ byHolder, tries }: KeyIndex, holder: Key): Key[] {
  const attempt = tryKey(holder, tries.get(holder) ?? 1);
  return [...(byHolder.get(holder) ?? [])].filter((key) => key.startsWith(attempt));
}
