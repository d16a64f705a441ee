import { appendFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Head } from '../../git/checkpoints/scan.ts';
import type { Change } from '../../git/checkpoints/versions.ts';
import type { Key } from '../../model/run/keys.ts';
import { snapshotFolderOf } from '../baselines.ts';
import type { EffectHost } from '../context.ts';

/** What changed in one folder between two scans, while the tries `keys` were at work there. */
export interface Checkpoint {
  keys: Key[];
  /** The top of a worktree. Left out for the user's folder. */
  worktree?: string;
  changes: Change[];
  /** The branch that the changes were left on, or null for a detached HEAD. */
  branch?: string | null;
  /** Only where HEAD moved. */
  heads?: [before: Head, after: Head];
  /** Why the changes are not known. */
  failure?: string;
  /** Never stored: the deleted run that had the changes of this reused step. */
  lostWith?: string;
}

export const logFileOf = (host: EffectHost, runId: string, name = 'checkpoints'): string =>
  join(snapshotFolderOf(host, runId), `${name}.jsonl`);

/** Each entry starts a line, so one that a kill cut short spoils no other. */
export function appendTo(file: string, checkpoint: Checkpoint): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  appendFileSync(file, `\n${JSON.stringify(checkpoint)}`, { mode: 0o600 });
}

export function readCheckpoints(file: string): Checkpoint[] {
  return (existsSync(file) ? readFileSync(file, 'utf8').split('\n') : []).flatMap((line) => {
    try {
      return [JSON.parse(line) as Checkpoint];
    } catch {
      return [];
    }
  });
}
