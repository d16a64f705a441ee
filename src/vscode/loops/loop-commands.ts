import * as vscode from 'vscode';
import { BatonError } from '../../model/errors.ts';
import { isLooping } from '../../views/loop-view.ts';
import { RunTree } from '../../views/run-tree.ts';
import { workspaceOf } from '../commands/run-commands.ts';
import { runWorkflow } from '../commands/run-workflow.ts';
import { errorDetail, noFolder } from '../commands/workflow-target.ts';
import type { RunTarget, Services } from '../services.ts';
import { pickOne } from '../ui/pick-one.ts';
import { plain } from '../ui/plain-text.ts';
import { describeRun } from '../ui/run-labels.ts';
import { uriOf } from './builtin-loops.ts';

export async function startLoop(services: Services): Promise<void> {
  const workspaces = services.workspaces.all();
  if (workspaces.length === 0) throw noFolder();
  const lists = workspaces.map(async (workspace) =>
    (await workspace.app.loops()).map((entry) => {
      const about = [entry.description, entry.loop?.builtin && 'built in', workspaces[1] && workspace.folder.name];
      return {
        label: plain(entry.name ?? entry.id),
        description: plain(about.filter(Boolean).join(' · ')),
        detail: errorDetail(entry) ?? plain(entry.loop?.phases.map(({ id }) => id).join(' → ') ?? ''),
        root: workspace.folder.uri.fsPath,
        uri: uriOf(workspace, entry),
      };
    }),
  );
  const picked = await pickOne((await Promise.all(lists)).flat(), { placeHolder: 'Which loop do you want to start?' });
  await runWorkflow(services, picked);
}

async function pickLooping({ activeRuns }: Services): Promise<RunTarget> {
  const picks = (await activeRuns.all()).flatMap(({ workspace: { app, folder }, items }) =>
    items.map(async (run) => {
      const steps = await RunTree.read(app, run.runId);
      if (!steps.all().some(isLooping)) return [];
      const description = `${describeRun(run)} · ${run.runId}`;
      return [{ label: plain(run.workflowId), description, root: folder.uri.fsPath, runId: run.runId }];
    }),
  );
  const looping = (await Promise.all(picks)).flat();
  if (looping.length === 0) throw new BatonError('no-loop', 'No loop is at work.');
  return looping.length === 1 ? looping[0]! : pickOne(looping, { placeHolder: 'Which loop do you want to stop?' });
}

export async function stopLoop(services: Services, given?: RunTarget): Promise<void> {
  const target = given ?? (await pickLooping(services));
  const { app } = workspaceOf(services, target);
  const { workflowId } = await app.run(target.runId);
  const detail =
    'Each loop at work in this run ends now, and is recorded as unverified. Changes to files are kept, and any steps after it still run.';
  const question = plain(`Stop ${workflowId} before its goal is verified?`);
  if (await vscode.window.showWarningMessage(question, { modal: true, detail }, 'Stop Unverified'))
    await app.stopLoop(target.runId);
}
