import type { Json, JsonObject } from '../../../model/json.ts';
import { labelOf, repeatId, roundKey, stepKey } from '../../../model/run/keys.ts';
import { boundReached, formatCost, NO_USAGE, type Budget } from '../../../model/run/usage.ts';
import { idInRound, type PhaseWork } from '../../../model/steps/loop.ts';
import type { StepType } from '../../../model/steps/registry.ts';
import { ask } from '../../ask.ts';
import { isHalted, type Attempt, type Frame, type Result } from '../../frame.ts';
import { literalStep } from '../../literal-step.ts';

/** Ends the loop from wherever in a round it is. Only the loop's own code is between the throw and the catch. */
export class LoopEnd extends Error {
  readonly ending: Result | 'forced';

  constructor(ending: Result | 'forced') {
    super('The loop has ended.');
    this.ending = ending;
  }
}

export interface PhaseResult {
  result: Result;
  output: JsonObject;
}

/** Lets a nested loop ask to raise the cost bound of the loop around it, without losing its own progress. */
const owners = new WeakMap<Budget, PhaseRunner>();

/** Runs a loop's steps one after another, within its bound on cost. */
export class PhaseRunner {
  readonly budget: Budget;
  private readonly attempt: Attempt;
  private readonly allowance: number | undefined;
  private readonly taken = new Map<string, number>();
  private frame: Frame;
  private asked = 0;
  private stopped = false;

  constructor(attempt: Attempt, maxCost: number | undefined) {
    const { key, frame } = attempt;
    [this.attempt, this.allowance] = [attempt, maxCost];
    this.budget = { key, maxCost, spent: NO_USAGE };
    this.frame = { ...frame, depth: frame.depth + 1, budgets: [...frame.budgets, this.budget] };
    owners.set(this.budget, this);
  }

  /** Returns only if the person says to go on. */
  async askToGoOn(why: string): Promise<void> {
    const { key, frame } = this.attempt;
    const answer = isHalted(frame.scope)
      ? undefined
      : await ask(frame, `${key}#bound${++this.asked}`, { kind: 'bound', message: why });
    if (answer?.choice === 'continue') return;
    if (answer?.choice === 'cancel')
      frame.run.cancel(`Cancelled at the bound of "${labelOf(key)}". The goal is not verified.`);
    this.stopped = answer?.choice === 'stop';
    throw new LoopEnd(this.stopped ? 'forced' : { status: 'cancelled' });
  }

  /** A step that a bound cuts off goes on in its session once the person has allowed more. */
  async run(phase: PhaseWork, type: StepType, fields: Record<string, Json | undefined>): Promise<PhaseResult> {
    for (let { session } = fields; ;) {
      if (type === 'agent') for (const work of this.atTheirBounds()) await work.askForMore();
      const done = await this.once(phase, type, { ...fields, session });
      if (this.stopped) throw new LoopEnd('forced');
      if (done.result.status === 'cancelled') throw new LoopEnd(done.result);
      if (done.result.status !== 'failed' || type !== 'agent' || this.atTheirBounds().length === 0) return done;
      session = done.output.sessionId ?? session;
    }
  }

  private atTheirBounds(): PhaseRunner[] {
    return this.frame.budgets.flatMap((budget) => (boundReached(budget) && owners.get(budget)) || []);
  }

  private async askForMore(): Promise<void> {
    const { cost } = this.budget.spent;
    const [spent, more] = [formatCost(cost), formatCost(this.allowance!)];
    await this.askToGoOn(`The loop has spent ${spent}, and the goal is not verified. Going on allows ${more} more.`);
    this.budget.maxCost = cost + this.allowance!;
  }

  private async once(phase: PhaseWork, type: StepType, fields: Record<string, Json | undefined>): Promise<PhaseResult> {
    const { run, scope } = this.frame;
    if (isHalted(scope)) throw new LoopEnd({ status: 'cancelled' });
    const list = roundKey(this.attempt.key, phase.round);
    const name = idInRound(phase);
    const count = (this.taken.get(stepKey(list, name)) ?? 0) + 1;
    this.taken.set(stepKey(list, name), count);
    const id = repeatId(name, count);
    const key = stepKey(list, id);
    const ending = this.attempt.runStep(literalStep(id, type, fields), key, this.frame);
    run.runtime.report({ type: 'detail', key, name: 'phase', value: phase });
    const result = await ending;
    // Each step follows the last, so in a rerun all after the first that runs again do too.
    if (run.fresh.has(key)) this.frame = { ...this.frame, stale: true };
    const output = run.outputs.get(key) ?? {};
    if (type === 'shell' && result.status === 'completed' && output.exitCode !== 0)
      run.runtime.report({ type: 'detail', key, name: 'missed', value: true });
    return { result, output };
  }
}
