import { BatonError } from '../model/errors.ts';
import type { Outcome } from '../model/run/events.ts';
import { tryKey, withoutTries, worktreeKey, type Key } from '../model/run/keys.ts';
import type { Effect, OpenedWorktree, Piece } from '../model/steps/effect.ts';
import type { Step } from '../model/steps/registry.ts';
import { renderFields, renderText } from '../model/templates/render.ts';
import type { Workflow } from '../model/workflow/workflow.ts';
import type { RunWorktree, WorktreeOptions } from '../model/workflow/worktree.ts';
import { askForFolders } from './folders.ts';
import { describeFailure, isHalted, valuesOf, type Attempt, type Frame, type Result } from './frame.ts';
import { literalStep } from './literal-step.ts';

const TIMEOUT_MS = 30 * 60_000;
const TRIES = 5;

type Work = (frame: Frame) => Promise<Result>;

function resultOf(outcome: Outcome): Result {
  if (outcome.status === 'done') return { status: 'completed', output: outcome.output };
  if (outcome.status === 'aborted') return { status: 'cancelled' };
  return {
    status: 'failed',
    error: outcome.status === 'failed' ? outcome.error : { message: 'It kept being interrupted.' },
  };
}

function asFailure(error: unknown): Result {
  if (!(error instanceof BatonError)) throw error;
  return { status: 'failed', error: { message: `In "worktree": ${error.message}` }, final: true };
}

/** An effect that is safe to repeat, shown as a step so that it has a row and a log. */
async function performShown({ run: { runtime } }: Frame, key: Key, effect: Effect, summary: string): Promise<Result> {
  runtime.report({ type: 'step', key });
  let outcome: Outcome;
  let tries = 0;
  do outcome = await runtime.perform(tryKey(key, ++tries), effect, summary);
  while (outcome.status === 'interrupted' && tries < TRIES);
  const result = resultOf(outcome);
  const ending = result.status === 'failed' ? { error: result.error.message } : { output: result.output };
  runtime.report({ type: 'stepEnded', key, status: result.status, ...ending });
  return result;
}

/** An empty command of the workflow's own turns off the one that it would inherit. */
function setupOf({ setup }: WorktreeOptions, frame: Frame): Piece[] | undefined {
  if (setup === undefined) return frame.place?.preparation?.setup;
  const step: Step = { id: 'setup', type: 'shell', command: setup, needs: [] };
  return setup.trim() ? (renderFields(step, valuesOf(frame)).command as Piece[]) : undefined;
}

async function inWorktree(
  { id, worktree: options = {} }: Workflow,
  outer: Frame,
  parent: Key | undefined,
  runStep: Attempt['runStep'],
  work: Work,
): Promise<Result> {
  const { runtime, workOf, rerunOf, presets } = outer.run;
  const [from, branch, message] = (['from', 'branch', 'commit'] satisfies (keyof WorktreeOptions)[]).map(
    (name) => options[name] && renderText(options[name], valuesOf(outer)),
  );
  const key = worktreeKey('open', parent);
  const copy = options.copy ?? outer.place?.preparation?.copy;
  const request = { workflowId: id, from, branch, copy, workOf, rerunOf };
  const open = { type: 'openWorktree', ...request, name: withoutTries(key), place: outer.place } as const;
  const opening = await performShown(outer, key, { ...open, timeoutMs: TIMEOUT_MS }, branch ?? from ?? '');
  if (opening.status !== 'completed') return opening;
  const { isNew, continues, ...worktree } = opening.output as OpenedWorktree;
  const say = (at: Key, value: RunWorktree): void =>
    runtime.report({ type: 'detail', key: at, name: 'worktree', value });
  say(key, worktree);

  const inside: Frame = {
    ...outer,
    // The steps of an earlier run count only where their work is still here.
    stale: outer.stale || (presets?.reuse !== undefined && !continues),
    place: { ...outer.place, worktree: { top: worktree.top, dir: worktree.dir } },
    about: { ...outer.about, dir: worktree.dir, branch: worktree.branch },
  };
  async function prepareAndWork(): Promise<Result> {
    const setup = setupOf(options, inside);
    const frame = { ...inside, place: { ...inside.place, preparation: { copy, setup } } };
    if (!setup || isHalted(frame.scope)) return work(frame);
    const [step, at] = [
      literalStep('setup', 'shell', { command: setup, idempotent: true }),
      worktreeKey('setup', parent),
    ];
    const prepared = await runStep(step, at, { ...frame, stale: isNew, place: { ...frame.place, cwd: undefined } });
    if (prepared.status !== 'failed') return work(frame);
    return { ...prepared, error: { message: describeFailure({ ...prepared.error, stepId: worktreeKey('setup') }) } };
  }
  const result = await prepareAndWork().catch(asFailure);

  const commits = result.status === 'completed';
  const close = { type: 'closeWorktree', top: worktree.top, commits, message, timeoutMs: TIMEOUT_MS } as const;
  const last = worktreeKey(commits ? 'commit' : 'keep', parent);
  const closing = await performShown(outer, last, close, worktree.branch);
  if (closing.status === 'completed' && closing.output?.removed) say(last, { ...worktree, removed: true });
  return commits && closing.status !== 'completed' ? closing : result;
}

/** Gives `work` the place that a workflow runs in. Within a run's worktree, a workflow gets another only by naming a branch. */
export function inWorkplace(
  workflow: Workflow,
  frame: Frame,
  parent: Key | undefined,
  runStep: Attempt['runStep'],
  work: Work,
): Promise<Result> {
  const { worktree, usesFolders } = workflow;
  const isolated: Work = (inner) => inWorktree(workflow, inner, parent, runStep, work).catch(asFailure);
  const placed = worktree && (!frame.place?.worktree || worktree.branch !== undefined) ? isolated : work;
  if (!usesFolders) return placed(frame);
  return askForFolders(frame.run).then((outcome) => (outcome.status === 'done' ? placed(frame) : resultOf(outcome)));
}
