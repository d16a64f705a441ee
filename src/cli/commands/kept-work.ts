import type { DiscardRequest, LandRequest } from '../../model/run/kept-work.ts';
import { discardedLines, landedLines, lossLines } from '../../views/kept-work.ts';
import { exitCodes, requirePerson, type CommandContext, type CommandResult } from '../command-context.ts';
import { indented, plain, printStatus } from '../output/text.ts';

export async function land(
  { app }: CommandContext,
  runId: string,
  { into, commit }: LandRequest,
): Promise<CommandResult> {
  requirePerson("land a run's work", 'merge it');
  const landed = await app.land(runId, { into, commit });
  const code = landed.conflicts.length + landed.skipped.length > 0 ? exitCodes.failed : exitCodes.ok;
  return { json: landed, text: () => plain(landedLines(landed).join('\n')), code };
}

export async function discard(
  { app, json }: CommandContext,
  runId: string,
  { force }: DiscardRequest,
): Promise<CommandResult> {
  requirePerson("discard a run's work", 'do so');
  const asks = !force && !json && process.stdin.isTTY && process.stderr.isTTY;
  const work = asks ? await app.keptWork(runId) : undefined;
  const losses = work ? lossLines(work) : [];
  if (losses.length > 0) {
    printStatus(`This work is neither merged nor pushed:\n${indented(losses.join('\n'), '  ')}`);
    const { confirmOnTerminal } = await import('../interactive/prompts.ts');
    if (!(await confirmOnTerminal('Discard it?')))
      return { json: null, text: () => 'Nothing was discarded.', code: exitCodes.failed };
  }
  const discarded = await app.discard(runId, { force: force || losses.length > 0, shown: work?.shown });
  return { json: discarded, text: () => plain(discardedLines(discarded).join('\n')) };
}
