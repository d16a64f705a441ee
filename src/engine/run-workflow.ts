import { sectionKey, stepKey, type Key } from '../model/run/keys.ts';
import { stepsIn, type Section, type Workflow } from '../model/workflow/workflow.ts';
import { withBudget } from './budgets.ts';
import { isHalted, type Attempt, type Frame, type List, type Result } from './frame.ts';
import { OnWait } from './on-wait.ts';
import { indexOf, runGraph } from './run-graph.ts';
import { withTimeLimit } from './time-limit.ts';
import { inWorkplace } from './workplace.ts';

/** Each list can read the steps of those before it. */
function listsOf(workflow: Workflow, parent: Key | undefined): Record<'main' | 'onFailure' | 'closing', List> {
  const listOf = (section: Section, outer?: List): List => ({
    key: sectionKey(section, parent),
    steps: indexOf(stepsIn(workflow, section)).byId,
    outer,
  });
  const main = listOf('steps');
  const onFailure = listOf('onFailure', main);
  return { main, onFailure, closing: listOf('finally', onFailure) };
}

/** Runs the steps, then `onFailure` and `finally`. The result is that of the steps alone. */
async function runSections(
  workflow: Workflow,
  frame: Frame,
  runStep: Attempt['runStep'],
  parent: Key | undefined,
  endsServices: boolean,
): Promise<Result> {
  if (isHalted(frame.scope)) return { status: 'cancelled' };
  const { main, onFailure, closing } = listsOf(workflow, parent);
  const result = await withTimeLimit({ kind: 'budget', ms: workflow.timeout }, main.key, frame, (limited) =>
    withBudget(workflow, main.key, limited, (bounded) => runGraph(workflow.steps, main, bounded, runStep)),
  );

  // Clean-up has a scope of its own, so that it runs after a cancel, and one failure in it does not hold back the rest.
  const failure = result.status === 'failed' ? result.error : undefined;
  const error = { message: failure?.message ?? '', stepId: failure?.stepId ?? '', stack: failure?.stack ?? '' };
  const cleanup: Frame = {
    ...frame,
    cleansUp: true,
    ending: result.status,
    scope: { halted: false },
    inputs: { ...frame.inputs, error },
  };
  if (failure) await runGraph(workflow.onFailure, onFailure, cleanup, runStep, true);
  await runGraph(workflow.finally, closing, cleanup, runStep, true);
  // They go with the run, or with a worktree before that is committed and removed.
  const { services } = frame.run;
  if (services && endsServices) await services.stopWithin(parent);
  else services?.listEnded(parent!);
  if (result.status !== 'completed') return result;

  const keys = workflow.steps.map(({ id }) => [id, stepKey(main.key, id)] as const);
  const last = keys.findLast(([, key]) => frame.run.outputs.get(key)?.skipped !== true) ?? keys.at(-1)!;
  return { status: 'completed', from: { steps: Object.fromEntries(keys), result: last[1] } };
}

export function runWorkflow(
  workflow: Workflow,
  frame: Frame,
  runStep: Attempt['runStep'],
  parent?: Key,
): Promise<Result> {
  const endsServices = ({ place }: Frame): boolean => parent === undefined || place?.worktree !== frame.place?.worktree;
  const work = (placed: Frame): Promise<Result> => runSections(workflow, placed, runStep, parent, endsServices(placed));
  if (isHalted(frame.scope)) return work(frame);
  if (!workflow.onWait) return inWorkplace(workflow, frame, parent, runStep, work);
  const list = listsOf(workflow, parent).closing;
  const onWait = new OnWait(workflow.onWait, { ...frame, list }, runStep, parent);
  const watched = (placed: Frame): Promise<Result> => onWait.placedIn({ ...placed, list }, () => work(placed));
  return onWait.during(() => inWorkplace(workflow, frame, parent, runStep, watched));
}
