import { LRUCache } from 'lru-cache';
import { hasEnded } from '../../model/run/events.ts';
import type { RunSummary } from '../../model/run/summary.ts';
import { MOST_PROBLEMS, type CodeProblem } from '../../model/steps/code-problems.ts';
import { stepRecords } from '../../model/steps/registry.ts';
import { allSteps } from '../../model/workflow/workflow.ts';
import type { RemoteApp } from '../engine/protocol.ts';
import { RunProblems } from './run-problems.ts';

/** How many of a workflow's latest runs a new window reads again at most. */
const MAX_RESTORED = 20;

/** What is kept across reloads of the window. The problems themselves are stored with their runs. */
export interface ProblemsMemory {
  clearedAt: number;
  /** Each workflow that has problems, with the start of the oldest run that found one of them. */
  since: [workflowId: string, startedAt: number][];
}

interface Standing {
  problem: CodeProblem;
  startedAt: number;
  /** The changed file whose run found the problem, which may differ from the file that the problem is in. */
  from?: string;
}

interface Outlet {
  /** Replaces all that was shown under `name`. */
  show(name: string, source: string, problems: CodeProblem[]): void;
  remember(memory: ProblemsMemory): void;
}

/** What each step of a folder's workflows found when it last ran. */
export class StandingProblems {
  readonly #app: RemoteApp;
  readonly #root: string;
  readonly #outlet: Outlet;
  /** By workflow, and then by step. */
  readonly #standing = new Map<string, Map<string, Standing[]>>();
  readonly #readings = new LRUCache<string, RunProblems | 'none'>({ max: 50 });
  /** The workflows that have no step which gives problems, whose runs are not read. */
  readonly #silent = new Set<string>();
  #editedAt = Date.now();
  #clearedAt: number;
  /** Runs are read one at a time, so that an older result never overwrites a newer one. */
  #queue: Promise<unknown>;
  readonly restored: Promise<void>;

  constructor(app: RemoteApp, root: string, outlet: Outlet, memory: ProblemsMemory = { clearedAt: 0, since: [] }) {
    [this.#app, this.#root, this.#outlet, this.#clearedAt] = [app, root, outlet, memory.clearedAt];
    this.restored = this.#restore(memory.since);
    this.#queue = this.restored.catch(() => undefined);
  }

  /** Gives how many problems the run has found. */
  hear(run: RunSummary): Promise<number> {
    const heard = this.#queue.then(async () => {
      const total = await this.#read(run);
      if (total !== undefined) this.#remember();
      return total ?? 0;
    });
    this.#queue = heard.catch(() => undefined);
    return heard;
  }

  workflowsChanged(): void {
    this.#silent.clear();
    this.#editedAt = Date.now();
  }

  clear(): void {
    this.#clearedAt = Date.now();
    for (const reading of this.#readings.values()) if (reading !== 'none') reading.clear();
    for (const workflowId of this.#standing.keys()) this.#forget(workflowId);
    this.#remember();
  }

  async #restore(since: ProblemsMemory['since']): Promise<void> {
    for (const [workflowId, startedAt] of since) {
      const latest = await this.#app.runs({ workflowId, limit: MAX_RESTORED });
      const runs = latest.filter((run) => run.startedAt >= startedAt).reverse();
      const now = Date.now();
      for (const run of runs.sort((one, other) => (one.endedAt ?? now) - (other.endedAt ?? now))) await this.#read(run);
    }
    if (since.length > 0) this.#remember();
  }

  /** Undefined if the run was skipped. */
  async #read(run: RunSummary): Promise<number | undefined> {
    const { runId, workflowId, startedAt } = run;
    if (this.#silent.has(workflowId)) return undefined;
    const reading = this.#readings.get(runId) ?? (await this.#open(run));
    if (hasEnded(run.status)) this.#readings.delete(runId);
    else this.#readings.set(runId, reading);
    if (reading === 'none') return 0;
    const { scope } = reading;
    const from = scope?.size === 1 ? [...scope][0] : undefined;
    const isElsewhere = ({ problem: { file }, from = file }: Standing): boolean =>
      scope !== undefined && !scope.has(file) && !scope.has(from);
    for (const [name, { stepId, problems, completed }] of await reading.readOn(this.#app, this.#clearedAt)) {
      // A step that failed before it found anything does not show that the old problems are gone.
      if (problems.length === 0 && !completed) continue;
      const steps = this.#standing.get(workflowId) ?? new Map<string, Standing[]>();
      const kept = steps.get(name)?.filter(isElsewhere) ?? [];
      const all = [...problems.map((problem) => ({ problem, startedAt, from })), ...kept].slice(0, 5 * MOST_PROBLEMS);
      this.#standing.set(workflowId, steps.set(name, all));
      const distinct = new Map(all.map(({ problem }) => [JSON.stringify(problem), problem]));
      this.#outlet.show(`${workflowId}\n${name}`, `${workflowId}/${stepId}`, [...distinct.values()]);
    }
    return reading.total;
  }

  async #open({ runId, workflowId, tried, startedAt }: RunSummary): Promise<RunProblems | 'none'> {
    const record = await this.#app.run(runId);
    if (allSteps(record.workflow).some((step) => stepRecords[step.type].givesProblems?.(step)))
      return new RunProblems(record, this.#root);
    // A trial has only part of its workflow.
    if (tried !== undefined) return 'none';
    // A run from before an edit does not show whether later runs will report problems.
    if (startedAt > this.#editedAt) this.#silent.add(workflowId);
    this.#forget(workflowId);
    return 'none';
  }

  #forget(workflowId: string): void {
    for (const name of this.#standing.get(workflowId)?.keys() ?? [])
      this.#outlet.show(`${workflowId}\n${name}`, '', []);
    this.#standing.delete(workflowId);
  }

  #remember(): void {
    const since = [...this.#standing].flatMap(([workflowId, steps]): ProblemsMemory['since'] => {
      const oldest = [...steps.values()].flat().reduce((least, { startedAt }) => Math.min(least, startedAt), Infinity);
      return oldest === Infinity ? [] : [[workflowId, oldest]];
    });
    this.#outlet.remember({ clearedAt: this.#clearedAt, since });
  }
}
