import * as vscode from 'vscode';
import type { WorkflowEntry } from '../../app/api.ts';
import { BatonError, isError, type Problem } from '../../model/errors.ts';
import { count } from '../../model/format.ts';
import type { Workspace } from '../engine/workspaces.ts';
import type { Services } from '../services.ts';
import { pickOne } from '../ui/pick-one.ts';
import { plain } from '../ui/plain-text.ts';

/** The argument of the commands on workflows, besides a bare `Uri`. The Workflows view's items are such targets. */
export interface WorkflowTarget {
  /** The folder to run in, which the path does not give for a workflow in the home folder. */
  root: string;
  uri: vscode.Uri;
}

export type WorkflowArgument = vscode.Uri | WorkflowTarget | undefined;

export function errorsOf(entry: WorkflowEntry): Problem[] {
  return entry.problems.filter(isError);
}

/** The quick pick's detail for a workflow that cannot run. */
export function errorDetail(entry: WorkflowEntry): string | undefined {
  const { length } = errorsOf(entry);
  return length > 0 ? `$(error) ${count(length, 'error')}` : undefined;
}

export function noFolder(): BatonError {
  return new BatonError('no-folder', 'Baton works in a folder. Open one first.');
}

/** Narrows a picker. `none` is what to say when no workflow fits. */
interface Only {
  fits?: (entry: WorkflowEntry) => boolean;
  none?: string;
  /** Which to put at the top. */
  first?: (entry: WorkflowEntry) => boolean;
  in?: Workspace;
}

/** The workflow that is being looked at comes first. */
async function pickWorkflow(
  { workflows, canvas }: Services,
  placeHolder: string,
  only?: Only,
): Promise<WorkflowTarget> {
  const lists = only?.in ? [await workflows.of(only.in)] : await workflows.all();
  if (lists.length === 0) throw noFolder();
  const active = (canvas.activeUri() ?? vscode.window.activeTextEditor?.document.uri)?.toString();
  const picks = lists.flatMap(({ workspace: { folder }, items }) =>
    items
      .filter((entry) => only?.fits?.(entry) ?? true)
      .map((entry) => ({
        label: plain(entry.name ?? entry.id),
        description: plain([entry.name && entry.id, lists.length > 1 && folder.name].filter(Boolean).join(' · ')),
        detail: errorDetail(entry) ?? (entry.description && plain(entry.description)),
        first: only?.first?.(entry) ?? vscode.Uri.file(entry.file).toString() === active,
        root: folder.uri.fsPath,
        uri: vscode.Uri.file(entry.file),
      })),
  );
  const failure = lists.find(({ error }) => error)?.error;
  if (picks.length === 0)
    throw new BatonError(
      'no-workflows',
      failure ?? only?.none ?? 'There are no workflows yet. Make one with "Baton: New Workflow".',
    );
  picks.sort((one, other) => Number(other.first) - Number(one.first));
  return pickOne(picks, { placeHolder });
}

export async function resolveWorkflow(
  services: Services,
  argument: WorkflowArgument,
  placeHolder: string,
  only?: Only,
): Promise<{ workspace: Workspace; uri: vscode.Uri }> {
  const { workspaces } = services;
  const target = argument ?? (await pickWorkflow(services, placeHolder, only));
  const [workspace, uri] =
    target instanceof vscode.Uri ? [workspaces.of(target), target] : [workspaces.at(target.root), target.uri];
  if (!workspace) throw noFolder();
  return { workspace, uri };
}
