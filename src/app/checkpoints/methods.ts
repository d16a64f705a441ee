import type { Masker } from '../../effects/masker.ts';
import { summaryOf, type RunRow } from '../../store/history.ts';
import type { Workspace } from '../workspace.ts';
import type { CheckpointMethods } from './api.ts';
import type { RecordedRun } from './recorded-run.ts';

export function checkpointMethods(
  { history, current, requireTrust }: Workspace,
  recorded: (row: RunRow) => RecordedRun,
  maskerOf: (row: RunRow) => Masker,
  announced: <Result>(work: Promise<Result>) => Promise<Result>,
): CheckpointMethods {
  return {
    async stepChanges(runId, step, options = {}) {
      requireTrust();
      const row = await current(runId);
      const changes = await (await import('./step-changes.ts')).stepChanges(recorded(row), step, options);
      return { ...changes, ...(await import('../runs/changes.ts')).withoutSecrets(changes, maskerOf(row)) };
    },
    async changeCounts(runId, keys) {
      requireTrust();
      return (await import('./step-changes.ts')).changeCounts(recorded(history.row(runId)), keys);
    },
    async undoable(runId) {
      const row = history.row(runId);
      if (row.ended_at === null || !summaryOf(row).checkpoints) return { files: 0, isUndone: false };
      return (await import('./undo.ts')).undoable(recorded(row));
    },
    async undo(runId, request = {}) {
      requireTrust();
      const undoing = (await import('./undo.ts')).undoRun(recorded(await current(runId)), request);
      return request.dryRun ? undoing : announced(undoing);
    },
  };
}
