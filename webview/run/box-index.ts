import { boxIdOfKey } from '../../src/diagram/diagram.ts';
import type { StepView } from '../../src/model/run/fold-run.ts';
import { parentOf, type Key } from '../../src/model/run/keys.ts';
import type { RunTree } from '../../src/views/run-tree.ts';

/**
 * The steps of a run that each box stands for. A container that is tried again takes its earlier tries off the boxes,
 * and a repeat has only one round on them, so that drawing it costs the same after any number of rounds.
 */
export class BoxIndex {
  readonly byBox = new Map<string, Set<Key>>();
  readonly #tree: RunTree;
  /** The try of each container that its boxes stand for, where that is not the first. */
  readonly #shownTries = new Map<Key, number>();
  /** The round of each repeat that its boxes stand for. One that is not `picked` gives way to the next. */
  readonly #shownRounds = new Map<Key, { round: number; picked: boolean }>();

  constructor(tree: RunTree) {
    this.#tree = tree;
  }

  /** Takes the steps that the tree says have changed, and returns the boxes to draw again. */
  update(changed: Iterable<Key>): Set<string> {
    const touched = new Set<string>();
    for (const key of changed) {
      const parent = parentOf(key);
      if (parent && parent.try > (this.#shownTries.get(parent.key) ?? 1)) {
        this.#remove(this.#tree.children(parent.key), touched);
        this.#shownTries.set(parent.key, parent.try);
        this.#shownRounds.delete(parent.key);
      }
      if (parent && this.#tree.isRepeat(parent.key) && !this.#shownRounds.get(parent.key)?.picked)
        this.showRound(parent.key, this.#tree.latestRound(parent.key), touched);
      touched.add(boxIdOfKey(key));
      this.#add(key);
    }
    return touched;
  }

  /** Zero for what is no repeat. */
  roundOnShow(repeat: Key): number {
    return this.#shownRounds.get(repeat)?.round ?? 0;
  }

  /** Showing the latest round goes back to following the repeat. Returns the boxes to draw again. */
  showRound(repeat: Key, round: number, touched = new Set<string>()): Set<string> {
    const before = this.roundOnShow(repeat);
    this.#shownRounds.set(repeat, { round, picked: round !== this.#tree.latestRound(repeat) });
    if (before === round) return touched;
    this.#remove(this.#tree.stepsOfRound(repeat, before), touched);
    const addAll = (steps: StepView[]): void => {
      for (const { key } of steps) {
        if (!this.#add(key)) continue;
        touched.add(boxIdOfKey(key));
        addAll(this.childrenOnShow(key));
      }
    };
    addAll(this.childrenOnShow(repeat));
    return touched;
  }

  /** The steps directly inside a step. Of a repeat, only those of the round on show. */
  childrenOnShow(key: Key): StepView[] {
    return this.#tree.isRepeat(key) ? this.#tree.stepsOfRound(key, this.roundOnShow(key)) : this.#tree.children(key);
  }

  #add(key: Key): boolean {
    if (!this.#isShown(key)) return false;
    const box = boxIdOfKey(key);
    this.byBox.set(box, (this.byBox.get(box) ?? new Set<Key>()).add(key));
    return true;
  }

  #isShown(key: Key): boolean {
    const parent = this.#shownTries.size + this.#shownRounds.size > 0 ? parentOf(key) : undefined;
    if (!parent) return true;
    const round = this.roundOnShow(parent.key);
    const isInRound = round === 0 || parent.item === round - 1;
    return isInRound && parent.try === (this.#shownTries.get(parent.key) ?? 1) && this.#isShown(parent.key);
  }

  #remove(steps: StepView[], touched: Set<string>): void {
    for (const { key } of steps) {
      if (!this.byBox.get(boxIdOfKey(key))?.delete(key)) continue;
      touched.add(boxIdOfKey(key));
      this.#remove(this.childrenOnShow(key), touched);
    }
  }
}
