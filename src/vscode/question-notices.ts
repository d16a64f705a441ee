import * as vscode from 'vscode';
import { choices } from '../model/events.ts';
import { stepKeyOf } from '../model/keys.ts';
import { plain } from './plain-text.ts';
import { choiceTitles, waitingIn, type Waiting } from './questions.ts';
import type { Services } from './services.ts';

/** More new questions than this share one notification. */
const MAX_AT_ONCE = 3;

function idOf({ run, question }: Waiting): string {
  return `${run.runId} ${question.key}`;
}

async function notify({ workspace, run, question }: Waiting): Promise<void> {
  const target = { root: workspace.folder.uri.fsPath, runId: run.runId };
  const answers = choices[question.kind].map((choice) => ({
    title: choiceTitles[choice],
    command: 'baton.answer',
    argument: { ...target, step: question.key, choice },
  }));
  const show = { title: 'Show', command: 'baton.showRun', argument: { ...target, step: stepKeyOf(question.key) } };
  const raise = question.kind === 'approval' ? vscode.window.showInformationMessage : vscode.window.showWarningMessage;
  const chosen = await raise(plain(`${run.workflowId}: ${question.message}`), ...answers, show);
  if (chosen) await vscode.commands.executeCommand(chosen.command, chosen.argument);
}

async function notifyOfMany(amount: number): Promise<void> {
  const chosen = await vscode.window.showInformationMessage(`${amount} steps wait for your answer.`, 'Show Runs');
  if (chosen) await vscode.commands.executeCommand('baton.runs.focus');
}

/** Tells of each waiting question once in a window's life. */
export function registerQuestionNotices({ activeRuns }: Services): vscode.Disposable {
  let told = new Set<string>();
  return activeRuns.onDidChange(async () => {
    const lists = await activeRuns.all();
    if (!vscode.workspace.isTrusted) return;
    const waiting = waitingIn(lists);
    const fresh = waiting.filter((one) => !told.has(idOf(one)));
    // A list that failed to load says nothing of which questions were answered.
    told = new Set([...(lists.some(({ error }) => error) ? told : []), ...waiting.map(idOf)]);
    if (fresh.length > MAX_AT_ONCE) void notifyOfMany(fresh.length);
    else for (const one of fresh) void notify(one);
  });
}
