import type { RunStart } from '../../engine/interpret.ts';
import { BatonError } from '../../model/errors.ts';
import type { PutBack } from '../../model/run/checkpoints.ts';
import { describeChanges, someOf, type Doubts } from '../../model/run/doubts.ts';
import { shortId } from '../../model/run/summary.ts';
import { summaryOf } from '../../store/history.ts';
import { Vault } from '../../store/vault.ts';
import type { RerunPlan, RerunRequest } from '../api.ts';
import type { StartPlan } from '../runs/start-plan.ts';
import { valuesFor } from '../runs/start.ts';
import type { Workspace } from '../workspace.ts';
import { describeDoubts, doubtsInPlan } from './doubts.ts';
import { judge } from './judge.ts';
import { fatesIn, previewRerun } from './preview.ts';
import { rerunStart } from './reruns.ts';
import { planWithStaleReads } from './stale-reads.ts';
import { storedRunOf } from './stored-run.ts';
import { workflowFileTest } from './workflow-files.ts';

/** What a rerun would do, and the start that does it. The steps in doubt are reused unless the request says otherwise. */
export async function planRerun(
  workspace: Workspace,
  runId: string,
  request: RerunRequest,
): Promise<{ order: StartPlan; plan: RerunPlan; putBack?: () => Promise<void> }> {
  const { parts } = workspace;
  const { history, host, catalog } = parts;
  const row = history.row(runId);
  const { order, old } = await rerunStart(parts, row, request);
  const run = storedRunOf(parts, row, old);
  const files = [order.file, history.start(row).file];
  const isExempt = await workflowFileTest(catalog, host.root, files, [...run.effects.values()]);
  const judgement = await judge(host, run, order.presets!.reuse!, isExempt);
  order.presets = { ...order.presets, reuse: judgement.reuse };
  const start: RunStart = { ...order, ...valuesFor(order, host.env, request.typed), runId: '', startedAt: '' };
  let state = await planWithStaleReads(judgement, () => previewRerun(parts, start));
  const found = doubtsInPlan(run, judgement, state);
  const doubts = found.size > 0 ? describeDoubts(found, order.workflow, order.presets.from) : undefined;
  const from = order.presets.from === undefined ? [] : [order.presets.from];
  // A step that runs again may need a set-up that `finally` tore down, which brings that in doubt too.
  for (let left = found; request.inDoubt === 'again' && left.size > 0; left = doubtsInPlan(run, judgement, state)) {
    for (const key of left.keys()) {
      delete judgement.reuse[key];
      from.push(key);
    }
    state = await previewRerun(parts, start);
  }
  const steps = fatesIn(state, order.workflow, request.inDoubt ? [] : [...found.keys()]);
  const { inputs } = new Vault(parts.keyring, start, host.env).sealStart({ ...start, presets: undefined, env: {} });
  const plan: RerunPlan = { workflowId: order.workflow.id, rerunOf: row.id, inputs, steps, ...(doubts && { doubts }) };
  if (from.length === 0 || request.files === 'keep' || !summaryOf(row).checkpoints) return { order, plan };
  const back = await (await import('../checkpoints/put-back.ts')).planPuttingBack(workspace, row, from, state);
  for (const key of back.unplanned) delete judgement.reuse[key];
  if (back.plan.length === 0) return { order, plan };
  return { order, plan: { ...plan, putBack: back.plan }, putBack: back.carryOut };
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

/** For a rerun that would change the user's folder, and has nobody to ask. */
export function unconfirmedError({ files }: PutBack): BatonError {
  return new BatonError(
    'files-to-put-back',
    [
      `Nothing was run: the steps that would run again had changed ${someOf(files.map(({ path }) => path))} in your folder.`,
      '  To put the files back first, add:  --restore-files',
      '  To leave them as they are, add:    --keep-files',
    ].join('\n'),
  );
}
