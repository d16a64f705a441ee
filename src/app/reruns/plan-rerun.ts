import type { RunStart } from '../../engine/interpret.ts';
import { BatonError } from '../../model/errors.ts';
import { describeChanges, someOf, type Doubts } from '../../model/run/doubts.ts';
import { shortId } from '../../model/run/summary.ts';
import type { RerunPlan, RerunRequest } from '../api.ts';
import type { StartPlan } from '../runs/start-plan.ts';
import { valuesFor } from '../runs/start.ts';
import type { Workspace } from '../workspace.ts';
import { describeDoubts, doubtsInPlan } from './doubts.ts';
import { judge } from './judge.ts';
import { fatesIn, previewRerun } from './preview.ts';
import { rerunStart } from './reruns.ts';
import { storedRunOf } from './stored-run.ts';
import { workflowFileTest } from './workflow-files.ts';

/** What a rerun would do, and the start that does it. The steps in doubt are reused unless the request says otherwise. */
export async function planRerun(
  parts: Workspace['parts'],
  runId: string,
  request: RerunRequest,
): Promise<{ order: StartPlan; plan: RerunPlan }> {
  const { history, host, catalog } = parts;
  const row = history.row(runId);
  const { order, old } = await rerunStart(parts, row, request);
  const run = storedRunOf(parts, row, old);
  const files = [order.file, history.start(row).file];
  const isExempt = await workflowFileTest(catalog, host.root, files, [...run.effects.values()]);
  const judgement = await judge(host, run, order.presets!.reuse!, isExempt);
  order.presets = { ...order.presets, reuse: judgement.reuse };
  const start: RunStart = { ...order, ...valuesFor(order, host.env, request.typed), runId: '', startedAt: '' };
  let state = await previewRerun(parts, start);
  const found = doubtsInPlan(run, judgement, state);
  const doubts = found.size > 0 ? describeDoubts(found, order.workflow, order.presets.from) : undefined;
  // A step that runs again may need a set-up that `finally` tore down, which brings that in doubt too.
  for (let left = found; request.inDoubt === 'again' && left.size > 0; left = doubtsInPlan(run, judgement, state)) {
    for (const key of left.keys()) delete judgement.reuse[key];
    state = await previewRerun(parts, start);
  }
  const steps = fatesIn(state, order.workflow, request.inDoubt ? [] : [...found.keys()]);
  return { order, plan: { workflowId: order.workflow.id, steps, ...(doubts && { doubts }) } };
}

/** For a rerun that has steps in doubt, and nobody to ask. */
export function inDoubtError(runId: string, { steps, changes, from }: Doubts): BatonError {
  const rerun = `baton rerun ${shortId(runId)}`;
  const again = from !== undefined && /^[\w.-]+$/.test(from) ? `--from ${from}` : '--again';
  const [one, all] = steps.length === 1 ? ['it', 'it is'] : ['them', 'they are'];
  return new BatonError(
    'steps-in-doubt',
    [
      `Nothing was run: ${someOf(steps)} finished before this changed: ${describeChanges(changes).join('; ')}.`,
      `  To run ${one} again:  ${rerun} ${again}`,
      `  To reuse ${one} as ${all}:  ${rerun} --reuse`,
    ].join('\n'),
  );
}
