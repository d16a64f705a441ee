import { existsSync } from 'node:fs';
import { lstat, readdir } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { artifactsFolder } from '../../effects/run-files.ts';
import type { Artifacts, RunSummary } from '../../model/run/summary.ts';
import { isRunId } from '../../store/history.ts';

const MOST_LISTED = 500;

/** Shallow files come first. No link is followed. */
export async function artifactsOf(home: string, { runId, workOf = runId }: RunSummary): Promise<Artifacts> {
  const dir = artifactsFolder(home, workOf);
  const files: Artifacts['files'] = [];
  if (!isRunId(workOf) || !existsSync(dir)) return { files };
  const folders = [''];
  for (const folder of folders)
    // A run that is under way may remove what was just listed.
    for (const name of (await readdir(join(dir, folder)).catch(() => [])).sort()) {
      const path = posix.join(folder, name);
      const stats = await lstat(join(dir, path)).catch(() => undefined);
      if (stats?.isDirectory()) folders.push(path);
      if (!stats?.isFile()) continue;
      if (files.length === MOST_LISTED) return { dir, files, more: true };
      files.push({ path, file: join(dir, path), bytes: stats.size, modifiedAt: Math.round(stats.mtimeMs) });
    }
  return { dir, files };
}
