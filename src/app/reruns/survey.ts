import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { branchTimesOf } from '../../effects/code/change-times.ts';
import { codeFolderOf } from '../../effects/code/code-folder.ts';
import { codeRecordsOf, codeStateOf } from '../../effects/code/records.ts';
import type { EffectHost } from '../../effects/context.ts';
import type { Change } from '../../model/run/doubts.ts';
import type { OpenedWorktree } from '../../model/steps/effect.ts';
import type { StoredRun } from './bases.ts';
import { outsideChanges, undoneTest, type DatedChange } from './outside-changes.ts';
import { OwnWrites } from './timeline.ts';

/** What has become of one of a run's folders. */
export interface Survey {
  dir: string;
  own: OwnWrites;
  changes: DatedChange[];
  isUndone(change: Omit<DatedChange, 'at'>): Promise<boolean>;
}

const never = (): Promise<boolean> => Promise.resolve(false);

/** A worktree that was removed is made again from its branch, so only that can have changed. */
async function movesOfBranch(host: EffectHost, run: StoredRun, dir: string, own: OwnWrites): Promise<DatedChange[]> {
  const opened = run.outcomes.flatMap(({ key, outcome }) =>
    outcome.status === 'done' && run.effects.get(key)?.type === 'openWorktree'
      ? (outcome.output as OpenedWorktree)
      : [],
  );
  const branch = opened.find((each) => each.dir === dir)?.branch;
  const times = branch === undefined ? [] : await branchTimesOf({ dir: host.root, env: host.env }, branch);
  return times.filter((at) => !own.covers(at)).map((at) => ({ kind: 'commit', name: `of ${branch}`, at }));
}

/** `isExempt` is given absolute paths. */
export async function surveyFolder(
  host: EffectHost,
  run: StoredRun,
  worktree: string | undefined,
  isExempt: (path: string) => boolean,
): Promise<Survey> {
  const dir = worktree ?? host.root;
  const own = new OwnWrites(run, run.spans, worktree);
  if (!existsSync(dir)) return { dir, own, changes: await movesOfBranch(host, run, dir, own), isUndone: never };
  const folder = await codeFolderOf(host, dir);
  const now = await codeStateOf(folder);
  const isUndone = now ? undoneTest(folder, now) : never;
  const { startedOn, startedFrom: was } = run.about;
  // A teammate's run never had this checkout's files, so their times say nothing. A run's commit travels with it.
  if (startedOn !== undefined && worktree === undefined)
    return {
      dir,
      own,
      isUndone,
      changes: was === now?.commit ? [] : [{ kind: 'commit', name: '', was, at: Infinity }],
    };
  const records = codeRecordsOf(host, run.start.runId).filter((record) => record.worktree === worktree);
  const found = await outsideChanges({ folder, startedAt: Date.parse(run.start.startedAt), own, records, now });
  const isPath = ({ kind }: Change): boolean => kind === 'file' || kind === 'folder';
  const changes = found.filter((change) => !isPath(change) || !isExempt(resolve(host.root, change.name)));
  return { dir, own, changes, isUndone };
}
