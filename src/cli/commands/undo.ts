import type { UndoRequest } from '../../model/run/checkpoints.ts';
import { shortId } from '../../model/run/summary.ts';
import { undoneLines } from '../../views/checkpoints.ts';
import { exitCodes, requirePerson, type CommandContext, type CommandResult } from '../command-context.ts';
import { plain } from '../output/text.ts';

export async function undo(
  { app }: CommandContext,
  runId: string,
  { redo, dryRun }: UndoRequest,
): Promise<CommandResult> {
  if (!dryRun) requirePerson('undo a run', 'do so');
  const undone = await app.undo(runId, { redo, dryRun });
  const canRedo = !redo && !dryRun && undone.files.length > 0;
  return {
    json: undone,
    text: () => plain(undoneLines(undone, dryRun).join('\n')),
    note: canRedo ? `To take this back: baton undo ${shortId(undone.runId)} --redo` : undefined,
    code: undone.left.length > 0 ? exitCodes.failed : exitCodes.ok,
  };
}
