import * as vscode from 'vscode';
import { BatonError } from '../../model/errors.ts';
import { isKey, labelOf, pinLabelsOf, withoutTries, type Key } from '../../model/run/keys.ts';
import { RunTree } from '../../views/run-tree.ts';
import type { Workspace } from '../engine/workspaces.ts';
import type { Services } from '../services.ts';
import { pickOne } from '../ui/pick-one.ts';
import { plain } from '../ui/plain-text.ts';
import { pinUri } from './pin-files.ts';
import { saveFirst } from './ready-workflow.ts';
import { ENDED } from './run-commands.ts';
import { pickRun } from './run-picker.ts';
import { pickStep, placeOf, type Place, type StepArgument } from './step-target.ts';

const RUNS_SEARCHED = 20;

async function workflowIdOf({ workspace, uri }: Place): Promise<string> {
  return (await workspace.app.check(uri.fsPath)).id;
}

async function pickCompleted({ app }: Workspace, runId: string): Promise<Key> {
  const steps = await RunTree.read(app, runId);
  const picks = steps
    .all()
    .flatMap(({ key, status }) => (status === 'completed' ? { label: plain(labelOf(key)), key } : []));
  if (picks.length === 0) throw new BatonError('no-output', 'No step of this run has completed.');
  return (await pickOne(picks, { placeHolder: 'Whose output do you want to pin?' })).key;
}

/** The pin that a run's step uses may be one for all items or rounds. */
function pinAt(argument: StepArgument, pins: object): string | undefined {
  if (argument?.step === undefined || !isKey(argument.step)) return undefined;
  const stored = Object.keys(pins);
  return pinLabelsOf(argument.step).flatMap((label) =>
    stored.includes(label) ? label : stored.filter((each) => withoutTries(each) === label),
  )[0];
}

/** With no run named, it is the step's latest output that is pinned. */
export async function pinOutput(services: Services, argument: StepArgument): Promise<void> {
  const target = argument ?? (await pickRun(services, 'pin an output from', { statuses: ENDED }));
  const place = await placeOf(services, target, '');
  const { workspace, runId } = place;
  const workflowId = await workflowIdOf(place);
  const name =
    target.step ??
    (await (runId ? pickCompleted(workspace, runId) : pickStep(place, 'Whose output do you want to pin?')));
  for (const run of runId ? [{ runId }] : await workspace.app.runs({ workflowId, limit: RUNS_SEARCHED })) {
    const step = await workspace.app.step(run.runId, name);
    if (step?.status !== 'completed') continue;
    const label = labelOf(withoutTries(step.key));
    await workspace.app.pin(workflowId, label, step.output ?? {}, run.runId);
    vscode.window.setStatusBarMessage(`$(pinned) Pinned the output of ${plain(label)}`, 5000);
    return;
  }
  throw new BatonError(
    'no-output',
    `${labelOf(name)} has no output to pin. Run it, or use "Baton: Edit Pinned Output".`,
  );
}

export async function editPin(services: Services, argument: StepArgument): Promise<void> {
  const place = await placeOf(services, argument, 'Which workflow has the step?');
  // A pin is checked against the saved file.
  await saveFirst(place.uri);
  const workflowId = await workflowIdOf(place);
  const { app, folder } = place.workspace;
  const pins = await app.pins(workflowId);
  const step =
    pinAt(argument, pins) ?? place.step ?? (await pickStep(place, 'Whose output do you want to write?', pins));
  const uri = pinUri({ root: folder.uri.fsPath, workflowId, step });
  await vscode.window.showTextDocument(uri, { viewColumn: vscode.ViewColumn.Beside, preview: false });
}

export async function unpin(services: Services, argument: StepArgument): Promise<void> {
  const place = argument && (await placeOf(services, argument, ''));
  if (place?.step !== undefined) {
    const [{ app }, workflowId] = [place.workspace, await workflowIdOf(place)];
    return app.pin(workflowId, pinAt(argument, await app.pins(workflowId)) ?? place.step);
  }
  const lists = place
    ? [{ workspace: place.workspace, items: [{ id: await workflowIdOf(place) }] }]
    : await services.workflows.all();
  const found = lists.flatMap(({ workspace: { app }, items }) =>
    items.map(async ({ id }) =>
      Object.keys(await app.pins(id)).map((step) => ({ label: plain(`${id} › ${step}`), app, id, step })),
    ),
  );
  const picks = (await Promise.all(found)).flat();
  if (picks.length === 0) throw new BatonError('no-pins', 'No output is pinned.');
  const { app, id, step } = await pickOne(picks, { placeHolder: 'Which output do you want to unpin?' });
  await app.pin(id, step);
}
