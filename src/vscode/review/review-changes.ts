import * as vscode from 'vscode';
import { NOTHING_CHANGED, type ChangedFile, type FileVersion } from '../../model/run/file-changes.ts';
import { workspaceOf } from '../commands/run-commands.ts';
import { pickRun } from '../commands/run-picker.ts';
import type { RunTarget, Services } from '../services.ts';
import { plain } from '../ui/plain-text.ts';
import { versionUri } from './versions.ts';

type Entry = [name: vscode.Uri, before: vscode.Uri | undefined, after: vscode.Uri | undefined];

/** The diff editor shows two sides with different paths as a rename, so a version has the path of its file. */
export function entryOf({ root, runId }: RunTarget, branch: string | undefined, file: ChangedFile): Entry {
  const folder = vscode.Uri.file(branch ? `/${branch}` : root);
  const uriOf = (version: FileVersion | undefined): vscode.Uri | undefined =>
    version && versionUri(vscode.Uri.joinPath(folder, version.path), { root, runId, version, binary: file.binary });
  const before = uriOf(file.before);
  const after = file.onDisk ? vscode.Uri.joinPath(folder, file.after!.path) : uriOf(file.after);
  return [(after ?? before)!, before, after];
}

/** Opens what a run has changed so far in the multi-file diff editor. */
export async function reviewChanges(services: Services, given?: RunTarget): Promise<void> {
  const target = given ?? (await pickRun(services, 'review'));
  const { runId, workflowId, sets, warning } = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: 'Comparing files' },
    () => workspaceOf(services, target).app.changes(target.runId),
  );
  if (sets.length === 0) return void vscode.window.showInformationMessage(plain(`${workflowId}: ${NOTHING_CHANGED}`));
  if (warning) void vscode.window.showWarningMessage(plain(warning));
  const entries = sets.flatMap(({ branch, files }) => files.map((file) => entryOf({ ...target, runId }, branch, file)));
  await vscode.commands.executeCommand('vscode.changes', `Changes by ${workflowId}`, entries);
}
