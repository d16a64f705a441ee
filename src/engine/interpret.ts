import { member, type JsonObject } from '../model/json.ts';
import { BASELINE_KEY, CANCEL_KEY, sectionKey, SERVICES_KEY, WORKTREE_KEY, type Key } from '../model/run/keys.ts';
import { NO_USAGE } from '../model/run/usage.ts';
import { DEFAULT_WIDTHS, type Widths } from '../model/steps/script-turn.ts';
import type { Workflow } from '../model/workflow/workflow.ts';
import type { Preparation } from '../model/workflow/worktree.ts';
import { takeBaseline } from './baseline.ts';
import { describeFailure, halt, type Frame, type Presets } from './frame.ts';
import { since } from './revision.ts';
import { runStep } from './run-step.ts';
import { runWorkflow } from './run-workflow.ts';
import type { Runtime } from './runtime.ts';

/** All that a run is a function of, besides its outcomes. It is pinned when the run starts. */
export interface RunStart {
  runId: string;
  /** An ISO time. */
  startedAt: string;
  workflow: Workflow;
  inputs: JsonObject;
  env: Record<string, string>;
  /** The next run will do its work again, so when it is interrupted it ends and asks nothing. */
  disposable?: boolean;
  presets?: Presets;
  /** Its files are recorded before the first step, or the record of the run that it goes on from is taken over. */
  baseline?: { inheritFrom?: string };
  /** The files are recorded around each effect that may change them. That is done where the effect is, outside the journal. */
  checkpoints?: boolean;
  /** It goes on in the worktrees and with the artifacts that the run `workOf` made, and `rerunOf` had last. */
  goesOn?: { workOf: string; rerunOf: string; isTrial?: true };
  /** What the repository gives for all its worktrees. */
  preparation?: Preparation;
  widths?: Widths;
  revision?: number;
}

/** Runs a workflow to its end, which it reports. It does no I/O and reads no clock, so a replay takes the same course. */
export async function interpret(
  {
    runId,
    startedAt,
    workflow,
    inputs,
    env,
    disposable,
    presets,
    baseline,
    checkpoints,
    goesOn,
    preparation,
    widths = DEFAULT_WIDTHS,
    revision = 1,
  }: RunStart,
  runtime: Runtime,
): Promise<void> {
  let cancelled: string | undefined;
  const cancel = (reason: string): void => {
    if (cancelled !== undefined) return;
    cancelled = reason;
    runtime.report({ type: 'cancelling', key: '' });
    halt(frame);
    for (const key of [BASELINE_KEY, WORKTREE_KEY, SERVICES_KEY]) runtime.abort(key);
    runtime.abort(sectionKey('steps'));
    runtime.abort(sectionKey('onFailure'));
    runtime.abort(sectionKey('onWait'));
  };
  const frame: Frame = {
    run: {
      runtime,
      outputs: new Map(),
      printed: new Map(),
      questions: new Map(),
      loaded: new Map(),
      revision,
      disposable,
      inheritFrom: baseline?.inheritFrom,
      workOf: runId,
      ...goesOn,
      presets,
      fresh: new Set(),
      repeated: new Set(),
      widths,
      agentCalls: 0,
      spent: NO_USAGE,
      failures: new Map(),
      uncommitted: new Map(),
      cancel,
    },
    scope: { halted: false },
    place:
      (preparation ?? checkpoints)
        ? {
            checkpoints,
            preparation: preparation && { ...preparation, setup: preparation.setup ? [preparation.setup] : undefined },
          }
        : undefined,
    depth: 0,
    budgets: [],
    inputs,
    env,
    about: { id: runId, workflowId: workflow.id, startedAt },
  };
  void runtime.receive(CANCEL_KEY).then(() => cancel('Cancelled.'));

  // Whatever comes of it, the run goes on. A worktree has its base commit to be compared with.
  if (baseline && !workflow.worktree) await takeBaseline(frame, BASELINE_KEY, baseline.inheritFrom);
  const result = await runWorkflow(workflow, frame, runStep);
  const timedOut = (frame.run.timedOut && revision >= since.timeoutEndsLeftovers) || undefined;
  const ended = { type: 'ended', key: '' } as const;
  if (result.status === 'completed')
    runtime.report({ ...ended, status: 'completed', result: member(result.from, 'result') as Key });
  else if (result.status === 'failed')
    runtime.report({ ...ended, status: 'failed', error: describeFailure(result.error), timedOut });
  else runtime.report({ ...ended, status: 'cancelled', error: cancelled });
}
