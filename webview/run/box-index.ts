import { boxIdOfKey } from '../../src/diagram/diagram.ts';
import { parentOf, type Key } from '../../src/model/run/keys.ts';
import type { RunTree } from '../../src/views/run-tree.ts';

/** The steps of a run that each box stands for. A container that is tried again takes its earlier tries off the boxes. */
export class BoxIndex {
  readonly byBox = new Map<string, Set<Key>>();
  readonly #tree: RunTree;
  /** The try of each container that its boxes stand for, where that is not the first. */
  readonly #shownTries = new Map<Key, number>();

  constructor(tree: RunTree) {
    this.#tree = tree;
  }

  /** Takes the steps that the tree says have changed, and returns the boxes to draw again. */
  update(changed: Iterable<Key>): Set<string> {
    const touched = new Set<string>();
    for (const key of changed) {
      const [box, parent] = [boxIdOfKey(key), parentOf(key)];
      if (parent && parent.try > (this.#shownTries.get(parent.key) ?? 1)) {
        this.#removeChildren(parent.key, touched);
        this.#shownTries.set(parent.key, parent.try);
      }
      touched.add(box);
      if (this.#isShown(key)) this.byBox.set(box, (this.byBox.get(box) ?? new Set<Key>()).add(key));
    }
    return touched;
  }

  #isShown(key: Key): boolean {
    const parent = this.#shownTries.size > 0 ? parentOf(key) : undefined;
    return !parent || (parent.try === (this.#shownTries.get(parent.key) ?? 1) && this.#isShown(parent.key));
  }

  #removeChildren(parent: Key, touched: Set<string>): void {
    for (const { key } of this.#tree.children(parent)) {
      if (!this.byBox.get(boxIdOfKey(key))?.delete(key)) continue;
      touched.add(boxIdOfKey(key));
      this.#removeChildren(key, touched);
    }
  }
}
