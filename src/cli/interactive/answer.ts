import type { App, ResumeRequest } from '../../app/api.ts';
import { resumeConfirming } from '../../app/runs/shown-questions.ts';
import { plain } from '../output/text.ts';

export const isInteractive = (): boolean => process.stdin.isTTY && process.stderr.isTTY && !process.env.BATON_AGENT;

async function confirm(reason: string): Promise<boolean> {
  return (await import('./prompts.ts')).confirmOnTerminal(`${plain(reason)} Go on anyway?`);
}

/** Returns whether it answered. Where a second yes is needed, a terminal is asked for it. */
export const answerRun = (app: App, runId: string, request: ResumeRequest): Promise<boolean> =>
  resumeConfirming(app, runId, request, isInteractive() ? confirm : undefined);
