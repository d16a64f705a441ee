import { emptyRun, foldRun, type StepView } from '../../model/run/fold-run.ts';
import { parentOf, type Key } from '../../model/run/keys.ts';
import { NO_USAGE, plus, type Usage } from '../../model/run/usage.ts';
import type { RemoteApp } from '../engine/protocol.ts';

/** A run's steps by what holds them. Catching up costs only what has happened since. */
export class RunSteps {
  readonly #state = emptyRun();
  readonly #inside = new Map<Key | undefined, Set<Key>>();

  async catchUp(app: RemoteApp, runId: string): Promise<void> {
    while (this.#state.endedAt === undefined) {
      const batches = await app.batches(runId, this.#state.seq);
      if (batches.length === 0) return;
      for (const key of foldRun(this.#state, batches)) {
        const parent = parentOf(key)?.key;
        this.#inside.set(parent, (this.#inside.get(parent) ?? new Set<Key>()).add(key));
      }
    }
  }

  all(): StepView[] {
    return [...this.#state.steps.values()];
  }

  at(key: Key): StepView | undefined {
    return this.#state.steps.get(key);
  }

  /** With that of the steps inside it. */
  usageOf({ key, usage = NO_USAGE }: StepView): Usage {
    return this.inside(key).reduce((sum, inner) => plus(sum, this.usageOf(inner)), usage);
  }

  hasInside(parent: Key): boolean {
    return this.#inside.has(parent);
  }

  inside(parent?: Key): StepView[] {
    return [...(this.#inside.get(parent) ?? [])].map((key) => this.#state.steps.get(key)!);
  }
}
