import type { App } from '../../app/api.ts';
import { shortId } from '../../model/run/summary.ts';
import type { CommandResult } from '../command-context.ts';
import { plain, table } from './text.ts';

/** What a command gives for a run that goes on without it. The text is the id alone, for a script to keep. */
export async function leftRunning(app: App, runId: string): Promise<CommandResult> {
  const report = await app.report(runId);
  const id = shortId(runId);
  const next = table([
    ['  Follow:', `baton logs ${id} --follow`],
    ['  Look:', `baton status ${id}`],
    ['  Cancel:', `baton cancel ${id}`],
  ]);
  return { json: report, text: () => runId, note: `${plain(report.workflowId)} goes on in the background.\n${next}` };
}
