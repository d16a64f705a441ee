import type { App } from '../../app/api.ts';
import { count } from '../../model/format.ts';
import type { UndoRequest } from '../../model/run/checkpoints.ts';
import { shortId, type RunReport } from '../../model/run/summary.ts';
import { undoneLines } from '../../views/checkpoints.ts';
import { exitCodes, requirePerson, type CommandContext, type CommandResult } from '../command-context.ts';
import { plain } from '../output/text.ts';

/** The offer to undo a run that was rejected or cancelled. */
export async function undoText(app: App, { runId, status }: RunReport): Promise<string> {
  const found = status === 'cancelled' ? await app.undoable(runId).catch(() => undefined) : undefined;
  if (!found?.files) return '';
  return `\n\nIt has changed ${count(found.files, 'file')} in your folder. To take that back: baton undo ${shortId(runId)}`;
}

export async function undo(
  { app }: CommandContext,
  runId: string,
  { redo, dryRun, anyway }: UndoRequest,
): Promise<CommandResult> {
  if (!dryRun) requirePerson('undo a run', 'do so');
  const undone = await app.undo(runId, { redo, dryRun, anyway });
  const canRedo = !redo && !dryRun && undone.files.length > 0;
  return {
    json: undone,
    text: () => plain(undoneLines(undone, dryRun).join('\n')),
    note: canRedo ? `To take this back: baton undo ${shortId(undone.runId)} --redo` : undefined,
    code: undone.left.length > 0 || undone.isIncomplete ? exitCodes.failed : exitCodes.ok,
  };
}
