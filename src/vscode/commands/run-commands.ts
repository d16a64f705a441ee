import * as vscode from 'vscode';
import { BatonError } from '../../model/errors.ts';
import type { RunSummary } from '../../model/run.ts';
import type { Listed } from '../listing.ts';
import { pickOne } from '../pick-one.ts';
import { plain } from '../plain-text.ts';
import { describeRun, statusLooks } from '../run-labels.ts';
import type { RunTarget, Services } from '../services.ts';
import type { Workspace } from '../workspaces.ts';

export function workspaceOf({ workspaces }: Services, { root }: RunTarget): Workspace {
  const workspace = workspaces.at(root);
  if (!workspace) throw new BatonError('no-folder', `The folder of this run, ${root}, is no longer open.`);
  return workspace;
}

function pickRun(lists: Listed<RunSummary>[], verb: string): Promise<RunTarget> {
  const picks = lists.flatMap(({ workspace: { folder }, items }) =>
    items.map((run) => ({
      label: plain(run.workflowId),
      description: plain([describeRun(run), run.runId, ...(lists.length > 1 ? [folder.name] : [])].join(' · ')),
      iconPath: new vscode.ThemeIcon(statusLooks[run.status].icon),
      root: folder.uri.fsPath,
      runId: run.runId,
    })),
  );
  if (picks.length === 0) throw new BatonError('no-runs', `There is no run to ${verb}.`);
  return pickOne(picks, { placeHolder: `Which run do you want to ${verb}?` });
}

export async function cancelRun(services: Services, given?: RunTarget): Promise<void> {
  const target = given ?? (await pickRun(await services.activeRuns.all(), 'cancel'));
  await workspaceOf(services, target).app.cancel(target.runId);
}

export async function showRun(services: Services, given?: RunTarget): Promise<void> {
  const recent = async (workspace: Workspace): Promise<Listed<RunSummary>> => ({
    workspace,
    items: await workspace.app.runs(),
  });
  const target = given ?? (await pickRun(await Promise.all(services.workspaces.all().map(recent)), 'see'));
  const { runId, workflowId, file } = await workspaceOf(services, target).app.run(target.runId);
  const uri = file === undefined ? undefined : vscode.Uri.file(file);
  if (!uri || !(await vscode.workspace.fs.stat(uri).then(Boolean, () => false)))
    throw new BatonError('no-file', `The file of ${workflowId} is gone. "baton status ${runId}" still shows this run.`);
  await services.canvas.open(uri, { runId, stepKey: target.step });
}
