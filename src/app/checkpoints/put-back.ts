import { existsSync } from 'node:fs';
import { logFileOf, readCheckpoints, type Checkpoint } from '../../effects/checkpoints/log.ts';
import { readRecord } from '../../effects/worktree/records.ts';
import { BatonError } from '../../model/errors.ts';
import type { PutBack } from '../../model/run/checkpoints.ts';
import type { RunState } from '../../model/run/fold-run.ts';
import {
  isOfWorktree,
  isWithin,
  labelOf,
  pathOf,
  stepKeyOf,
  withoutTries,
  withParents,
  type Key,
} from '../../model/run/keys.ts';
import { shortId } from '../../model/run/summary.ts';
import { summaryOf, type RunRow } from '../../store/history.ts';
import { hostWithFilesOf } from '../runs/host-of.ts';
import type { Workspace } from '../workspace.ts';
import { checkpointsOf, isAmong, type RecordedRun } from './recorded-run.ts';
import { takeBack } from './undo.ts';

export interface PuttingBack {
  /** For each folder that has anything to say. */
  plan: PutBack[];
  /** The steps whose changes go, and which the rerun's plan did not look into. Their results must not be reused. */
  unplanned: Key[];
  carryOut: () => Promise<void>;
}

/** The tries whose work goes: of the steps `from`, and of those that began after one and that the rerun does not keep. */
function goingIn({ views, row }: RecordedRun, from: Key[], rerun: RunState): (key: Key) => boolean {
  const steps = [...views.state(row).steps.keys()].map(withoutTries);
  const first = steps.findIndex((key) => from.some((step) => isWithin(key, step) || pathOf(key) === step));
  const [all, later] = [new Set(steps), new Set(first < 0 ? [] : steps.slice(first))];
  const given = [...rerun.steps.values()].filter(({ detail }) => detail?.reused ?? detail?.pinned);
  const kept = new Set(given.map(({ key }) => withoutTries(key)));
  // A step that was reused whole stands for the steps in it.
  const listed = (key: Key): Key => withParents(withoutTries(stepKeyOf(key))).find((step) => all.has(step)) ?? key;
  return (key) => later.has(listed(key)) && !isAmong(kept, key);
}

/** The worktrees that a rerun goes on in. A step's own is made anew when the step runs again. */
function worktreesOf({ views, row }: RecordedRun): string[] {
  const opened = [...views.state(row).steps.values()].filter(({ key, id }) => isOfWorktree(key) && id === 'open');
  return opened.flatMap(({ output }) => (typeof output?.top === 'string' ? output.top : []));
}

/**
 * The trials that have worked in the run's worktree since, in order. Undefined where it is gone or in use.
 * It refuses where a rerun has taken the worktree over, since the files are then that one's and not this run's.
 */
function trialsIn({ history, row }: RecordedRun, top: string): RunRow[] | undefined {
  const record = existsSync(top) ? readRecord(top) : undefined;
  const trials: RunRow[] = [];
  for (let holder = record && history.find(record.runId); holder;) {
    if (holder.id === row.id) return record!.usedBy ? undefined : trials;
    const [own, newest] = [shortId(row.id), shortId(holder.id)];
    if (summaryOf(holder).tried === undefined)
      throw new BatonError(
        'worktree-taken',
        `Nothing was run: run ${newest} has since worked in the worktree of run ${own}, so the files are no longer that run's.\nRerun ${newest} instead, or add --keep-files to go on with the files as they are.`,
      );
    trials.unshift(holder);
    const before = history.start(holder).goesOn?.rerunOf;
    holder = before === undefined ? undefined : history.find(before);
  }
  return undefined;
}

/** How a rerun puts the files back as they were before the steps `from`. `rerun` is the state that its plan comes to. */
export async function planPuttingBack(
  workspace: Workspace,
  row: RunRow,
  from: Key[],
  rerun: RunState,
): Promise<PuttingBack> {
  const { history, views } = workspace;
  const run: RecordedRun = { history, views, row, host: hostWithFilesOf(workspace, row) };
  const goes = goingIn(run, from, rerun);
  const touched = checkpointsOf(run).filter(({ keys }) => keys.some(goes));
  const [plan, folders] = [[] as PutBack[], new Map<string | undefined, Checkpoint[]>()];
  for (const worktree of new Set([undefined, ...worktreesOf(run)])) {
    const isHere = (checkpoint: Checkpoint): boolean => checkpoint.worktree === worktree;
    const [here, trials] = [touched.filter(isHere), worktree ? trialsIn(run, worktree) : []];
    const tried = (trials ?? []).flatMap(({ id }) => readCheckpoints(logFileOf(run.host, id))).filter(isHere);
    if (here.length + tried.length === 0) continue;
    if (!trials) {
      plan.push({
        worktree,
        files: [],
        left: [],
        notes: ['The worktree is gone or in use, so no file in it is put back.'],
      });
      continue;
    }
    run.trials = [...(run.trials ?? []), ...trials];
    folders.set(worktree, [...here.filter(({ keys }) => keys.every(goes)), ...tried]);
    const { files, left, notes } = await takeBack(run, folders.get(worktree)!, { worktree, dryRun: true });
    const staying = new Set(here.flatMap(({ keys }) => keys.filter((key) => !goes(key)).map(labelOf)));
    if (staying.size > 0)
      notes.push(`What changed while ${[...staying].join(', ')} ran too is not put back, since it may be theirs.`);
    if (files.length + left.length + notes.length > 0) plan.push({ worktree, files, left, notes });
  }
  const steps = [...folders.values()].flat().flatMap(({ keys }) => keys.map((key) => withoutTries(stepKeyOf(key))));
  return {
    plan,
    unplanned: steps.filter((step) => !rerun.steps.has(step)),
    async carryOut() {
      for (const [worktree, checkpoints] of folders) await takeBack(run, checkpoints, { worktree, anyway: true });
    },
  };
}
