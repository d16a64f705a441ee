import * as vscode from 'vscode';
import { BatonError } from '../../model/errors.ts';
import type { Choice } from '../../model/run/events.ts';
import { connectOpenCode } from '../agent-tools.ts';
import type { ExportFormat } from '../canvas/protocol.ts';
import { showTextBeside } from '../canvas/text-beside.ts';
import { startLoop, stopLoop } from '../loops/loop-commands.ts';
import { addPlaybook, changeWithDesigner } from '../playbooks/designer.ts';
import { discardRun, mergeRun, openWorktree } from '../review/kept-work.ts';
import { reviewChanges } from '../review/review-changes.ts';
import { showStepChanges } from '../review/step-changes.ts';
import { redoRun, undoRun } from '../review/undo-run.ts';
import type { RunTarget, Services } from '../services.ts';
import { copyWebhook, enableTriggers, setPaused } from '../triggers/trigger-commands.ts';
import { reportError } from '../ui/report-error.ts';
import { answerQuestion } from './answer-question.ts';
import { clickGuard } from './click-guard.ts';
import { newWorkflow } from './new-workflow.ts';
import { openSession } from './open-session.ts';
import { editPin, pinOutput, unpin } from './pin-commands.ts';
import { rerun, tryStep } from './rerun.ts';
import { cancelRun, deleteRuns, resumeRun, searchRuns, showRun } from './run-commands.ts';
import { runOnFile, runWorkflow } from './run-workflow.ts';
import { resolveWorkflow, type WorkflowArgument } from './workflow-target.ts';

type Command = (services: Services, ...args: never[]) => unknown;

/** Refuses in an untrusted workspace. The app does too, but only after the command has prompted or saved. */
function trusted(command: Command): Command {
  return (...args) => {
    if (vscode.workspace.isTrusted) return command(...args);
    throw new BatonError('untrusted', 'Baton runs nothing in Restricted Mode. Trust this workspace to run workflows.');
  };
}

async function fileToOpen(services: Services, argument: WorkflowArgument): Promise<vscode.Uri> {
  return (await resolveWorkflow(services, argument, 'Which workflow do you want to open?')).uri;
}

function exporting(exportAs: ExportFormat): Command {
  return async (services, argument: WorkflowArgument) => {
    const target = argument ?? services.canvas.activeUri();
    const { uri } = await resolveWorkflow(services, target, 'Which workflow do you want to export?');
    await services.canvas.open(uri, { exportAs });
  };
}

const commands: Record<string, Command> = {
  run: trusted(runWorkflow),
  runInBackground: trusted((services, argument: WorkflowArgument) =>
    runWorkflow(services, argument, { background: true }),
  ),
  runInWorktree: trusted((services, argument: WorkflowArgument) => runWorkflow(services, argument, { worktree: true })),
  runOnFile: trusted(runOnFile),
  enable: trusted(async (services, argument: WorkflowArgument) => {
    const { workspace, uri } = await resolveWorkflow(services, argument, 'Which workflow do you want to enable?');
    await workspace.app.enable(uri.fsPath);
  }),
  enableTriggers: trusted(enableTriggers),
  pause: trusted((services, argument: WorkflowArgument) => setPaused(services, argument, true)),
  unpause: trusted((services, argument: WorkflowArgument) => setPaused(services, argument, false)),
  copyWebhook: trusted((services, argument: WorkflowArgument) => copyWebhook(services, argument, false)),
  regenerateWebhook: trusted((services, argument: WorkflowArgument) => copyWebhook(services, argument, true)),
  approve: trusted((services, target?: RunTarget) => answerQuestion(services, target, 'approve')),
  reject: trusted((services, target?: RunTarget) => answerQuestion(services, target, 'reject')),
  answer: trusted((services, target?: RunTarget & { choice?: Choice; texts?: string[] }) =>
    answerQuestion(services, target, target?.choice, target?.texts),
  ),
  startLoop: trusted(startLoop),
  stopLoop: trusted(stopLoop),
  cancel: trusted(cancelRun),
  resume: trusted(resumeRun),
  deleteRun: trusted(deleteRuns),
  rerun: trusted(rerun),
  tryStep: trusted(tryStep),
  pinOutput: trusted(pinOutput),
  editPin: trusted(editPin),
  unpin: trusted(unpin),
  connectOpenCode: trusted(connectOpenCode),
  openSession: trusted(openSession),
  reviewChanges: trusted(reviewChanges),
  showStepChanges: trusted(showStepChanges),
  compareTries: trusted((services, target: RunTarget & { step: string }) =>
    showStepChanges(services, { ...target, previous: true }),
  ),
  undoRun: trusted(undoRun),
  redoRun: trusted(redoRun),
  openWorktree: trusted(openWorktree),
  mergeRun: trusted(mergeRun),
  discardRun: trusted(discardRun),
  addPlaybook: trusted(addPlaybook),
  changeWithDesigner: trusted(changeWithDesigner),
  showRun,
  searchRuns,
  newWorkflow,
  async openCanvas(services, argument: WorkflowArgument) {
    await services.canvas.open(await fileToOpen(services, argument));
  },
  async openText(services, argument: WorkflowArgument, place?: unknown) {
    const selection = place instanceof vscode.Range ? place : undefined;
    await vscode.window.showTextDocument(await fileToOpen(services, argument), { selection });
  },
  async openCanvasBeside(services, argument: WorkflowArgument) {
    await services.canvas.open(await fileToOpen(services, argument), undefined, vscode.ViewColumn.Beside);
  },
  async openTextBeside(services, argument: WorkflowArgument) {
    await showTextBeside(await vscode.workspace.openTextDocument(await fileToOpen(services, argument)));
  },
  exportMermaid: exporting('mermaid'),
  exportSvg: exporting('svg'),
  refresh({ workflows, activeRuns }) {
    workflows.refresh();
    activeRuns.refresh();
  },
  showLog: ({ log }) => log.show(),
};

/** A command that fails or is cancelled gives undefined. A failure is shown here, once. */
export function registerCommands(services: Services): vscode.Disposable {
  const guard = clickGuard(services);
  async function execute(command: Command, args: never[]): Promise<unknown> {
    try {
      return await command(services, ...args);
    } catch (error) {
      reportError(services.log, error);
      return undefined;
    }
  }
  const registered = Object.entries(commands).map(([name, command]) =>
    vscode.commands.registerCommand(`baton.${name}`, (...args: never[]) =>
      guard.pass(name, args, () => execute(command, args)),
    ),
  );
  return vscode.Disposable.from(guard, ...registered);
}
