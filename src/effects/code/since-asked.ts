import { existsSync } from 'node:fs';
import { filesBetween } from '../../git/code-state.ts';
import type { EffectHost } from '../context.ts';
import { changeTimesAfter } from './change-times.ts';
import { codeFolderOf } from './code-folder.ts';
import { codeRecordsOf, codeStateOf, type CodeRecord } from './records.ts';

type Move = { from?: string; to?: string };

export interface ChangesSinceAsked {
  /** From the workspace. */
  files: string[];
  /** Each is there only where it has changed. A detached `HEAD` has no branch. */
  branch?: Move;
  commit?: Move;
}

/** For each folder, the record of when the run first came to wait with that question open. */
function recordsWhenAsked(records: CodeRecord[], askedAt: number): CodeRecord[] {
  const resumed = records.findLastIndex(({ moment, at }) => moment === 'resumes' && at <= askedAt);
  const waits = records.slice(resumed + 1).filter(({ moment }) => moment === 'waits');
  return waits.filter((record) => waits.find(({ worktree }) => worktree === record.worktree) === record);
}

/**
 * What has changed in a waiting run's folders since it asked. With no record, as on Temporal, it goes by the change
 * times in `workspace`, which tell neither a deleted file nor the branch.
 */
export async function changesSinceAsked(
  host: EffectHost,
  runId: string,
  askedAt: number,
  workspace = host.root,
): Promise<ChangesSinceAsked> {
  const records = recordsWhenAsked(codeRecordsOf(host, runId), askedAt);
  if (records.length === 0) {
    const folder = await codeFolderOf(host, workspace);
    const paths = (await changeTimesAfter(folder, askedAt + 1)).map(({ path }) => path);
    return { files: paths.filter((path) => path && !path.endsWith('/')).map(folder.nameOf) };
  }
  const changes: ChangesSinceAsked = { files: [] };
  for (const record of records.filter(({ worktree }) => !worktree || existsSync(worktree))) {
    const folder = await codeFolderOf(host, record.worktree ?? host.root);
    const now = await codeStateOf(folder);
    if (!now) continue;
    changes.files = changes.files.concat((await filesBetween(folder, record, now)).map(folder.nameOf));
    for (const name of ['branch', 'commit'] satisfies (keyof ChangesSinceAsked)[])
      if (record[name] !== now[name]) changes[name] ??= { from: record[name], to: now[name] };
  }
  return changes;
}
