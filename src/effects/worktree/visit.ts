import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { openRepository } from '../../git/repository.ts';
import type { EffectContext } from '../context.ts';
import { visitDependencies } from './dependencies/pool.ts';
import { followMove } from './follow-move.ts';
import { readRecord, type WorktreeRecord } from './records.ts';
import { expectCommits } from './shown.ts';

/** The worktrees under `folder` that some JSON names. A worker's own are one folder deeper. */
export function namedIn(json: string, folder: string): WorktreeRecord[] {
  const dirs = json
    .split(JSON.stringify(folder).slice(1, -1))
    .slice(1)
    .flatMap((rest) => {
      const names = /^([\\/]+[\w-]+){2,3}/.exec(rest)?.[0].match(/[\w-]+/g) ?? [];
      return [join(folder, ...names.slice(0, 2)), join(folder, ...names)];
    });
  return [...new Set(dirs)]
    .flatMap((dir) => (existsSync(join(dir, '.git')) && readRecord(dir)) || [])
    .filter(({ state }) => state === 'open');
}

/** Has the worktrees that a step names ready while it runs: joined to the repository, and with their dependencies. */
export async function visiting<Result>(
  json: string,
  folder: string,
  { host, signal }: EffectContext,
  work: () => Promise<Result>,
): Promise<Result> {
  const leaves: (() => void | Promise<void>)[] = [];
  try {
    for (const record of namedIn(json, folder)) {
      await followMove(host, record.dir);
      leaves.push(await expectCommits(record, host.env));
      if (!record.dependencies) continue;
      const { source } = record.dependencies;
      const from = existsSync(source) ? source : (await openRepository(host.root, host.env)).dir;
      leaves.push(await visitDependencies(record, from, signal));
    }
    return await work();
  } finally {
    for (const leave of leaves.reverse()) await leave();
  }
}
