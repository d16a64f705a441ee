import { count } from '../model/format.ts';
import { asText, member } from '../model/json.ts';
import type { StepStatus } from '../model/run/events.ts';
import type { StepView } from '../model/run/fold-run.ts';
import { isInTolerantList, withParents } from '../model/run/keys.ts';

/** A part of a step's work. The steps that belong to none share the one with an empty title. */
export interface Phase {
  title: string;
  detail?: string;
  steps: StepView[];
}

type GroupStatus = StepStatus | 'partial';

/** A step's status as a group ranks it. */
export const rankedStatusOf = ({ status, failures }: StepView): GroupStatus => (failures ? 'partial' : status);

/** A group of steps shows the first of these statuses that any of them has. */
const URGENT: GroupStatus[] = [
  'suspended',
  'running',
  'failed',
  'cancelled',
  'partial',
  'completed',
  'skipped',
  'pending',
];

function textAt(value: unknown, name: string): string | undefined {
  const found = member(value, name);
  return found === undefined || found === null ? undefined : asText(found);
}

/** The failure that caused the others: a container fails after the step in it. One that the run went on past caused none. */
export function firstFailure(steps: StepView[]): StepView | undefined {
  const failed = steps.filter(({ status }) => status === 'failed');
  const tolerated = new Set(failed.flatMap((step) => (step.tolerated ? step.key : [])));
  // A script goes on past its calls, but fails with them where it has nothing else.
  const isCause = ({ key }: StepView): boolean =>
    !withParents(key).some((each) => tolerated.has(each) && !isInTolerantList(each));
  const causes = failed.filter(isCause);
  return (causes.length > 0 ? causes : failed).sort(
    (one, other) => one.endedAt! - other.endedAt! || other.key.length - one.key.length,
  )[0];
}

/** Where to look in a run that went on past failures: the first step that failed or died, or else the innermost that tells of some. */
export function firstPassedFailure(steps: StepView[]): StepView | undefined {
  const hasDied = ({ detail }: StepView): boolean => detail?.service?.status === 'died';
  return firstFailure(steps) ?? steps.find(hasDied) ?? steps.findLast(({ failures }) => failures);
}

export function statusOfAll(steps: readonly StepView[]): GroupStatus {
  return URGENT.find((urgent) => steps.some((step) => rankedStatusOf(step) === urgent)) ?? 'pending';
}

/**
 * The `declared` phases, which may be half written, in their order. An undeclared one follows the phase of the step that
 * started just before its first step.
 */
export function phasesOf(steps: readonly StepView[], declared?: unknown): Phase[] {
  const byTitle = new Map<string, Phase>();
  for (const phase of Array.isArray(declared) ? (declared as unknown[]) : []) {
    const title = typeof phase === 'string' ? phase : textAt(phase, 'title');
    if (title) byTitle.set(title, { title, detail: textAt(phase, 'detail'), steps: [] });
  }
  const phases = [...byTitle.values()];
  let last: Phase | undefined;
  for (const step of steps) {
    const title = step.detail?.call?.phase ?? '';
    if (!byTitle.has(title)) {
      byTitle.set(title, { title, steps: [] });
      phases.splice(last ? phases.lastIndexOf(last) + 1 : 0, 0, byTitle.get(title)!);
    }
    last = byTitle.get(title)!;
    last.steps.push(step);
  }
  return phases;
}

/** "12 calls", or while some are under way "3 of 12 calls", with those that failed. */
export function countCalls(steps: readonly StepView[]): { ended: number; failed: number; words: string } {
  const ended = steps.filter(({ endedAt }) => endedAt !== undefined).length;
  const failed = steps.filter(({ status }) => status === 'failed').length;
  const all = count(steps.length, 'call');
  const words = `${ended < steps.length ? `${ended} of ` : ''}${all}${failed > 0 ? `, ${failed} failed` : ''}`;
  return { ended, failed, words };
}
