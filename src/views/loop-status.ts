import type { Json } from '../model/json.ts';
import type { StepStatus } from '../model/run/events.ts';
import type { RunState, StepView } from '../model/run/fold-run.ts';
import { isWithin, parentOf } from '../model/run/keys.ts';
import { NO_USAGE, plus, type Usage } from '../model/run/usage.ts';
import type { LoopPlan, RoundEnd } from '../model/steps/loop.ts';
import { loopPlanOf, phaseOf } from './loop-view.ts';

export type Verdict = RoundEnd & { round: number };

/** A loop's status, as its state file and `baton loop` give it. */
export interface LoopStatus extends Omit<LoopPlan, 'phases'>, Usage {
  runId: string;
  status: 'running' | 'waiting' | 'verified' | 'unverified' | 'failed' | 'cancelled';
  round: number;
  /** The last phase that began. */
  phase?: string;
  /** A phase's status is that of this round, and its answer the latest of any. */
  phases: (LoopPlan['phases'][number] & { status: StepStatus; answer?: Json })[];
  verdicts: Verdict[];
  error?: string;
}

export const isUnfinished = ({ status }: LoopStatus): boolean => status === 'running' || status === 'waiting';

export function verdictsOf({ detail }: StepView): Verdict[] {
  const verdicts: Verdict[] = [];
  for (let round = 1; detail?.[`round${round}`]; round++) verdicts.push({ round, ...detail[`round${round}`]! });
  return verdicts;
}

function loopStatusOf({ key, status, output }: StepView, run: RunState): LoopStatus['status'] {
  if (status === 'completed') return output?.verified === true ? 'verified' : 'unverified';
  if (status === 'failed') return status;
  if (status === 'cancelled' || status === 'skipped' || run.endedAt !== undefined) return 'cancelled';
  return [...run.questions.keys()].some((asked) => isWithin(asked, key)) ? 'waiting' : 'running';
}

function statusOf(runId: string, loop: StepView, run: RunState): LoopStatus {
  const plan = loopPlanOf(loop)!;
  const descendants = [...run.steps.values()].filter(({ key }) => key !== loop.key && isWithin(key, loop.key));
  const parts = descendants.flatMap((step) => {
    const work = phaseOf(step);
    return work && parentOf(step.key)?.key === loop.key ? { ...work, step } : [];
  });
  const { round = 1, id: phase } = parts.at(-1) ?? {};
  const phases = plan.phases.map((planned) => {
    const own = parts.filter(({ id }) => id === planned.id);
    const last = own.findLast((part) => part.round === round);
    const missed = last?.part === 'validation' && last.step.output && last.step.output.exitCode !== 0;
    const output = own.findLast(({ part, step }) => part === 'work' && step.output)?.step.output;
    const status: StepStatus = missed ? 'failed' : (last?.step.status ?? 'pending');
    return { ...planned, status, answer: output?.data ?? output?.response ?? output };
  });
  const usage = descendants.reduce((sum, step) => plus(sum, step.usage ?? NO_USAGE), NO_USAGE);
  const [status, verdicts] = [loopStatusOf(loop, run), verdictsOf(loop)];
  return { ...plan, runId, status, round, phase, phases, verdicts, error: loop.error, ...usage };
}

/** A run's loops in the order that they began. A nested one is only a phase of its outer loop. */
export function loopStatuses(runId: string, run: RunState): LoopStatus[] {
  const loops = [...run.steps.values()].filter(({ detail }) => detail?.loopKey && detail.plan);
  return loops
    .filter((loop) => !loops.some((outer) => outer !== loop && isWithin(loop.key, outer.key)))
    .map((loop) => statusOf(runId, loop, run));
}
