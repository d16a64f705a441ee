import * as vscode from 'vscode';
import { BatonError, messageOf } from '../../model/errors.ts';
import { count } from '../../model/format.ts';
import { hasEnded, runStatuses } from '../../model/run/events.ts';
import type { RunQuery } from '../../model/run/summary.ts';
import { runName } from '../../views/run-inputs.ts';
import type { Workspace } from '../engine/workspaces.ts';
import { sendAnswer } from '../inbox/send-answer.ts';
import type { RunTarget, Services } from '../services.ts';
import { plain } from '../ui/plain-text.ts';
import { describeRun } from '../ui/run-labels.ts';
import { pickRun, pickRuns } from './run-picker.ts';

export const ENDED = runStatuses.filter(hasEnded);
export const ACTIVE = runStatuses.filter((status) => !hasEnded(status));

export function workspaceOf({ workspaces }: Services, { root }: { root: string }): Workspace {
  const workspace = workspaces.at(root);
  if (!workspace) throw new BatonError('no-folder', `The folder of this run, ${root}, is no longer open.`);
  return workspace;
}

/** A view passes the clicked row, and the selection if that row is in it. Rows of steps are ignored. */
function runsIn(given: RunTarget, selected?: Partial<RunTarget>[]): RunTarget[] {
  const runs = selected?.filter((row): row is RunTarget => row.runId !== undefined && row.step === undefined);
  return runs?.length ? runs : [given];
}

/** Acts on every run, even if it fails for some. */
async function forEach(runs: RunTarget[], done: string, act: (run: RunTarget) => Promise<void>): Promise<void> {
  const errors: unknown[] = [];
  for (const run of runs) await act(run).catch((error: unknown) => errors.push(error));
  if (errors.length === 0) return;
  if (runs.length === 1) throw errors[0];
  throw new BatonError(
    'some-runs',
    `${errors.length} of ${runs.length} runs could not be ${done}. ${messageOf(errors[0])}`,
  );
}

export async function cancelRun(services: Services, given?: RunTarget, selected?: RunTarget[]): Promise<void> {
  const runs = runsIn(given ?? (await pickRun(services, 'cancel', { statuses: ACTIVE })), selected);
  await forEach(runs, 'cancelled', (run) => workspaceOf(services, run).app.cancel(run.runId));
}

export async function resumeRun(services: Services, given?: RunTarget): Promise<void> {
  const target = given ?? (await pickRun(services, 'resume', { statuses: ACTIVE }));
  const { app } = workspaceOf(services, target);
  // Resuming a run that has an open question would approve it without showing it.
  if ((await app.run(target.runId)).questions.length > 0) await vscode.commands.executeCommand('baton.answer', target);
  else await sendAnswer(app, target.runId);
}

export async function deleteRuns(services: Services, given?: RunTarget, selected?: RunTarget[]): Promise<void> {
  const runs = given ? runsIn(given, selected) : await pickRuns(services, 'delete', { statuses: ENDED }, true);
  if (!runs[0]) return;
  const only = runs.length === 1 && (await workspaceOf(services, runs[0]).app.run(runs[0].runId));
  const what = only ? `this run of ${runName(only)} (${describeRun(only)})` : count(runs.length, 'run');
  const detail = 'Outputs and logs are deleted too. This cannot be undone.';
  if (await vscode.window.showWarningMessage(plain(`Delete ${what}?`), { modal: true, detail }, 'Delete'))
    await forEach(runs, 'deleted', (run) => workspaceOf(services, run).app.deleteRun(run.runId));
}

export async function showRun(services: Services, given?: RunTarget): Promise<void> {
  const target = given ?? (await pickRun(services, 'see'));
  await services.canvas.openRun(workspaceOf(services, target), target.runId, target.step);
}

/** The title of a view passes its focused row first. */
export async function searchRuns(services: Services, _?: unknown, given?: RunQuery): Promise<void> {
  await showRun(services, await pickRun(services, 'see', { search: given?.search, workflowId: given?.workflowId }));
}
