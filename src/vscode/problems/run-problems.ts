import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { asText } from '../../model/json.ts';
import { hasEnded } from '../../model/run/events.ts';
import type { StepView } from '../../model/run/fold-run.ts';
import { withoutItems, withParents, worktreeKey, type Key } from '../../model/run/keys.ts';
import type { RunRecord } from '../../model/run/summary.ts';
import { GIVES_PROBLEMS, type CodeProblem } from '../../model/steps/code-problems.ts';
import { changedInputOf } from '../../model/workflow/changed-files.ts';
import { RunTree } from '../../views/run-tree.ts';
import type { RemoteApp } from '../engine/protocol.ts';

/** An agent's findings are about the files that it saw, which may be those of a worktree. */
export function problemsOf({ output }: StepView, root: string): CodeProblem[] {
  const problems = output?.problems ?? output?.findings;
  const folder = typeof output?.worktreeDir === 'string' && existsSync(output.worktreeDir) ? output.worktreeDir : root;
  return Array.isArray(problems)
    ? (problems as CodeProblem[]).map((one) => ({ ...one, file: resolve(folder, one.file) }))
    : [];
}

/** The steps that may have opened a worktree around a step, innermost first. */
export const openingsAround = (key: Key): Key[] =>
  [...withParents(key), undefined].map((parent) => worktreeKey('open', parent));

/** The folder of the first worktree that those steps opened and that is still there. */
export function worktreeAmong(openings: (StepView | undefined)[]): string | undefined {
  return openings.map((step) => step?.detail?.worktree?.dir).find((dir) => dir !== undefined && existsSync(dir));
}

/** What a step has found. The items of an iterator count as one step. */
export interface Given {
  problems: CodeProblem[];
  completed: boolean;
  endedAt: number;
}

/** The problems of one run, as far as it has been read. */
export class RunProblems {
  /** The changed files that the run was given, if any. */
  readonly scope: Set<string> | undefined;
  readonly run: RunRecord;
  readonly #root: string;
  readonly #steps = new RunTree();
  readonly #seen = new Set<Key>();
  readonly #given = new Map<string, Given>();

  constructor(run: RunRecord, root: string) {
    [this.run, this.#root] = [run, root];
    const { workflow, inputs } = run;
    const input = changedInputOf(workflow);
    const files = [(input && inputs[input]) || []].flat().map((file) => resolve(root, asText(file)));
    this.scope = files.length > 0 ? new Set(files) : undefined;
  }

  get total(): number {
    return [...this.#given.values()].reduce((sum, { problems }) => sum + problems.length, 0);
  }

  /** The steps that have reported problems since the last read, by name, less those that ended by the time `after`. */
  async readOn(app: RemoteApp, after: number): Promise<Map<string, Given>> {
    await this.#steps.catchUp(app, this.run.runId);
    const news = new Map<string, Given>();
    for (const { key, status, tries, endedAt = Date.now() } of this.#steps.all()) {
      if (!hasEnded(status) || this.#seen.has(key) || !tries.some(({ handle }) => handle?.[GIVES_PROBLEMS])) continue;
      this.#seen.add(key);
      const step = endedAt > after && (await app.step(this.run.runId, key));
      if (!step) continue;
      const name = withoutItems(key);
      const given = this.#given.get(name) ?? { problems: [], completed: true, endedAt };
      const worktree = worktreeAmong(openingsAround(key).map((opening) => this.#steps.at(opening)));
      given.problems.push(...problemsOf(step, worktree ?? this.#root));
      given.completed &&= step.status === 'completed';
      given.endedAt = Math.max(given.endedAt, endedAt);
      this.#given.set(name, given);
      news.set(name, given);
    }
    return news;
  }

  /** Makes later reads count only what is found from now on. */
  clear(): void {
    this.#given.clear();
  }
}
