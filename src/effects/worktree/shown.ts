import { touchedFiles } from '../../git/diff.ts';
import type { Place } from '../../git/git.ts';
import { fromWorkspace, tipOf, type Repository } from '../../git/repository.ts';
import { someOf } from '../../model/run/landing-words.ts';
import type { EffectContext } from '../context.ts';
import { readRecord, saveRecord, type WorktreeRecord } from './records.ts';

const [LAND, SKIP] = ['Land it as it is now', 'Skip it'];

/** The record is read again, since the caller does not have the worktree's lock. */
export function noteShown({ dir }: WorktreeRecord, shown: WorktreeRecord['shown']): void {
  const record = readRecord(dir);
  if (record) saveRecord(record, { shown });
}

/** The commits of a workflow's own step are expected. Call this before the step, and what it gives after it. */
export async function expectCommits(record: WorktreeRecord, env: Place['env']): Promise<() => Promise<void>> {
  const { shown, dir, branch } = record;
  const isAsShown = shown && shown.tip === (await tipOf({ dir, env }, branch));
  return async () => {
    const tip = isAsShown && (await tipOf({ dir, env }, branch));
    if (tip && tip !== shown.tip) noteShown(record, { ...shown, tip });
  };
}

export async function hasMovedSinceApproval(place: Place, { state, shown, branch }: WorktreeRecord): Promise<boolean> {
  return state === 'open' && shown?.inApproval === true && shown.tip !== (await tipOf(place, branch));
}

/** Names the files in which `tip` differs from what was shown. Empty where there are none. */
export async function unshownFiles(repository: Repository, { shown }: WorktreeRecord, tip: string): Promise<string> {
  const files = shown && shown.tip !== tip ? await touchedFiles(repository, shown.tip, tip) : [];
  return someOf(files.map((file) => fromWorkspace(repository, file)));
}

/**
 * The commit that a merge may land: undefined for any, and null where a person did not agree to what has been added.
 * A rerun is a person's own act, so it is held only to what an approval showed.
 */
export async function agreedTip(
  repository: Repository,
  record: WorktreeRecord | undefined,
  context: EffectContext,
): Promise<string | undefined | null> {
  if (record?.state !== 'open' || !record.shown) return undefined;
  if (!record.shown.inApproval && record.runId !== context.runId) return undefined;
  const tip = await tipOf(repository, record.branch);
  const files = tip && (await unshownFiles(repository, record, tip));
  if (!files) return tip;
  const text = `${record.branch} has changed since it was shown, in ${files}. Should that land too?`;
  const answer = await context.ask({ kind: 'question', message: text, parts: [{ text, options: [LAND, SKIP] }] });
  return answer?.choice === 'answer' && (answer.data as string[])[0]?.trim() === LAND ? tip : null;
}
