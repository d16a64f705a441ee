import { realpathSync, rmSync } from 'node:fs';
import { appendTo, logFileOf, readCheckpoints, type Checkpoint } from '../../effects/checkpoints/log.ts';
import { topOf, type Head } from '../../git/checkpoints/scan.ts';
import { byFile, planTakingBack } from '../../git/checkpoints/take-back.ts';
import { removeDraft, writeBack } from '../../git/checkpoints/write-back.ts';
import { currentBranch, fromWorkspace } from '../../git/repository.ts';
import { BatonError } from '../../model/errors.ts';
import type { Undoable, Undone, UndoRequest } from '../../model/run/checkpoints.ts';
import { labelOf } from '../../model/run/keys.ts';
import { branchText, NEEDS_ANYWAY } from '../../model/run/since-asked.ts';
import { shortId } from '../../model/run/summary.ts';
import { summaryOf } from '../../store/history.ts';
import { withLock } from '../../system/folder-lock.ts';
import { checkpointsOf, lostNote, requireCheckpoints, storeOf, type RecordedRun } from './recorded-run.ts';

/** What undoing has changed, in the same form as what the run changed, so that it can be taken back in the same way. */
const undoLogOf = ({ host, row }: RecordedRun): string => logFileOf(host, row.id, 'undone');

const describe = ({ commit, branch }: Head): string =>
  `${branch ?? 'a detached HEAD'} at ${commit?.slice(0, 8) ?? 'no commit'}`;

function notesOn(checkpoints: Checkpoint[]): string[] {
  const moves = checkpoints.flatMap(({ heads }) => heads ?? []);
  const [from, to] = [moves[0], moves.at(-1)].map((head) => head && describe(head));
  const failed = new Set(checkpoints.flatMap(({ failure, keys }) => (failure ? keys.map(labelOf) : [])));
  return [
    from !== to &&
      `The run went from ${from} to ${to}. Commits and branches stay, so git shows what is taken back as uncommitted changes.`,
    failed.size > 0 && `A checkpoint failed, so changes made by ${[...failed].join(', ')} may stay.`,
    lostNote(checkpoints),
  ].filter((note) => typeof note === 'string');
}

function switchSince(checkpoints: Checkpoint[], to: string | undefined): Undone['branch'] {
  const last = checkpoints.findLast(({ branch }) => branch !== undefined);
  const from = last?.branch ?? undefined;
  return last && from !== to ? { from, to } : undefined;
}

/** Takes back checkpoints of one folder: the user's, or a worktree. What it overwrites is on record before it writes. */
export async function takeBack(
  run: RecordedRun,
  checkpoints: Checkpoint[],
  { dryRun, redo, anyway, worktree }: UndoRequest & { worktree?: string },
): Promise<Undone> {
  const store = await storeOf(run);
  const within = realpathSync(worktree ?? store.dir);
  const [top, log] = [worktree ? within : topOf(store), undoLogOf(run)];
  const changes = checkpoints.flatMap((each) => each.changes);
  async function work(): Promise<Undone> {
    if (!dryRun) for (const { path } of changes) removeDraft(top, path);
    const plan = await planTakingBack(store, top, changes);
    const now = await currentBranch({ dir: within, env: run.host.env });
    const branch = plan.changes.length > 0 ? switchSince(checkpoints, now) : undefined;
    if (branch && !dryRun && !anyway)
      throw new BatonError(
        NEEDS_ANYWAY,
        `${branchText(branch)}\nSwitch back, or add --anyway to change the files that are there now.`,
      );
    if (!dryRun && !redo && plan.changes.length > 0)
      appendTo(log, { keys: [], worktree, branch: now ?? null, changes: plan.changes });
    const left = [...plan.left, ...(dryRun ? [] : await writeBack(store, top, within, plan))];
    if (!dryRun && redo && left.length === 0) rmSync(log, { force: true });
    const stayed = new Set(left.map(({ path }) => path));
    return {
      runId: run.row.id,
      files: plan.changes
        .filter(({ path }) => !stayed.has(path))
        .map(({ path, after }) => ({ path: fromWorkspace(store, path), action: after ? 'restored' : 'deleted' })),
      left: left.map((file) => ({ ...file, path: fromWorkspace(store, file.path) })),
      notes: [...(branch ? [branchText(branch)] : []), ...notesOn(checkpoints)],
      ...(branch && { branch }),
      ...(lostNote(checkpoints) && { isIncomplete: true }),
    };
  }
  return withLock(`${log}.lock`, work);
}

const inUsersFolder = (checkpoints: Checkpoint[]): Checkpoint[] => checkpoints.filter(({ worktree }) => !worktree);

export function undoable(run: RecordedRun): Undoable {
  const { size } = byFile(inUsersFolder(checkpointsOf(run)).flatMap(({ changes }) => changes));
  return { files: size, isUndone: inUsersFolder(readCheckpoints(undoLogOf(run))).length > 0 };
}

export async function undoRun(run: RecordedRun, request: UndoRequest): Promise<Undone> {
  const { row } = run;
  const id = shortId(row.id);
  if (row.ended_at === null)
    throw new BatonError('run-active', `Run ${id} is still ${row.status}. Wait for it to end, or cancel it.`);
  requireCheckpoints(run);
  const recorded = request.redo ? readCheckpoints(undoLogOf(run)) : checkpointsOf(run);
  const own = inUsersFolder(recorded);
  if (request.redo && own.length === 0) throw new BatonError('not-undone', `Run ${id} has not been undone.`);
  const undone = await takeBack(run, own, request);
  if (own.length === 0 && (recorded.length > 0 || summaryOf(row).worktree))
    undone.notes.push(
      `The run worked in a worktree. "baton discard ${id}" removes that, and "git revert" takes back what you have landed.`,
    );
  return undone;
}
