import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import type { WorkflowEntry } from '../../app/api.ts';
import { shortId, type RunRecord } from '../../model/run/summary.ts';
import { MASK } from '../../model/templates/render.ts';
import { sections, type Workflow } from '../../model/workflow/workflow.ts';
import type { Workspace } from '../engine/workspaces.ts';
import { uriOf } from '../loops/builtin-loops.ts';
import type { RunTarget } from '../services.ts';

/** A run whose workflow has no file any more is shown on a document of this scheme. */
export const RUN_SCHEME = 'baton-run';

export function runAt({ scheme, query }: vscode.Uri): RunTarget | undefined {
  return scheme === RUN_SCHEME ? (JSON.parse(query) as RunTarget) : undefined;
}

/** The run's file, or the one that its workflow has moved to, or else a virtual document. */
export async function homeOf(workspace: Workspace, { runId, workflowId, file }: RunRecord): Promise<vscode.Uri> {
  const { app, folder } = workspace;
  if (file && (await vscode.workspace.fs.stat(vscode.Uri.file(file)).then(Boolean, () => false)))
    return vscode.Uri.file(file);
  const moved = [...(await app.workflows()), ...(await app.loops())].find(({ id }) => id === workflowId);
  if (moved) return uriOf(workspace, moved);
  const query = JSON.stringify({ root: folder.uri.fsPath, runId });
  return vscode.Uri.from({ scheme: RUN_SCHEME, path: `/${workflowId} (run ${shortId(runId)})`, query });
}

export function entryOf({ workflow, file = '' }: RunRecord): WorkflowEntry {
  const { id, name, description, inputs, secrets, steps } = workflow;
  return { id, file, name, description, inputs, secrets, stepCount: steps.length, problems: [] };
}

/** Whether a workflow has the steps that a run had. A trial holds only the steps up to the one that it tried. */
export function hasStepsOf({ workflow: then, tried }: RunRecord, now: Workflow): boolean {
  const same = (one: unknown, other: unknown): boolean =>
    isDeepStrictEqual(JSON.parse(JSON.stringify(one)), JSON.parse(JSON.stringify(other)));
  if (tried === undefined) return sections.every((section) => same(then[section] ?? [], now[section] ?? []));
  const ids = new Set(then.steps.map(({ id }) => id));
  const kept = now.steps.filter(({ id }) => ids.has(id));
  return same(then.steps, kept);
}

/** Whether a workflow's inputs have the defaults that they had in a run. One that the run masked cannot be compared. */
export function hasDefaultsOf({ workflow: then }: RunRecord, now: Workflow): boolean {
  return Object.keys({ ...then.inputs, ...now.inputs }).every((name) => {
    const [was, is] = [then, now].map(({ inputs }) => JSON.stringify(inputs[name]?.default));
    return was === is || was?.includes(MASK);
  });
}
