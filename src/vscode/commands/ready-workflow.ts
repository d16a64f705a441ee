import * as vscode from 'vscode';
import type { WorkflowEntry } from '../../app/api.ts';
import { BatonError, formatProblem } from '../../model/errors.ts';
import { count } from '../../model/format.ts';
import type { Workspace } from '../engine/workspaces.ts';
import { entryAt } from '../loops/builtin-loops.ts';
import { unsavedDocument } from '../text/diagnostics.ts';
import { confirmEnabling } from '../triggers/consent.ts';
import { errorsOf } from './workflow-target.ts';

export async function saveFirst(uri: vscode.Uri): Promise<void> {
  if ((await unsavedDocument(uri)?.save()) === false)
    throw new BatonError(
      'unsaved',
      `${vscode.workspace.asRelativePath(uri)} could not be saved. Save it, and try again.`,
    );
}

/** Saves a workflow's file, has its code enabled, and refuses one that cannot run. */
export async function readyWorkflow({ app }: Workspace, uri: vscode.Uri): Promise<WorkflowEntry> {
  const name = vscode.workspace.asRelativePath(uri);
  await saveFirst(uri);

  let entry = await entryAt(app, uri);
  if (entry.module === 'disabled') {
    await confirmEnabling(uri);
    await app.enable(uri.fsPath);
    entry = await app.check(uri.fsPath);
  }
  const errors = errorsOf(entry);
  if (errors[0]) {
    const message = `${entry.id} has ${count(errors.length, 'error')} and cannot run. ${formatProblem(name, errors[0])}`;
    throw new BatonError('invalid-workflow', message);
  }
  return entry;
}
