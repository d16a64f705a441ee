import type { Batch } from '../model/run/events.ts';
import { emptyRun, foldRun, type StepView } from '../model/run/fold-run.ts';
import { parentOf, parseKey, stepKeyOf, withParents, type Key, type Parent } from '../model/run/keys.ts';
import { NO_USAGE, plus, type Usage } from '../model/run/usage.ts';

export interface BatchSource {
  batches(runId: string, seq: number): Promise<Batch[]>;
}

/** A run's steps as a tree, for every front end. Keeping it current costs only what has happened since. */
export class RunTree {
  readonly state = emptyRun();
  /** The children of each step, and of the run under undefined, each with the try of the parent that it ran in. */
  readonly #children = new Map<Key | undefined, Map<Key, number>>();
  readonly #latestTries = new Map<Key, number>();
  /** The steps of each round of each repeat's latest try, so that one round is found without reading the others. */
  readonly #rounds = new Map<Key, Set<Key>[]>();
  readonly #usage = new Map<Key, Usage>();

  static async read(source: BatchSource, runId: string): Promise<RunTree> {
    const tree = new RunTree();
    await tree.catchUp(source, runId);
    return tree;
  }

  /** Returns the steps that changed. */
  async catchUp(source: BatchSource, runId: string): Promise<Set<Key>> {
    const changed = new Set<Key>();
    while (this.state.endedAt === undefined) {
      const batches = await source.batches(runId, this.state.seq);
      if (batches.length === 0) break;
      for (const key of this.add(batches)) changed.add(key);
    }
    return changed;
  }

  /** Returns the steps that changed. A batch that was added before is ignored, so readers may overlap. */
  add(batches: readonly Batch[]): Set<Key> {
    for (const { seq, events } of batches)
      for (const event of seq > this.state.seq ? events : [])
        if (event.type === 'spent')
          for (const key of withParents(stepKeyOf(event.key))) this.#usage.set(key, plus(this.usageOf(key), event));
    const changed = foldRun(this.state, batches);
    for (const key of changed) {
      const parent = parentOf(key);
      const siblings = this.#children.get(parent?.key) ?? new Map<Key, number>();
      this.#children.set(parent?.key, siblings.set(key, parent?.try ?? 1));
      if (parent) this.#noteChild(parent, key);
    }
    return changed;
  }

  #noteChild({ key, try: attempt, item }: Parent, child: Key): void {
    const latest = this.#latestTries.get(key) ?? 1;
    if (attempt > latest) {
      this.#latestTries.set(key, attempt);
      this.#rounds.delete(key);
    }
    if (item === undefined || attempt < latest || !this.isRepeat(key)) return;
    const rounds = this.#rounds.get(key) ?? this.#rounds.set(key, []).get(key)!;
    (rounds[item] ??= new Set()).add(child);
  }

  isRepeat(key: Key): boolean {
    return this.at(key)?.detail?.max !== undefined;
  }

  /** How many rounds a repeat's latest try has begun. */
  latestRound(key: Key): number {
    return this.#rounds.get(key)?.length ?? 0;
  }

  /** Rounds count from 1 here, as people do. */
  stepsOfRound(key: Key, round: number): StepView[] {
    return [...(this.#rounds.get(key)?.[round - 1] ?? [])].map((child) => this.at(child)!);
  }

  /** At every depth, in the order that they started. */
  all(): StepView[] {
    return [...this.state.steps.values()];
  }

  at(key: Key): StepView | undefined {
    return this.state.steps.get(key);
  }

  parentOf(key: Key): StepView | undefined {
    const parent = parentOf(key);
    return parent && this.at(parent.key);
  }

  hasChildren(key: Key): boolean {
    return this.#children.has(key);
  }

  /** Of all the step's tries. With no key, the steps at the top. */
  children(key?: Key): StepView[] {
    return [...(this.#children.get(key)?.keys() ?? [])].map((child) => this.at(child)!);
  }

  /** A script's try is known from its first turn, and any other container's from its first child. */
  latestTry(key: Key): number {
    const begun = this.at(key)?.tries.at(-1);
    return Math.max(this.#latestTries.get(key) ?? 1, (begun && parseKey(begun.key).at(-1)!.try) ?? 1);
  }

  childrenOfLatestTry(key: Key): StepView[] {
    const latest = this.latestTry(key);
    return [...(this.#children.get(key) ?? [])].flatMap(([child, inTry]) => (inTry === latest ? this.at(child)! : []));
  }

  /** With that of all its descendants. The object is replaced when it changes, so views can compare by identity. */
  usageOf(key: Key): Usage {
    return this.#usage.get(key) ?? NO_USAGE;
  }

  usageOfAll(steps: readonly StepView[]): Usage {
    return steps.reduce((sum, { key }) => plus(sum, this.usageOf(key)), NO_USAGE);
  }
}
