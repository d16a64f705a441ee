import type * as vscode from 'vscode';
import { isObject, type JsonObject } from '../../model/json.ts';
import type { Services } from '../services.ts';
import { resolveWorkflow, type WorkflowArgument } from '../workflow-target.ts';
import { inputFields, rememberInputs } from './ask-inputs.ts';
import { readyWorkflow, saveFirst } from './ready-workflow.ts';

/** Gives the run's id, or nothing where it has opened the form, which calls again with `inputs`. */
export async function runWorkflow(
  services: Services,
  argument: WorkflowArgument,
  options?: unknown,
): Promise<string | undefined> {
  // A menu passes a second argument of its own.
  const { inputs: given, on } = (isObject(options) ? options : {}) as { inputs?: JsonObject; on?: vscode.Uri };
  const { workspace, uri } = await resolveWorkflow(services, argument, 'Which workflow do you want to run?');
  const entry = await readyWorkflow(workspace, uri);

  let inputs = given;
  if (!inputs) {
    const editor = services.editors
      .recent()
      .find(({ document }) => (on ? document.uri.toString() === on.toString() : document.uri.fsPath !== uri.fsPath));
    const subject = { editor, uri: on ?? editor?.document.uri };
    // Steps read the file from the disk.
    if (subject.uri?.scheme === 'file' && Object.values(entry.inputs).some(({ from }) => from === 'file'))
      await saveFirst(subject.uri);
    const fields = await inputFields(services, workspace, entry, subject);
    if (fields.some(({ input, value }) => !input.from || value === undefined)) {
      await services.canvas.open(uri, {
        ask: { title: `Run ${entry.name ?? entry.id}`, root: workspace.folder.uri.fsPath, fields },
      });
      return undefined;
    }
    inputs = Object.fromEntries(fields.map((field) => [field.name, field.value!]));
  }
  const { app } = workspace;
  const pinned = await app.livePins(uri.fsPath);
  const runId = await app.start({ workflow: uri.fsPath, inputs, pinned, source: 'editor' });
  await rememberInputs(services, workspace, entry, inputs);
  await services.canvas.open(uri, { runId });
  return runId;
}

/** For the context menu of a file that is no workflow. */
export async function runOnFile(services: Services, on?: vscode.Uri): Promise<string | undefined> {
  const { workspace, uri } = await resolveWorkflow(services, undefined, 'Which workflow do you want to run?', {
    first: ({ inputs }) => Object.values(inputs).some(({ from }) => from),
    in: on && services.workspaces.of(on),
  });
  return runWorkflow(services, { root: workspace.folder.uri.fsPath, uri }, { on });
}
