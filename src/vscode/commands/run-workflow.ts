import type * as vscode from 'vscode';
import { workflowAt } from '../loops/builtin-loops.ts';
import type { Services } from '../services.ts';
import { askInputs, inputOptions, rememberInputs } from './ask-inputs.ts';
import { readyWorkflow } from './ready-workflow.ts';
import { readArgs, withArgs } from './script-args.ts';
import { resolveWorkflow, type WorkflowArgument } from './workflow-target.ts';

/** Gives the run's id, or nothing where it has opened the form, which calls again with `inputs`. */
export async function runWorkflow(
  services: Services,
  argument: WorkflowArgument,
  options?: unknown,
): Promise<string | undefined> {
  const { inputs: given, on, worktree, background } = inputOptions(options);
  const { workspace, uri } = await resolveWorkflow(services, argument, 'Which workflow do you want to run?');
  const entry = withArgs(await readyWorkflow(workspace, uri));
  const where = background ? ' in the background' : worktree && !entry.loop ? ' in a worktree' : '';
  const title = `Run ${entry.name ?? entry.id}${where}`;
  const inputs =
    given ?? (await askInputs(services, workspace, uri, entry, { action: 'run', title, on, worktree, background }));
  if (!inputs) return undefined;
  const { app } = workspace;
  const pinned = await app.livePins(workflowAt(uri));
  const runId = await app.start({
    workflow: workflowAt(uri),
    inputs: readArgs(entry, inputs),
    pinned,
    worktree,
    background,
    source: 'editor',
  });
  await Promise.all([services.canvas.open(uri, { runId }), rememberInputs(services, workspace, entry, inputs, runId)]);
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
