import * as vscode from 'vscode';
import { count } from '../../model/format.ts';
import { errorsOf } from '../commands/workflow-target.ts';
import { followRuns } from '../engine/run-notifications.ts';
import { problemsPanel } from '../problems/problems-panel.ts';
import type { Services } from '../services.ts';
import { plain } from '../ui/plain-text.ts';
import { reportError } from '../ui/report-error.ts';
import { triggeredRunStatus } from './run-status.ts';
import { enableAll } from './trigger-commands.ts';

const OFFERED = 'triggersOffered';
const LONGEST_WAIT_MS = 60_000;

/** Asks once per workspace, and only as it opens, so that it never interrupts work. */
async function offerTriggers({ workflows }: Services, memory: vscode.Memento): Promise<void> {
  if (!vscode.workspace.isTrusted || memory.get(OFFERED)) return;
  const waiting = (await workflows.all()).flatMap(({ workspace, items }) =>
    items
      .filter((entry) => entry.triggers?.state === 'disabled' && errorsOf(entry).length === 0)
      .map(({ id, file }) => ({ id, workspace, uri: vscode.Uri.file(file) })),
  );
  if (!waiting[0]) return;
  await memory.update(OFFERED, true);
  const who = waiting.length > 1 ? `${count(waiting.length, 'workflow')} have` : `The workflow ${waiting[0].id} has`;
  const message = plain(`${who} triggers, which stay off until you enable them.`);
  if (await vscode.window.showInformationMessage(message, 'Review…')) await enableAll(waiting);
}

/** Checks the clock at least once a minute, since timers pause while the machine sleeps. */
function keepNextTimesFresh({ workflows, workspaces }: Services): vscode.Disposable {
  let timer: NodeJS.Timeout | undefined;
  function waitFor(due: number): void {
    clearTimeout(timer);
    if (Date.now() >= due) workspaces.reread();
    else timer = setTimeout(() => waitFor(due), Math.min(due - Date.now(), LONGEST_WAIT_MS));
  }
  const following = workflows.onDidChange(async () => {
    const entries = (await workflows.all()).flatMap(({ items }) => items);
    const times = entries.flatMap(({ triggers }) => triggers?.list.flatMap(({ next }) => next ?? []) ?? []);
    clearTimeout(timer);
    // Today's times are shown without their date.
    const midnight = new Date().setHours(24, 0, 0, 0);
    if (times.length > 0) waitFor(Math.max(Math.min(...times, midnight), Date.now()) + 1000);
  });
  return vscode.Disposable.from(following, { dispose: () => clearTimeout(timer) });
}

export function registerTriggers(services: Services, context: vscode.ExtensionContext): vscode.Disposable {
  const report = (error: unknown): void => reportError(services.log, error);
  const offer = (): void => void offerTriggers(services, context.workspaceState).catch(report);
  const problems = problemsPanel(services);
  const status = triggeredRunStatus(services, context.globalStorageUri.fsPath);
  offer();
  return vscode.Disposable.from(
    problems,
    status,
    followRuns(services, [problems.hear, status.hear]),
    keepNextTimesFresh(services),
    vscode.workspace.onDidGrantWorkspaceTrust(offer),
    vscode.workspace.onDidSaveTextDocument(({ uri }) => {
      // Folders may be nested, so every app is notified. One that cannot open reports that in its views, not at each
      // save.
      for (const { app } of uri.scheme === 'file' ? services.workspaces.all() : [])
        app.fileSaved(uri.fsPath).catch((error: Error) => services.log.error(error));
    }),
  );
}
