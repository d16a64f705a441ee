import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { LRUCache } from 'lru-cache';
import { codeOf } from '../../model/errors.ts';
import { hasEnded } from '../../model/run/events.ts';
import { stepIdOf, type Key } from '../../model/run/keys.ts';
import type { RunSummary } from '../../model/run/summary.ts';
import { MOST_PROBLEMS, type CodeProblem } from '../../model/steps/code-problems.ts';
import { stepRecords } from '../../model/steps/registry.ts';
import { allSteps, type Workflow } from '../../model/workflow/workflow.ts';
import type { RemoteApp } from '../engine/protocol.ts';
import { RunProblems } from './run-problems.ts';
import { roleOf } from './step-role.ts';

/** How many of the runs that a workflow had while no window was open are read at most. */
const MAX_MISSED = 500;

interface Standing {
  problem: CodeProblem;
  /** The changed file whose run found the problem, which may differ from the file that the problem is in. */
  from?: string;
}

/** What one workflow's steps have found. */
interface Found {
  file?: string;
  /** The start of the oldest run that may have more to tell. */
  since: number;
  /** When the last step that is counted here ended. */
  until: number;
  steps: Record<Key, Standing[]>;
}

/** What is kept across reloads of the window. A problem outlasts its run, which may be purged while it is still true. */
export interface ProblemsMemory {
  clearedAt: number;
  found?: [workflowId: string, Found][];
  /** An earlier Baton kept only the start of the oldest run that had found a problem. */
  since?: [workflowId: string, startedAt: number][];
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
  readonly #found: Map<string, Found>;
  /** Steps that ended by then were counted before this window opened. */
  readonly #counted: Map<string, number>;
  readonly #readings = new LRUCache<string, RunProblems | 'none'>({ max: 50 });
  /** The workflows that have no step which gives problems, whose runs are not read. */
  readonly #silent = new Set<string>();
  #editedAt = Date.now();
  #clearedAt: number;
  /** Runs are read one at a time, so that an older result never overwrites a newer one. */
  #queue: Promise<unknown> = Promise.resolve();
  readonly restored: Promise<void>;

  constructor(app: RemoteApp, root: string, outlet: Outlet, memory: ProblemsMemory = { clearedAt: 0 }) {
    [this.#app, this.#root, this.#outlet, this.#clearedAt] = [app, root, outlet, memory.clearedAt];
    const earlier = memory.since?.map(([id, since]): [string, Found] => [id, { since, until: 0, steps: {} }]);
    this.#found = new Map(structuredClone(memory.found) ?? earlier);
    this.#counted = new Map([...this.#found].map(([id, { until }]) => [id, until]));
    this.restored = this.#inTurn(() => this.#restore());
  }

  /** Gives how many problems the run has found. */
  hear(run: RunSummary): Promise<number> {
    return this.#inTurn(async () => {
      if (this.#silent.has(run.workflowId)) return 0;
      const { total, hasNews } = await this.#read(run);
      if (hasNews) await this.#review([run.workflowId]);
      return total;
    });
  }

  workflowsChanged(): Promise<void> {
    this.#silent.clear();
    this.#editedAt = Date.now();
    return this.#inTurn(() => this.#review([...this.#found.keys()]));
  }

  /**
   * These files or folders have come or gone. The problems of a file that is gone are hidden, and not dropped: a switch
   * of branch may bring it back.
   */
  filesChanged(paths: Set<string>): void {
    const isAmong = (path: string): boolean => paths.has(path) || (dirname(path) !== path && isAmong(dirname(path)));
    const isTouched = ({ problem: { file }, from = file }: Standing): boolean => isAmong(file) || isAmong(from);
    for (const [workflowId, { steps }] of this.#found)
      if (Object.values(steps).some((standing) => standing.some(isTouched))) this.#show(workflowId);
  }

  clear(): void {
    this.#clearedAt = Date.now();
    for (const reading of this.#readings.values()) if (reading !== 'none') reading.clear();
    for (const [workflowId, { steps }] of this.#found) for (const name in steps) this.#drop(workflowId, name);
    this.#found.clear();
    this.#remember();
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => undefined);
    return done;
  }

  async #restore(): Promise<void> {
    const now = Date.now();
    for (const [workflowId, { since, until }] of this.#found) {
      const latest = await this.#app.runs({ workflowId, limit: MAX_MISSED });
      const missed = latest.filter(({ startedAt, endedAt = now }) => startedAt >= since && endedAt > until).reverse();
      missed.sort((one, other) => (one.endedAt ?? now) - (other.endedAt ?? now));
      for (const run of missed) await this.#read(run);
    }
    await this.#review([...this.#found.keys()]);
  }

  async #read(run: RunSummary): Promise<{ total: number; hasNews: boolean }> {
    const { runId, workflowId, startedAt } = run;
    const reading = this.#readings.get(runId) ?? (await this.#open(run));
    if (hasEnded(run.status)) this.#readings.delete(runId);
    else this.#readings.set(runId, reading);
    if (reading === 'none') return { total: 0, hasNews: false };
    const news = await reading.readOn(this.#app, this.#clearedAt);
    const found = this.#found.get(workflowId) ?? { since: startedAt, until: 0, steps: {} };
    for (const [name, { problems, completed, endedAt }] of news) {
      // A step that failed before it found anything does not show that the old problems are gone.
      if ((problems.length === 0 && !completed) || endedAt <= (this.#counted.get(workflowId) ?? 0)) continue;
      const { isScoped } = await roleOf(reading.run.workflow, name, (id) => this.#app.definition(id));
      const scope = isScoped ? reading.scope : undefined;
      const from = scope?.size === 1 ? [...scope][0] : undefined;
      const isElsewhere = ({ problem: { file }, from = file }: Standing): boolean =>
        scope !== undefined && !scope.has(file) && !scope.has(from);
      const kept = found.steps[name]?.filter(isElsewhere) ?? [];
      found.steps[name] = [...problems.map((problem) => ({ problem, from })), ...kept].slice(0, 5 * MOST_PROBLEMS);
      const going = [...this.#readings.values()].flatMap((other) =>
        other !== 'none' && other.run.workflowId === workflowId ? other.run.startedAt : [],
      );
      const [since, until] = [Math.min(startedAt, ...going), Math.max(found.until, endedAt)];
      this.#found.set(workflowId, Object.assign(found, { file: reading.run.file, since, until }));
    }
    return { total: reading.total, hasNews: news.size > 0 };
  }

  async #open({ runId, workflowId, tried, startedAt }: RunSummary): Promise<RunProblems | 'none'> {
    const record = await this.#app.run(runId);
    if (allSteps(record.workflow).some((step) => stepRecords[step.type].givesProblems?.(step)))
      return new RunProblems(record, this.#root);
    // A trial has only part of its workflow, and a run from before an edit says nothing of later runs.
    if (tried === undefined && startedAt > this.#editedAt) this.#silent.add(workflowId);
    return 'none';
  }

  /** A workflow that is only broken for the moment is `unknown`, and keeps its problems. */
  async #definitionOf(workflowId: string, file: string | undefined): Promise<Workflow | 'gone' | 'unknown'> {
    try {
      return await this.#app.definition(workflowId);
    } catch (error) {
      if (codeOf(error) !== 'unknown-workflow') return 'unknown';
    }
    if (file === undefined || !existsSync(file)) return 'gone';
    const inFile = await this.#app.definition(file).catch(() => undefined);
    return !inFile ? 'unknown' : inFile.id === workflowId ? inFile : 'gone';
  }

  /** Drops what no later run could clear, as its step or its workflow is gone, and shows the rest. */
  async #review(workflowIds: string[]): Promise<void> {
    for (const workflowId of workflowIds) {
      const found = this.#found.get(workflowId);
      if (!found) continue;
      const now = await this.#definitionOf(workflowId, found.file);
      for (const name of now === 'unknown' ? [] : Object.keys(found.steps)) {
        const role = typeof now === 'object' && (await roleOf(now, name, (id) => this.#app.definition(id)));
        if (!role || !role.gives) this.#drop(workflowId, name);
      }
      if (now === 'gone') this.#found.delete(workflowId);
      this.#show(workflowId);
    }
    if (workflowIds.length > 0) this.#remember();
  }

  #show(workflowId: string): void {
    const known = new Map<string, boolean>();
    const exists = (file: string): boolean => known.get(file) ?? known.set(file, existsSync(file)).get(file)!;
    for (const [name, standing] of Object.entries(this.#found.get(workflowId)?.steps ?? {})) {
      const there = standing.filter(({ problem: { file }, from = file }) => exists(file) && exists(from));
      const distinct = new Map(there.map(({ problem }) => [JSON.stringify(problem), problem]));
      this.#outlet.show(`${workflowId}\n${name}`, `${workflowId}/${stepIdOf(name)}`, [...distinct.values()]);
    }
  }

  #drop(workflowId: string, name: Key): void {
    this.#outlet.show(`${workflowId}\n${name}`, '', []);
    delete this.#found.get(workflowId)?.steps[name];
  }

  #remember(): void {
    this.#outlet.remember({ clearedAt: this.#clearedAt, found: structuredClone([...this.#found]) });
  }
}
