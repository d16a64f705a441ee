import path from 'node:path';
import * as vscode from 'vscode';
import { BatonError } from '../../model/errors.ts';
import { isKey, labelOf, withoutTries } from '../../model/run/keys.ts';
import type { Workspace } from '../engine/workspaces.ts';
import { uriOf, workflowAt } from '../loops/builtin-loops.ts';
import type { RunTarget, Services } from '../services.ts';
import { pickOne } from '../ui/pick-one.ts';
import { plain } from '../ui/plain-text.ts';
import { workspaceOf } from './run-commands.ts';
import { resolveWorkflow } from './workflow-target.ts';

/** A step of a workflow as it is now. */
export interface StepTarget {
  root: string;
  /** An id, or the absolute path of a file. */
  workflow: string;
  /** A key, label or id. */
  step?: string;
}

export type StepArgument = StepTarget | RunTarget | undefined;

export interface Place {
  workspace: Workspace;
  uri: vscode.Uri;
  runId?: string;
  /** The step's label, without tries. */
  step?: string;
}

async function fileOf({ workflows }: Services, workspace: Workspace, id: string, file?: string): Promise<vscode.Uri> {
  if (file && (await vscode.workspace.fs.stat(vscode.Uri.file(file)).then(Boolean, () => false)))
    return vscode.Uri.file(file);
  const entry = [...(await workflows.of(workspace)).items, ...(await workspace.app.loops())].find(
    (one) => one.id === id,
  );
  if (!entry) throw new BatonError('no-file', `The file of ${id} is gone. Restore it, and try again.`);
  return uriOf(workspace, entry);
}

/** The workflow's file as it is now, whichever way the command was called. */
export async function placeOf(services: Services, argument: StepArgument, placeHolder: string): Promise<Place> {
  if (!argument) return resolveWorkflow(services, undefined, placeHolder);
  const workspace = workspaceOf(services, argument);
  const step = argument.step && isKey(argument.step) ? labelOf(withoutTries(argument.step)) : argument.step;
  if (!('runId' in argument)) {
    const { workflow } = argument;
    const uri = await fileOf(services, workspace, workflow, path.isAbsolute(workflow) ? workflow : undefined);
    return { workspace, uri, step };
  }
  const { runId, workflowId, file } = await workspace.app.run(argument.runId);
  return { workspace, uri: await fileOf(services, workspace, workflowId, file), runId, step };
}

export async function pickStep({ workspace, uri }: Place, placeHolder: string, pins: object = {}): Promise<string> {
  const { steps } = await workspace.app.definition(workflowAt(uri));
  const types = new Map<string, string>(steps.map(({ id, type }) => [id, type]));
  const picks = [...new Set([...Object.keys(pins), ...types.keys()])].map((step) => ({
    label: plain(step),
    description: [types.get(step), Object.hasOwn(pins, step) && 'pinned'].filter(Boolean).join(' · '),
    step,
  }));
  return (await pickOne(picks, { placeHolder })).step;
}
