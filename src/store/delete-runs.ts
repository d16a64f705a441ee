import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import type { EffectHost } from '../effects/context.ts';
import { artifactsFolder, runFolder } from '../effects/run-files.ts';
import { forgetRecords } from '../effects/worktree/records.ts';
import type { Database } from './database.ts';
import { isRunId, summaryOf, type RunRow } from './history.ts';
import { hasLedger } from './ledger-schema.ts';
import { withPrunedEnvironments } from './start-environment.ts';

/** A run shares its artifacts with its reruns, so they go with the last of those. */
function unusedArtifacts(database: Database, { home }: EffectHost, rows: readonly RunRow[]): string[] {
  const sql = "SELECT id FROM baton_runs WHERE id = ?1 OR json_extract(about, '$.workOf') = ?1";
  const isLeaving = ({ id }: { id: string }): boolean => rows.some((row) => row.id === id);
  return [...new Set(rows.map((row) => summaryOf(row).workOf ?? row.id))]
    .filter((first) => isRunId(first) && existsSync(artifactsFolder(home, first)))
    .filter((first) => database.all<{ id: string }>(sql, first).every(isLeaving))
    .map((first) => artifactsFolder(home, first));
}

/** Removes ended runs with their files. Files go first, so a crash in between leaves none that no run owns. */
export async function deleteRuns(database: Database, host: EffectHost, rows: readonly RunRow[]): Promise<void> {
  // A database may come with a repository, so an id in it is not trusted to be a folder's name.
  const folders = rows.filter(({ id }) => isRunId(id)).map(({ id }) => runFolder(host.dataDir, id));
  folders.push(...unusedArtifacts(database, host, rows));
  for (const { id } of rows) forgetRecords(host, id);
  await Promise.all(folders.map((folder) => rm(folder, { recursive: true, force: true, maxRetries: 2 })));
  const remove = (): void => {
    const isIndexed = hasLedger(database);
    for (const { n, id, definition } of rows) {
      // Another process may have been quicker, and have given the number to a new run.
      if (!database.run('DELETE FROM baton_runs WHERE id = ? AND ended_at IS NOT NULL', id)) continue;
      database.run('DELETE FROM baton_batches WHERE id >= ?1 << 32 AND id < (?1 + 1) << 32', n);
      database.run('DELETE FROM baton_signals WHERE run = ?', n);
      if (isIndexed) database.run('DELETE FROM baton_search WHERE rowid = CAST(? AS INTEGER)', n);
      database.run(
        'DELETE FROM baton_definitions WHERE hash = ?1 AND NOT EXISTS (SELECT 1 FROM baton_runs WHERE definition = ?1)',
        definition,
      );
    }
  };
  const numbers = rows.map(({ n }) => n);
  await database.writeWithRetry(() => withPrunedEnvironments(database, numbers, remove));
}
