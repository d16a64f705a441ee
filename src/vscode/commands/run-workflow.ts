import * as vscode from 'vscode';
import { BatonError, formatProblem } from '../../model/errors.ts';
import { confirmEnabling } from '../consent.ts';
import { unsavedDocument } from '../diagnostics.ts';
import { count } from '../plain-text.ts';
import type { Services } from '../services.ts';
import { errorsOf, resolveWorkflow, type WorkflowArgument } from '../workflow-target.ts';
import { askValues } from './ask-values.ts';

export async function runWorkflow(services: Services, argument: WorkflowArgument): Promise<string> {
  const { workspace, uri } = await resolveWorkflow(services, argument, 'Which workflow do you want to run?');
  const name = vscode.workspace.asRelativePath(uri);
  if ((await unsavedDocument(uri)?.save()) === false)
    throw new BatonError('unsaved', `${name} could not be saved, so it was not run.`);

  let entry = await workspace.app.check(uri.fsPath);
  if (entry.module === 'disabled') {
    await confirmEnabling(uri);
    await workspace.app.enable(uri.fsPath);
    entry = await workspace.app.check(uri.fsPath);
  }
  const errors = errorsOf(entry);
  if (errors[0]) {
    const message = `${entry.id} has ${count(errors.length, 'error')} and cannot run. ${formatProblem(name, errors[0])}`;
    throw new BatonError('invalid-workflow', message);
  }

  const fields = Object.entries(entry.inputs).map(([name, input]) => ({
    name,
    input,
    secret: entry.secrets.includes(name),
  }));
  const inputs = await askValues(`Run ${entry.name ?? entry.id}`, fields);
  const runId = await workspace.app.start({ workflow: uri.fsPath, inputs, source: 'editor' });
  await services.canvas.open(uri, { runId });
  return runId;
}
