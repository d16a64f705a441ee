import { BatonError } from '../model/errors.ts';
import { withoutTries, worktreeKey, type Key } from '../model/run/keys.ts';
import type { OpenedWorktree, Piece } from '../model/steps/effect.ts';
import type { Step } from '../model/steps/registry.ts';
import { renderFields, renderText } from '../model/templates/render.ts';
import type { Workflow } from '../model/workflow/workflow.ts';
import type { WorktreeOptions } from '../model/workflow/worktree.ts';
import { closeWorktree } from './close-worktree.ts';
import { askForFolders } from './folders.ts';
import { describeFailure, isHalted, valuesOf, type Attempt, type Frame, type Result } from './frame.ts';
import { literalStep } from './literal-step.ts';
import { endingOf, performShown, sayWorktree } from './shown-effect.ts';

type Work = (frame: Frame) => Promise<Result>;

function asFailure(error: unknown): Result {
  if (!(error instanceof BatonError)) throw error;
  return { status: 'failed', error: { message: `In "worktree": ${error.message}` }, final: true };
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
  const { workOf, rerunOf, presets } = outer.run;
  const [from, branch, message] = (['from', 'branch', 'commit'] satisfies (keyof WorktreeOptions)[]).map(
    (name) => options[name] && renderText(options[name], valuesOf(outer)),
  );
  const key = worktreeKey('open', parent);
  const copy = options.copy ?? outer.place?.preparation?.copy;
  const request = { workflowId: id, from, branch, copy, message, workOf, rerunOf };
  const open = { type: 'openWorktree', ...request, name: withoutTries(key) } as const;
  const { ending, output } = await performShown(outer, key, open, branch ?? from ?? '');
  if (ending.status !== 'completed') return ending;
  const { isNew, continues, ...worktree } = output as OpenedWorktree;
  sayWorktree(outer, key, worktree);

  const inside: Frame = {
    ...outer,
    // The steps of an earlier run count only where their work is still here.
    stale: outer.stale || (presets?.reuse !== undefined && !continues),
    place: { ...outer.place, worktree: { top: worktree.top, dir: worktree.dir } },
    lastWriter: {},
    about: { ...outer.about, dir: worktree.dir, branch: worktree.branch },
  };
  async function prepareAndWork(): Promise<Result> {
    const setup = setupOf(options, inside);
    const frame = { ...inside, place: { ...inside.place, preparation: { copy, setup } } };
    if (!setup || isHalted(frame.scope) || (outer.run.isTrial && !isNew)) return work(frame);
    const [step, at] = [
      literalStep('setup', 'shell', { command: setup, idempotent: true }),
      worktreeKey('setup', parent),
    ];
    const prepared = await runStep(step, at, { ...frame, stale: isNew, place: { ...frame.place, cwd: undefined } });
    if (prepared.status !== 'failed') return work(frame);
    return { ...prepared, error: { message: describeFailure({ ...prepared.error, stepId: worktreeKey('setup') }) } };
  }
  const result = await prepareAndWork().catch(asFailure);
  return closeWorktree(inside, { worktree, result, message, parent, runStep });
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
  return askForFolders(frame.run).then((outcome) => (outcome.status === 'done' ? placed(frame) : endingOf(outcome)));
}
