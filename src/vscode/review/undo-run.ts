import * as vscode from 'vscode';
import type { RerunRequest } from '../../app/api.ts';
import { messageOf } from '../../model/errors.ts';
import { count } from '../../model/format.ts';
import { needingConsent, type PutBack, type Undone, type UndoRequest } from '../../model/run/checkpoints.ts';
import { labelOf } from '../../model/run/keys.ts';
import { branchText } from '../../model/run/since-asked.ts';
import { undoneLines } from '../../views/checkpoints.ts';
import { ENDED, workspaceOf } from '../commands/run-commands.ts';
import { pickRun } from '../commands/run-picker.ts';
import type { RunTarget, Services } from '../services.ts';
import { plain } from '../ui/plain-text.ts';
import { shortened, working } from './kept-work.ts';

/** What is left comes first, since a long list is cut short. */
function detailOf(undone: Omit<Undone, 'runId'>, dryRun: boolean): string {
  const files = undone.files.length > 0 ? undoneLines({ ...undone, left: [], notes: [] }, dryRun) : [];
  const left = undone.left.length > 0 ? undoneLines({ ...undone, files: [], notes: [] }, dryRun) : [];
  return plain([...shortened([...left, ...files]), ...undone.notes].join('\n'));
}

async function takeBack(services: Services, target: RunTarget, request: UndoRequest): Promise<void> {
  const { redo } = request;
  const undone = await working('Putting files back', workspaceOf(services, target).app.undo(target.runId, request));
  services.log.info(undoneLines(undone).join('\n'));
  const done = `${redo ? 'Redid' : 'Undid'} the run's changes to ${count(undone.files.length, 'file')}.`;
  if (undone.left.length > 0) {
    const text = `${done} Left ${count(undone.left.length, 'file')} untouched.`;
    await vscode.window.showWarningMessage(text, { modal: true, detail: detailOf({ ...undone, files: [] }, false) });
    return;
  }
  // The canvas's banner says the same, and a notification would cover its button.
  if (await services.canvas.shows(target.runId)) return;
  void vscode.window
    .showInformationMessage(done, ...(redo ? [] : ['Redo']))
    .then((chosen) => chosen && vscode.commands.executeCommand('baton.redoRun', target));
}

export async function undoRun(services: Services, given?: RunTarget): Promise<void> {
  const { root, runId } = given ?? (await pickRun(services, 'undo', { statuses: ENDED }));
  const { app } = workspaceOf(services, { root });
  const plan = await working('Comparing files', app.undo(runId, { dryRun: true }));
  const detail = detailOf(plan, true);
  if (plan.files.length === 0)
    return void (await vscode.window.showInformationMessage('No file can be put back.', {
      modal: true,
      detail: detail || 'Your folder has none of the changes of this run.',
    }));
  const where = plan.branch ? ', although you are on another branch now' : '';
  const question = plain(`Undo what ${(await app.run(runId)).workflowId} changed in your folder${where}?`);
  const options = { modal: true, detail: `${detail}\n\nYour later edits stay, and you can redo this.` };
  if (await vscode.window.showWarningMessage(question, options, plan.branch ? 'Undo Anyway' : 'Undo Run'))
    await takeBack(services, { root, runId }, { anyway: plan.branch !== undefined });
}

export async function redoRun(services: Services, given?: RunTarget): Promise<void> {
  const target = given ?? (await pickRun(services, 'redo', { statuses: ENDED }));
  const { branch } = await workspaceOf(services, target).app.undo(target.runId, { redo: true, dryRun: true });
  const options = { modal: true, detail: branch && plain(branchText(branch)) };
  if (!branch || (await vscode.window.showWarningMessage('Redo on another branch?', options, 'Redo Anyway')))
    await takeBack(services, target, { redo: true, anyway: branch !== undefined });
}

/** Before a rerun from a step, or of the steps in doubt. Undefined where the person cancels. */
export async function askAboutFiles(
  putBack: PutBack[] = [],
  from?: string,
): Promise<Pick<RerunRequest, 'files'> | undefined> {
  const own = needingConsent(putBack);
  if (!own) {
    const caveats = putBack
      .map((each) => detailOf({ ...each, files: [] }, false))
      .join(' ')
      .trim();
    if (caveats) void vscode.window.showWarningMessage(caveats);
    return {};
  }
  const chosen = await vscode.window.showWarningMessage(
    plain(
      `Put the files in your folder back as they were before ${from === undefined ? 'the steps that run again' : `“${labelOf(from)}”`}?`,
    ),
    { modal: true, detail: `${detailOf(own, true)}\n\nYour later edits stay.` },
    { title: 'Put Back and Rerun', files: 'restore' as const },
    { title: 'Keep Files and Rerun', files: 'keep' as const },
  );
  return chosen && { files: chosen.files };
}

async function offerOnceEnded(services: Services, { root, runId }: RunTarget): Promise<void> {
  const { app } = workspaceOf(services, { root });
  if (!(await app.run(runId)).checkpoints) return;
  const { status, workflowId } = await app.settled(runId);
  const { files } = await app.undoable(runId);
  if (status !== 'cancelled' || files === 0 || (await services.canvas.shows(runId))) return;
  const text = plain(`${workflowId} was rejected, and has changed ${count(files, 'file')} in your folder.`);
  if (await vscode.window.showInformationMessage(text, 'Undo Run…'))
    await vscode.commands.executeCommand('baton.undoRun', { root, runId });
}

/** For after a rejection. It does not hold up the answer. A canvas that shows the run has a banner instead. */
export function offerUndo(services: Services, target: RunTarget): void {
  offerOnceEnded(services, target).catch((error: unknown) => services.log.warn(messageOf(error)));
}
