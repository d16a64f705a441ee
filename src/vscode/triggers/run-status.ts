import * as vscode from 'vscode';
import { stepIdOf } from '../../model/run/keys.ts';
import type { RunSummary } from '../../model/run/summary.ts';
import { firstFailure } from '../../views/phases.ts';
import { RunTree } from '../../views/run-tree.ts';
import { inSentence, runWords, waitWords } from '../../views/waiting-words.ts';
import type { RunListener } from '../engine/run-notifications.ts';
import type { Workspace } from '../engine/workspaces.ts';
import type { RunTarget, Services } from '../services.ts';
import { plain } from '../ui/plain-text.ts';
import { claim } from './claim.ts';
import { describeSource, isTriggered } from './labels.ts';

const NOTICE_LENGTH = 200;

interface Shown {
  run: RunSummary;
  target: RunTarget;
}

async function failedStep({ app }: Workspace, runId: string): Promise<string | undefined> {
  const steps = await RunTree.read(app, runId);
  return firstFailure(steps.all())?.key;
}

const stepOf = ({ target }: Shown): string | undefined => target.step && stepIdOf(target.step);

async function notify({ run, target }: Shown): Promise<void> {
  const why = run.error?.replace(/\s+/g, ' ').slice(0, NOTICE_LENGTH) ?? '';
  const message = plain(`${run.workflowId} failed (${describeSource(run)}). ${why}`);
  if (await vscode.window.showErrorMessage(message, 'Show Log'))
    await vscode.commands.executeCommand('baton.showRun', target);
}

function fill(item: vscode.StatusBarItem, icon: string, verbOf: (run: RunSummary) => string, list: Shown[]): void {
  const [first] = list;
  if (!first) return item.hide();
  const label = `${first.run.workflowId}${list.length > 1 ? ` +${list.length - 1}` : ''}`;
  const waits = waitWords(first.run);
  item.text = `$(${icon}) ${plain(label)}${waits ? `: ${inSentence(waits)}` : ''}`;
  item.accessibilityInformation = { label: `Baton: ${label} ${verbOf(first.run)}`, role: 'button' };
  item.tooltip = list
    .slice(0, 10)
    .map(({ run }) => plain(`${run.workflowId} ${verbOf(run)} (${describeSource(run)})`))
    .join('\n');
  item.command = { title: 'Show Run', command: 'baton.showRun', arguments: [first.target] };
  item.show();
}

/** Triggered runs in the status bar: those that are running, and each workflow's failure until it next succeeds. */
export function triggeredRunStatus(services: Services, claims: string): vscode.Disposable & { hear: RunListener } {
  const { activeRuns, workflows } = services;
  const { Left } = vscode.StatusBarAlignment;
  const running = Object.assign(vscode.window.createStatusBarItem('running', Left), { name: 'Baton: Triggered Runs' });
  const failed = Object.assign(vscode.window.createStatusBarItem('failed', Left), { name: 'Baton: Failed Runs' });
  failed.backgroundColor = new vscode.ThemeColor('statusBarItem.errorBackground');
  const failures = new Map<string, Shown>();
  const nameOf = ({ folder }: Workspace, workflowId: string): string => `${folder.uri.fsPath}\n${workflowId}`;
  const showFailures = (): void => fill(failed, 'error', () => 'failed', [...failures.values()].reverse());

  async function hear(workspace: Workspace, run: RunSummary): Promise<void> {
    const { runId, status } = run;
    const name = nameOf(workspace, run.workflowId);
    const before = failures.get(name);
    if (status === 'completed') failures.delete(name);
    else if (status === 'failed' && isTriggered(run)) {
      const target = { root: workspace.folder.uri.fsPath, runId, step: await failedStep(workspace, runId) };
      const now = { run, target };
      failures.delete(name);
      failures.set(name, now);
      if (!before || stepOf(before) !== stepOf(now))
        void claim(claims, runId).then((mine) => (mine ? notify(now) : undefined));
    }
    showFailures();
  }

  const parts = vscode.Disposable.from(
    running,
    failed,
    activeRuns.onDidChange(async () => {
      const atWork = (await activeRuns.all()).flatMap(({ workspace, items }) =>
        items
          .filter((run) => isTriggered(run) && run.status === 'running')
          .map((run) => ({ run, target: { root: workspace.folder.uri.fsPath, runId: run.runId } })),
      );
      const icon = atWork.every(({ run }) => waitWords(run)) ? 'watch' : 'sync~spin';
      fill(running, icon, (run) => `is ${inSentence(runWords(run))}`, atWork);
    }),
    // A workflow that is paused or gone will not succeed again, so its failure would stay for ever.
    workflows.onDidChange(async () => {
      const live = (await workflows.all()).flatMap(({ workspace, items }) =>
        items.filter(({ triggers }) => triggers?.state === 'armed').map(({ id }) => nameOf(workspace, id)),
      );
      for (const name of failures.keys()) if (!live.includes(name)) failures.delete(name);
      showFailures();
    }),
  );
  return { hear, dispose: () => void parts.dispose() };
}
