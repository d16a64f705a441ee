import { hasEnded, type RunStatus } from '../model/run/events.ts';
import type { StepView } from '../model/run/fold-run.ts';
import { isInLoop, labelOf, parentOf, stepIdOf, type Key } from '../model/run/keys.ts';
import type { RunSummary } from '../model/run/summary.ts';
import { formatCost } from '../model/run/usage.ts';
import type { LoopPlan, PhaseWork, RoundEnd } from '../model/steps/loop.ts';

export interface Round {
  number: number;
  steps: StepView[];
  /** Undefined until the verifier has answered. */
  end?: RoundEnd;
}

/** Undefined for a step that is no loop. */
export const planIn = ({ detail }: StepView): LoopPlan | undefined => detail?.plan as LoopPlan | undefined;
export const workOf = ({ detail }: StepView): PhaseWork | undefined => detail?.phase as PhaseWork | undefined;
/** A nested loop is stopped only with the one that holds it. */
export const isLooping = (step: StepView): boolean =>
  planIn(step) !== undefined && !isInLoop(step.key) && !hasEnded(step.status);
export const isAccepted = ({ verdict, checkPassed }: RoundEnd): boolean => verdict === 'STOP' && checkPassed !== false;

export function lookOfRun({ status, unverified }: Pick<RunSummary, 'status' | 'unverified'>): RunStatus | 'unverified' {
  return status === 'completed' && unverified ? 'unverified' : status;
}

/** The rounds of a loop's latest try, from the steps inside it. */
export function roundsOf(loop: StepView, inside: readonly StepView[]): Round[] {
  const tryOf = ({ key }: StepView): number | undefined => parentOf(key)?.try;
  const rounds = new Map<number, Round>();
  for (const step of inside) {
    const number = parentOf(step.key)?.round;
    if (number === undefined || tryOf(step) !== tryOf(inside.at(-1)!)) continue;
    const end = loop.detail?.[`round${number}`] as RoundEnd | undefined;
    (rounds.get(number) ?? rounds.set(number, { number, steps: [], end }).get(number)!).steps.push(step);
  }
  return [...rounds.values()];
}

/** Each time that a person lets a loop go on, it is allowed as many rounds again. */
export function roundWords(number: number, { maxRounds }: LoopPlan): string {
  return `Round ${number} of ${maxRounds * Math.ceil(number / maxRounds)}`;
}

export function briefVerdict(end: RoundEnd): string {
  return end.verdict === 'STOP' && !isAccepted(end) ? 'STOP, but the check failed' : end.verdict;
}

/** A loop passes its bound by the turn that reaches it, and each time that a person lets it go on. */
export function costWords(cost: number, { maxCost }: LoopPlan): string {
  if (!maxCost) return formatCost(cost);
  return `${formatCost(cost)}${cost > maxCost ? ', past' : ' of'} ${formatCost(maxCost)}`;
}

export function verdictWords(end: RoundEnd): string {
  if (isAccepted(end)) return 'STOP: the goal is met';
  return end.verdict === 'CONTINUE' && end.next !== undefined ? `CONTINUE from ${end.next}` : briefVerdict(end);
}

/** A step's place in words, which for a loop's phase names its round. */
export function placeOf(key: Key): string {
  const holder = parentOf(key);
  return holder?.round === undefined ? labelOf(key) : `${placeOf(holder.key)}, round ${holder.round}, ${stepIdOf(key)}`;
}
