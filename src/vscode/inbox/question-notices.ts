import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { choices, type Choice, type Question } from '../../model/run/events.ts';
import { isAside, stepKeyOf } from '../../model/run/keys.ts';
import { titleOf } from '../../views/labels.ts';
import { fitsOneLine, inOneLine } from '../../views/permission-text.ts';
import { isRead } from '../../views/reading-time.ts';
import type { Services } from '../services.ts';
import { plain } from '../ui/plain-text.ts';
import type { Inbox } from './inbox-view.ts';
import { idOf, titleOfChoice, waitingIn, waitingText, type Waiting } from './questions.ts';
import { sayNotAnswered } from './send-answer.ts';

/** More new questions than this share one notification. */
const MAX_AT_ONCE = 3;
/** How long a run that has just started is given to appear on its canvas. */
const GRACE_MS = 500;
/** After this long, VS Code has hidden a toast itself. */
const TOAST_MS = 20_000;
/** VS Code cuts a message off at 1,000 characters, and nobody should agree to what they could not read. */
const MAX_SHOWN = 800;
const PREVIEW_LENGTH = 200;
/** What fits on a toast's row of buttons. */
const OPTIONS_LENGTH = 28;

function answersTo(question: Question): { title: string; choice: Choice; texts?: string[] }[] {
  const options = question.kind === 'question' && question.parts.length === 1 ? question.parts[0]!.options : [];
  if (options.length === 0 || options.join('    ').length > OPTIONS_LENGTH)
    return choices[question.kind].map((choice) => ({ title: titleOfChoice(choice, question), choice }));
  const offered = options.map((option) => ({ title: plain(option), choice: 'answer' as const, texts: [option] }));
  return [...offered, { title: 'Other…', choice: 'answer' }];
}

/** Resolves once the notification is closed, with the command that was chosen. */
async function showToast({
  workspace,
  run,
  question,
}: Waiting): Promise<{ command: string; argument: object } | undefined> {
  const target = { root: workspace.folder.uri.fsPath, runId: run.runId };
  const step = question.title ?? (isAside(question.key) && titleOf(question.key));
  const who = step ? `${run.workflowId} › ${step}` : run.workflowId;
  // Two runs of one workflow ask in the same words. After a command, the run's title would read as a part of it.
  const which = run.title ? ` (${run.title})` : '';
  const text = plain(
    question.kind === 'permission'
      ? `${who}${which}: ${inOneLine(question.message)}`
      : `${who}: ${question.message}${which}`,
  );
  const isWhole = text.length <= MAX_SHOWN && fitsOneLine(question);
  const answers = answersTo(question).map(({ title, ...answer }) => ({
    title,
    command: 'baton.answer',
    argument: { ...target, step: question.key, ...answer },
  }));
  const show = { title: 'Show', command: 'baton.showRun', argument: { ...target, step: stepKeyOf(question.key) } };
  const { showInformationMessage, showWarningMessage } = vscode.window;
  const say =
    question.kind === 'approval' || question.kind === 'question' ? showInformationMessage : showWarningMessage;
  const preview = text.length > PREVIEW_LENGTH ? `${text.slice(0, PREVIEW_LENGTH)}…` : text;
  if (!isWhole) return say(preview, { ...show, title: 'Read and Answer' });
  const review = { title: 'Review Changes', command: 'baton.reviewChanges', argument: target };
  return say(text, ...answers, question.kind === 'approval' && run.reviewable ? review : show);
}

async function notifyOfMany(amount: number): Promise<void> {
  const chosen = await vscode.window.showInformationMessage(`${waitingText(amount)}.`, 'Show Inbox');
  if (chosen) await vscode.commands.executeCommand('baton.showInbox');
}

/** Notifies of each waiting question once per window, unless the Inbox or a visible canvas shows it. */
export function registerQuestionNotices({ activeRuns, canvas }: Services, inbox: Inbox): vscode.Disposable {
  let notified = new Set<string>();
  const toasts = new Set<{ waiting: Waiting; at: number }>();
  /** Toasts are stacked, so one that comes or goes moves the others. */
  let movedAt = -Infinity;

  async function notify(waiting: Waiting): Promise<void> {
    if (inbox.isVisible()) return;
    const toast = { waiting, at: Date.now() };
    toasts.add(toast);
    movedAt = performance.now();
    const chosen = await showToast(waiting);
    const isHasty = chosen?.command === 'baton.answer' && !isRead(movedAt);
    if (toasts.delete(toast) || chosen) movedAt = performance.now();
    if (isHasty) {
      sayNotAnswered();
      return notified.has(idOf(waiting)) ? notify(waiting) : undefined;
    }
    if (chosen) await vscode.commands.executeCommand(chosen.command, chosen.argument);
    // Any button closes the toast, so after Review Changes it is shown again for the answer.
    if (chosen?.command === 'baton.reviewChanges' && notified.has(idOf(waiting))) await notify(waiting);
  }

  /** An extension cannot close one toast, so this hides them all and shows again those that still apply. */
  async function hideStaleToasts(): Promise<void> {
    const onScreen = [...toasts].filter(({ at }) => Date.now() - at < TOAST_MS);
    const open = onScreen.filter(({ waiting }) => notified.has(idOf(waiting)) && !inbox.isVisible());
    if (open.length === onScreen.length) return;
    toasts.clear();
    await vscode.commands.executeCommand('notifications.hideToasts');
    for (const { waiting } of open) void notify(waiting);
  }

  const following = activeRuns.onDidChange(async () => {
    const lists = await activeRuns.all();
    if (!vscode.workspace.isTrusted) return;
    const waiting = waitingIn(lists);
    const fresh = waiting.filter((one) => !notified.has(idOf(one)));
    // A list that failed to load says nothing of which questions were answered.
    notified = new Set([...(lists.some(({ error }) => error) ? notified : []), ...waiting.map(idOf)]);
    await hideStaleToasts();
    if (fresh.length === 0) return;
    await sleep(GRACE_MS);
    if (inbox.isVisible()) return;
    const shown = await Promise.all(fresh.map(({ run }) => canvas.shows(run.runId)));
    const unseen = fresh.filter((one, index) => !shown[index] && notified.has(idOf(one)));
    if (unseen.length > MAX_AT_ONCE) void notifyOfMany(unseen.length);
    else for (const one of unseen) void notify(one);
  });
  return vscode.Disposable.from(following, inbox.onDidShow(hideStaleToasts));
}
