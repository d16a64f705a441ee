import * as vscode from 'vscode';
import type { App, ResumeRequest } from '../../app/api.ts';
import { resumeConfirming, TOO_LATE } from '../../app/runs/shown-questions.ts';
import { BatonError, codeOf, messageOf } from '../../model/errors.ts';
import { plain } from '../ui/plain-text.ts';

type Resumes = Pick<App, 'resume'>;

async function confirm(reason: string): Promise<boolean> {
  const detail = plain(`${reason} The run would go on with what is there now.`);
  return (
    (await vscode.window.showWarningMessage('Go on anyway?', { modal: true, detail }, 'Go On Anyway')) !== undefined
  );
}

/** Returns whether it answered. A modal asks for a second yes where one is needed. */
export const sendAnswer = (app: Resumes, runId: string, request: ResumeRequest = {}): Promise<boolean> =>
  resumeConfirming(app, runId, request, confirm);

/** A card keeps what was typed into it only where its answer is refused. */
export async function sendCardAnswer(app: Resumes, runId: string, request: ResumeRequest): Promise<void> {
  const answered = await sendAnswer(app, runId, request).catch((error: unknown) => {
    // The card of a question that someone else has answered is about to go, and would take the news with it.
    if (TOO_LATE.includes(codeOf(error) ?? ''))
      void vscode.window.showWarningMessage(plain(messageOf(error).split('\n')[0]!), 'OK');
    throw error;
  });
  if (!answered) throw new BatonError('not-answered', 'Not answered. The run still waits.');
}

export function sayNotAnswered(): void {
  vscode.window.setStatusBarMessage('$(warning) That question had just appeared or moved, so it still waits.', 5000);
}
