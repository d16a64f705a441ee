import { hasEnded } from '../model/run/events.ts';
import type { StepView } from '../model/run/fold-run.ts';
import { isInLoop, parentOf } from '../model/run/keys.ts';
import { formatCost } from '../model/run/usage.ts';
import type { LoopPlan, PhaseWork, RoundEnd } from '../model/steps/loop.ts';
import type { RunTree } from './run-tree.ts';

export interface Round {
  number: number;
  steps: StepView[];
  /** Undefined until the verifier has answered. */
  end?: RoundEnd;
}

/** Undefined for a step that is no loop. */
export const loopPlanOf = ({ detail }: StepView): LoopPlan | undefined => detail?.plan;
export const phaseOf = ({ detail }: StepView): PhaseWork | undefined => detail?.phase;
/** A nested loop is stopped only with its outer loop. */
export const isLooping = (step: StepView): boolean =>
  loopPlanOf(step) !== undefined && !isInLoop(step.key) && !hasEnded(step.status);
export const isAccepted = ({ verdict, checkPassed }: RoundEnd): boolean => verdict === 'STOP' && checkPassed !== false;

/** The rounds of a loop's latest try. */
export function roundsOf(loop: StepView, tree: RunTree): Round[] {
  const rounds = new Map<number, Round>();
  for (const step of tree.childrenOfLatestTry(loop.key)) {
    const number = parentOf(step.key)!.round!;
    const end = loop.detail?.[`round${number}`];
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

/** The cost can exceed the bound: by the agent's reply that reaches it, and whenever a person lets the loop go on. */
export function costWords(cost: number, { maxCost }: LoopPlan): string {
  if (!maxCost) return formatCost(cost);
  return `${formatCost(cost)}${cost > maxCost ? ', past' : ' of'} ${formatCost(maxCost)}`;
}

export function verdictWords(end: RoundEnd): string {
  if (isAccepted(end)) return 'STOP: the goal is met';
  return end.verdict === 'CONTINUE' && end.next !== undefined ? `CONTINUE from ${end.next}` : briefVerdict(end);
}
