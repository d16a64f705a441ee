import { count, formatDuration } from '../model/format.ts';
import type { Details } from '../model/run/details.ts';
import { hasEnded, type StepStatus } from '../model/run/events.ts';
import type { StepView, TryView } from '../model/run/fold-run.ts';
import {
  isAside,
  isOfWorktree,
  labelOf,
  parentOf,
  sectionKey,
  stepIdOf,
  withParents,
  WORKTREE_KEY,
  type Key,
  type Parent,
} from '../model/run/keys.ts';
import type { ServiceState } from '../model/run/service.ts';
import { shortId, type RunAbout, type RunSummary, type StepReport } from '../model/run/summary.ts';
import { isUnverified } from '../model/steps/loop.ts';
import { cellOf } from './matrix-cell.ts';
import type { RunTree } from './run-tree.ts';

/**
 * A status as people see it. A loop that a person stopped has completed, and so has what went on past failures, which is
 * `partial`. Neither must look like a success.
 */
export type ShownStatus = StepStatus | 'unverified' | 'partial' | 'held' | 'cancelling';

export const statusWords: Record<ShownStatus, string> = {
  pending: 'Pending',
  running: 'Running',
  suspended: 'Waiting',
  held: 'Waiting',
  cancelling: 'Cancelling',
  completed: 'Completed',
  // The mark beside it gives the count.
  partial: 'Completed',
  unverified: 'Unverified',
  failed: 'Failed',
  cancelled: 'Cancelled',
  skipped: 'Skipped',
};

/** What a run's status is shown from. */
export type Standing = Pick<RunSummary, 'status' | 'unverified' | 'failures' | 'held' | 'cancelling'> &
  Partial<Pick<RunSummary, 'questions'>>;

/** A run is `running` for as long as it has a process, also while its agent waits. */
export function statusOfRun(run: Standing): ShownStatus {
  if (run.status === 'running') {
    if (run.questions?.some(({ key }) => isAside(key))) return 'suspended';
    return run.cancelling ? 'cancelling' : run.held ? 'held' : 'running';
  }
  if (run.status !== 'completed') return run.status;
  return run.unverified ? 'unverified' : run.failures ? 'partial' : 'completed';
}

/** The mark of a run or a step that went on past failures. */
export function failuresMark(
  { failures }: { failures?: number },
  length: 'brief' | 'full' = 'brief',
): string | undefined {
  return failures ? `${length === 'full' ? 'went on past ' : ''}${count(failures, 'failure')}` : undefined;
}

const serviceOf = (step: StepView | StepReport): ServiceState | undefined =>
  'key' in step ? step.detail?.service : step.service;

/** What a service is doing, in a few words. One that the run has stopped is like any step that completed. */
export function serviceWords({ status, url, port }: Partial<ServiceState> = {}): string | undefined {
  if (status === 'serving') return url ? `Serving at ${url}` : port ? `Serving on port ${port}` : 'Serving';
  return status === 'died' ? 'Died' : status === 'lost' ? 'Down until the run goes on' : undefined;
}

/** A loop's check or validation completes whatever its command exits with, but one that did not pass shows as failed. */
export function statusOfStep(step: StepView | StepReport, tree?: RunTree): ShownStatus {
  if (step.held && step.status === 'running') return 'held';
  if (isUnverified(step)) return 'unverified';
  if (serviceOf(step)?.status === 'died') return 'failed';
  if (step.failures) return 'partial';
  if (!('key' in step)) return step.status;
  // Nothing works in a run that waits for people, so a container that is open waits with its steps.
  if (step.status === 'running' && tree?.state.status === 'suspended' && tree.hasChildren(step.key)) return 'suspended';
  const phase = step.detail?.phase;
  const end = phase?.part === 'check' ? tree?.parentOf(step.key)?.detail?.[`round${phase.round}`] : undefined;
  return step.detail?.missed || end?.checkPassed === false ? 'failed' : step.status;
}

/** A script's try has no outcome of its own, and any try may fail after its effect is done. */
export function statusOfTry(step: StepView, attempt: TryView): StepStatus {
  const ending = attempt.outcome?.status;
  if (ending === 'interrupted') return 'cancelled';
  const timedOut = ending === 'aborted' && !hasEnded(step.status);
  return ending === 'failed' || timedOut || attempt !== step.tries.at(-1) ? 'failed' : step.status;
}

/** Why a step has outputs though it did not run. */
export function givenAs({ pinned, reused }: Pick<Details, 'pinned' | 'reused'> = {}): 'pinned' | 'reused' | undefined {
  return pinned ? 'pinned' : reused && 'reused';
}

/** How many rounds a repeat has begun, the case that a branch took, or that an approval was rejected. */
export function wayWords({ key, detail }: StepView, tree: RunTree): string | undefined {
  if (detail?.rejected) return 'rejected';
  if (tree.isRepeat(key)) return count(tree.latestRound(key), 'round') + (detail?.unmet ? ', "until" not met' : '');
  return detail?.case === undefined ? undefined : `took ${detail.case ?? 'no case'}`;
}

/** Empty until it has ended. */
export function durationOf({ startedAt, endedAt }: { startedAt: number; endedAt?: number }): string {
  return endedAt === undefined ? '' : formatDuration(endedAt - startedAt);
}

/** How a run differs from one that did all its work itself, here. `brief` is for a row that has a status and a tooltip. */
export function marksOf(
  run: RunAbout & Partial<Pick<RunSummary, 'status'>>,
  length: 'brief' | 'full' = 'brief',
): string[] {
  const { rerunOf, tried, pinned, unverified, cluster, startedOn } = run;
  const full = length === 'full';
  const marks = [
    failuresMark(run, length),
    run.status === 'pending' && run.queued && `queued behind ${shortId(run.queued.behind)}`,
    full && unverified && 'unverified',
    rerunOf && (full ? `rerun of ${shortId(rerunOf)}` : 'rerun'),
    tried !== undefined && `trial of ${tried}`,
    // The steps before a trial always have given outputs.
    pinned && (full || tried === undefined) && 'pinned data',
    run.background && (full ? 'in the background' : 'background'),
    full && cluster && `on Temporal${startedOn ? `, from ${startedOn}` : ''}`,
  ];
  return marks.filter((mark) => typeof mark === 'string');
}

/** What names are read from: a `RunTree`, or the little that a runtime keeps of its steps. */
type StepDetails = { at(key: Key): Pick<StepView, 'detail'> | undefined };

/** The round of a loop or a repeat that a step is in, from 1. Only the tree tells a repeat from an iterator. */
function roundOf(parent: Parent | undefined, tree?: StepDetails): number | undefined {
  return parent?.item !== undefined && tree?.at(parent.key)?.detail?.max !== undefined
    ? parent.item + 1
    : parent?.round;
}

export function cellIn(parent: Parent | undefined, tree?: StepDetails): string | undefined {
  const matrix = parent && tree?.at(parent.key)?.detail?.matrix;
  return matrix && parent.item !== undefined ? cellOf(matrix, parent.item) : undefined;
}

/** What a step is called among its siblings. A script's call goes by its label, since its id is a digest. */
export function nameOf({ key, id, detail }: StepView, tree?: RunTree): string {
  if (isOfWorktree(key)) return `${WORKTREE_KEY}/${id}`;
  const parent = parentOf(key);
  const round = roundOf(parent, tree);
  if (parent?.item === undefined) return detail?.call?.label ?? (round ? `Round ${round}: ${id}` : id);
  const pass = round ? `Round ${round}:` : `[${cellIn(parent, tree) ?? parent.item}]`;
  return `${pass} ${id}${parent.try > 1 ? ` (try ${parent.try})` : ''}`;
}

/** What a step is called where its parents are not shown. It takes the tree to know the labels of a script's calls. */
export function titleOf(key: Key, tree?: StepDetails): string {
  const call = tree?.at(key)?.detail?.call;
  if (call) return (call.phase ? `${call.phase} › ${call.label}` : call.label).replace(/\s+/g, ' ');
  const parent = parentOf(key);
  const round = roundOf(parent, tree);
  if (parent && round) return `${titleOf(parent.key, tree)} › round ${round} › ${stepIdOf(key)}`;
  const cell = cellIn(parent, tree);
  if (parent && cell !== undefined) return `${titleOf(parent.key, tree)} › ${cell} › ${stepIdOf(key)}`;
  const renames = (outer: Key): unknown => tree?.at(outer)?.detail?.call ?? tree?.at(outer)?.detail?.max;
  if (!parent || !withParents(parent.key).some(renames)) return labelOf(key);
  const rest = labelOf(key).slice(labelOf(parent.key).length);
  return (
    titleOf(parent.key, tree) + (rest === `${sectionKey('steps', '')}/${stepIdOf(key)}` ? `/${stepIdOf(key)}` : rest)
  );
}

/** The step that asks a question, as people name it. */
export const askerOf = ({ key, title }: { key: Key; title?: string }): string => title ?? labelOf(key);

/** The first line of what a step ran, which tells the items of a container apart. */
export const summaryLineOf = ({ tries }: StepView): string =>
  tries.at(-1)?.summary?.split('\n', 1)[0]!.slice(0, 80) ?? '';
