import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { App } from '../src/app/api.ts';
import { openApp } from '../src/app/open-app.ts';
import type { JsonObject } from '../src/model/json.ts';

/** One line of the report: Baton beside a baseline, in one unit, with the most that their ratio should be. */
export interface Row {
  work: string;
  baton: number;
  baseline: number;
  beside: string;
  unit?: string;
  target?: number;
}

export type Suite = () => AsyncGenerator<Row> | Generator<Row>;

const base = mkdtempSync(join(tmpdir(), 'baton-bench-'));
process.on('exit', () => rmSync(base, { recursive: true, force: true }));

export function scratch(): string {
  return mkdtempSync(join(base, 'x'));
}

export const figure = (value: number): string => Number(value.toPrecision(3)).toLocaleString('en');

export function median(values: number[]): number {
  return values.toSorted((one, other) => one - other)[values.length >> 1]!;
}

/** The median time of each job, after one round to warm up. They take turns, so that a busy machine slows them alike. */
export async function sideBySide<Jobs extends (() => Promise<unknown>)[]>(
  rounds: number,
  ...jobs: Jobs
): Promise<{ [Job in keyof Jobs]: number }> {
  const times = jobs.map((): number[] => []);
  for (let round = 0; round <= rounds; round++)
    for (const [index, job] of jobs.entries()) {
      const start = performance.now();
      await job();
      if (round > 0) times[index]!.push(performance.now() - start);
    }
  return times.map(median) as { [Job in keyof Jobs]: number };
}

export interface Bench {
  root: string;
  env: NodeJS.ProcessEnv;
  app: App;
  /** Writes a workflow, and returns a job that runs it to its end. */
  job(id: string, steps: JsonObject[], inputs?: JsonObject): () => Promise<void>;
}

export async function openBench(extraEnv: NodeJS.ProcessEnv = {}, root = scratch()): Promise<Bench> {
  const env = { ...process.env, BATON_HOME: join(root, 'home'), WORKFLOW_DIRS: '.opencode/workflows', ...extraEnv };
  mkdirSync(join(root, '.opencode/workflows'), { recursive: true });
  const app = await openApp({ root, env });
  return {
    root,
    env,
    app,
    job(id, steps, inputs) {
      writeFileSync(join(root, `.opencode/workflows/${id}.json`), JSON.stringify({ id, steps }));
      return async () => {
        const { status, error } = await app.settled(await app.start({ workflow: id, inputs, source: 'bench' }));
        if (status !== 'completed') throw new Error(`${id} is ${status}: ${error}`);
      };
    },
  };
}

export function chain(length: number, step: JsonObject | ((index: number) => JsonObject)): JsonObject[] {
  return Array.from({ length }, (_, index) => ({
    id: `s${index}`,
    ...(typeof step === 'function' ? step(index) : step),
  }));
}

export function fan(width: number, step: JsonObject): JsonObject[] {
  return chain(width, { ...step, after: [] });
}

/** It does nothing, but is journalled like any other step: before it starts and after it ends. */
export const emptyStep = { type: 'wait', durationMs: 0 };
