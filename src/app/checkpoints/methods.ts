import type { Masker } from '../../effects/masker.ts';
import type { RunRow } from '../../store/history.ts';
import type { Workspace } from '../workspace.ts';
import type { CheckpointMethods } from './api.ts';
import type { RecordedRun } from './recorded-run.ts';

export function checkpointMethods(
  { history, current, requireTrust }: Workspace,
  recorded: (row: RunRow) => RecordedRun,
  maskerOf: (row: RunRow) => Masker,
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
    async undo(runId, request = {}) {
      requireTrust();
      return (await import('./undo.ts')).undoRun(recorded(await current(runId)), request);
    },
  };
}
