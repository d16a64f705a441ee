import { appendFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readCodeState, versionsOf, type CodeState } from '../../git/code-state.ts';
import type { Moment } from '../../runtime/platform.ts';
import type { EffectHost } from '../context.ts';
import { runFolder } from '../run-files.ts';
import { changeTimesAfter } from './change-times.ts';
import { codeFolderOf, type CodeFolder } from './code-folder.ts';

const LONGEST_RECORD_MS = 10_000;
const MOST_OUTSIDE_GIT = 2000;

/** The code in one of a run's folders, at a moment when none of its steps was at work. */
export interface CodeRecord extends CodeState {
  moment: Moment;
  at: number;
  /** The workspace's counterpart in a worktree. Left out, it is the user's folder, wherever that has moved. */
  worktree?: string;
}

const fileOf = (host: EffectHost, runId: string): string => join(runFolder(host.dataDir, runId), 'code.jsonl');

/** Undefined for a folder outside git that has too many files to look at each. */
export async function codeStateOf(folder: CodeFolder, signal?: AbortSignal): Promise<CodeState | undefined> {
  if (folder.inGit) return readCodeState(folder, folder.counts, signal);
  const all = await changeTimesAfter(folder, 0, MOST_OUTSIDE_GIT);
  const files = all.map(({ path }) => path).filter((path) => path && !path.endsWith('/'));
  return all.length < MOST_OUTSIDE_GIT ? { dirty: await versionsOf(folder, files, signal) } : undefined;
}

/** Never fails: where a record is missing, change times stand in for it. */
export async function recordCode(
  host: EffectHost,
  runId: string,
  moment: Moment,
  worktrees: (string | undefined)[],
): Promise<void> {
  const signal = AbortSignal.timeout(LONGEST_RECORD_MS);
  async function record(worktree: string | undefined): Promise<void> {
    if (worktree && !existsSync(worktree)) return;
    const at = Date.now();
    const folder = await codeFolderOf(host, worktree ?? host.root);
    const state = await codeStateOf(folder, signal);
    if (!state) return;
    const made: CodeRecord = { moment, at, worktree, ...state };
    const file = fileOf(host, runId);
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    // The newline comes first, so a line that a kill cut short spoils no other.
    appendFileSync(file, `\n${JSON.stringify(made)}`, { mode: 0o600 });
  }
  for (const worktree of worktrees) await record(worktree).catch(() => undefined);
}

/** In the order in which they were made. */
export function codeRecordsOf(host: EffectHost, runId: string): CodeRecord[] {
  const file = fileOf(host, runId);
  return (existsSync(file) ? readFileSync(file, 'utf8').split('\n') : []).flatMap((line) => {
    try {
      return JSON.parse(line) as CodeRecord;
    } catch {
      return [];
    }
  });
}
