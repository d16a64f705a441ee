import * as vscode from 'vscode';
import type { RerunPlan, RerunRequest, WorkflowEntry } from '../../app/api.ts';
import { BatonError } from '../../model/errors.ts';
import { count } from '../../model/format.ts';
import type { JsonObject } from '../../model/json.ts';
import { describeChanges, someOf } from '../../model/run/doubts.ts';
import { labelOf } from '../../model/run/keys.ts';
import { shortId, type RunSummary } from '../../model/run/summary.ts';
import { isRequired } from '../../model/workflow/workflow.ts';
import { inputsLine } from '../../views/inputs-line.ts';
import { workflowAt } from '../loops/builtin-loops.ts';
import { askAboutFiles } from '../review/undo-run.ts';
import type { RunTarget, Services } from '../services.ts';
import { pickOne } from '../ui/pick-one.ts';
import { plain } from '../ui/plain-text.ts';
import { describeRun } from '../ui/run-labels.ts';
import { askInputs, inputOptions } from './ask-inputs.ts';
import { readyWorkflow } from './ready-workflow.ts';
import { ENDED, showRun } from './run-commands.ts';
import { pickRun } from './run-picker.ts';
import { pickStep, placeOf, type Place, type StepArgument } from './step-target.ts';

const FATES = {
  runs: { word: 'will run', total: 'to run', icon: 'play' },
  reused: { word: 'reused', total: 'reused', icon: 'history' },
  pinned: { word: 'pinned', total: 'pinned', icon: 'pinned' },
  skipped: { word: 'skipped', total: 'skipped', icon: 'debug-step-over' },
};
const IN_DOUBT = { word: 'in doubt', icon: 'warning' };

/** The workflow with only those inputs that it needs and the earlier run was not given. */
function withMissingInputs(entry: WorkflowEntry, old: JsonObject = {}): WorkflowEntry {
  const needed = Object.entries(entry.inputs).filter(([name, input]) => !Object.hasOwn(old, name) && isRequired(input));
  return { ...entry, inputs: Object.fromEntries(needed) };
}

type Pick = vscode.QuickPickItem & { from?: string; inDoubt?: RerunRequest['inDoubt'] };

function totalsOf({ steps, putBack = [] }: RerunPlan): string {
  const totals = Object.entries(FATES).flatMap(([fate, { total }]) => {
    const { length } = steps.filter((step) => step.fate === fate);
    return length > 0 ? `${length} ${total}` : [];
  });
  const { length } = putBack.flatMap(({ files }) => files);
  return [...totals, ...(length > 0 ? [`${count(length, 'file')} to put back`] : [])].join(', ');
}

/** The ways to start. `again` is the plan in which the steps in doubt run. */
function startsOf(plan: RerunPlan, again: RerunPlan | undefined): Pick[] {
  const iconPath = new vscode.ThemeIcon('debug-rerun');
  if (!plan.doubts || !again) return [{ label: 'Start Rerun', description: totalsOf(plan), iconPath }];
  const { steps, changes } = plan.doubts;
  const names = plain(someOf(steps, 3));
  return [
    {
      label: `Run ${names} Again`,
      description: totalsOf(again),
      detail: plain(`Changed: ${describeChanges(changes).join('; ')}`),
      iconPath,
      inDoubt: 'again',
    },
    {
      label: `Reuse ${names}`,
      description: totalsOf(plan),
      detail: 'Go on with the results from before that change',
      iconPath: new vscode.ThemeIcon(FATES.reused.icon),
      inDoubt: 'reuse',
    },
  ];
}

/** The pick has a step to start from instead, or else accepts the plan. */
function preview(old: RunSummary, plan: RerunPlan, again: RerunPlan | undefined, from?: string): Promise<Pick> {
  const inputs = plain(inputsLine(plan.inputs));
  const picks: Pick[] = [
    ...startsOf(plan, again).map((start) => ({ ...start, detail: [inputs, start.detail].filter(Boolean).join(' · ') })),
    { label: 'Steps', kind: vscode.QuickPickItemKind.Separator },
    ...plan.steps.map(({ id, fate, reused, inDoubt }) => {
      const { word, icon } = inDoubt ? IN_DOUBT : FATES[fate];
      const inside = fate === 'runs' && reused && !inDoubt ? `, with ${count(reused, 'step')} in it reused` : '';
      return { label: plain(id), description: word + inside, iconPath: new vscode.ThemeIcon(icon), from: id };
    }),
  ];
  const start = from === undefined ? '' : ` from ${labelOf(from)}`;
  const title = plain(`Rerun ${plan.workflowId}${start}: run ${shortId(old.runId)} (${describeRun(old)})`);
  const placeHolder = plan.doubts
    ? 'Something has changed under steps that had finished. Choose how to go on'
    : 'Press Enter to start, or choose a step to run again from there';
  return pickOne(picks, { title, placeHolder, ignoreFocusOut: true });
}

async function latestEnded({ workspace }: Place, workflowId: string): Promise<string> {
  const run = (await workspace.app.runs({ workflowId, statuses: ENDED })).find(({ tried }) => tried === undefined);
  if (!run) throw new BatonError('no-runs', `No run of ${workflowId} has ended yet. Run it first.`);
  return run.runId;
}

async function shown(services: Services, { workspace }: Place, runId: string): Promise<string> {
  await showRun(services, { root: workspace.folder.uri.fsPath, runId } satisfies RunTarget);
  return runId;
}

export async function rerun(
  services: Services,
  argument: StepArgument,
  options?: unknown,
): Promise<string | undefined> {
  const target = argument ?? (await pickRun(services, 'rerun', { statuses: ENDED }));
  const place = await placeOf(services, target, '');
  const { app } = place.workspace;
  const entry = await readyWorkflow(place.workspace, place.uri);
  const old = await app.run(place.runId ?? (await latestEnded(place, entry.id)));
  const asking = {
    action: 'rerun',
    title: `Rerun ${entry.name ?? entry.id}`,
    runId: old.runId,
    step: target.step,
  } as const;
  const inputs =
    inputOptions(options).inputs ??
    (await askInputs(services, place.workspace, place.uri, withMissingInputs(entry, old.inputs), asking));
  if (!inputs) return undefined;
  const request: RerunRequest = {
    source: 'editor',
    inputs,
    pinned: await app.livePins(workflowAt(place.uri)),
    from: target.step,
    background: old.background,
  };
  for (;;) {
    const plan = await app.planRerun(old.runId, request);
    const again = plan.doubts && (await app.planRerun(old.runId, { ...request, inDoubt: 'again' }));
    const { from, inDoubt } = await preview(old, plan, again, request.from);
    if (from === undefined) {
      const { putBack } = (inDoubt === 'again' && again) || plan;
      const answer = await askAboutFiles(putBack, request.from);
      return answer && shown(services, place, await app.rerun(old.runId, { ...request, inDoubt, ...answer }));
    }
    request.from = from;
  }
}

export async function tryStep(
  services: Services,
  argument: StepArgument,
  options?: unknown,
): Promise<string | undefined> {
  const place = await placeOf(services, argument, 'Which workflow has the step?');
  const { workspace, uri, runId } = place;
  const { app } = workspace;
  const entry = await readyWorkflow(workspace, uri);
  const step = place.step ?? (await pickStep(place, 'Which step do you want to try?'));
  const earlier = runId ?? (await app.runs({ workflowId: entry.id, limit: 1 }))[0]?.runId;
  const needs = withMissingInputs(entry, earlier ? (await app.run(earlier)).inputs : undefined);
  const asking = { action: 'tryStep', title: `Try ${step}`, runId, step } as const;
  const inputs = inputOptions(options).inputs ?? (await askInputs(services, workspace, uri, needs, asking));
  if (!inputs) return undefined;
  const pinned = await app.livePins(workflowAt(uri));
  const trial = await app.tryStep({ workflow: workflowAt(uri), step, runId, inputs, pinned, source: 'editor' });
  return shown(services, place, trial);
}
