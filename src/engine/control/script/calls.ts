import pLimit, { type LimitFunction } from 'p-limit';
import { digest } from 'ohash';
import { BatonError } from '../../../model/errors.ts';
import { mapValues, type Json, type JsonObject } from '../../../model/json.ts';
import { limits } from '../../../model/limits.ts';
import { callsKey, stepKey, type Key } from '../../../model/run/keys.ts';
import { boundReached } from '../../../model/run/usage.ts';
import type { Step, StepType } from '../../../model/steps/registry.ts';
import type { Widths } from '../../../model/steps/script-turn.ts';
import { describeFailure, halt, inNewScope, isHalted, type Attempt } from '../../frame.ts';
import { literalStep } from '../../literal-step.ts';
import { since } from '../../revision.ts';
import { SetupFault, Tally } from './tally.ts';

/** A call as a step. `label` and `phase` are only for people, so changing them does not make it another call. */
export interface ScriptCall {
  type: StepType;
  fields: Record<string, Json | undefined>;
  label: string;
  phase?: string;
  pool?: keyof Widths | 'merges';
}

export type Ending = { output: JsonObject; error?: undefined } | { output?: JsonObject; error: string };

/** In a plan, the answer to a call that would have to be made. */
export class Unforeseen extends Error {}

/** Runs the calls of one try of a script, each as an ordinary step. */
export class Calls {
  /** Grows whenever a call starts or ends, or time passes. */
  progress = 0;
  readonly step: Step<'script'>;
  readonly tally = new Tally();
  /** Whether an option that is not known is passed over. */
  readonly tolerant: boolean;
  private readonly attempt: Attempt<Step<'script'>>;
  private readonly pools: Record<string, LimitFunction>;
  private readonly occurrences = new Map<string, number>();
  private readonly cancels = new Set<() => void>();
  private writers = 0;
  private pauses = 0;

  constructor(attempt: Attempt<Step<'script'>>) {
    [this.attempt, this.step] = [attempt, attempt.step];
    this.tolerant = attempt.frame.run.revision >= since.timersAndOtherOptions;
    this.pools = mapValues({ ...attempt.frame.run.widths, merges: 1 }, (width) =>
      pLimit(Math.max(1, Math.floor(width))),
    );
  }

  nextWriter(): number {
    return ++this.writers;
  }

  /** The key depends on what is asked and not on when, so an edited script finds its finished calls again. */
  start({ type, fields, label, phase, pool }: ScriptCall): { ended: Promise<Ending>; cancel(): void } {
    const frame = inNewScope(this.attempt.frame);
    const { run } = frame;
    if (type === 'agent' && ++run.agentCalls > limits.agentCalls)
      throw new BatonError(
        'too-many-calls',
        `This run is past the limit of ${limits.agentCalls} agent calls. Give each more to do.`,
      );
    const name = `${type}-${digest(JSON.stringify(fields)).replace(/[_-]/g, '').slice(0, 10)}`;
    const occurrence = (this.occurrences.get(name) ?? 0) + 1;
    this.occurrences.set(name, occurrence);
    const id = occurrence === 1 ? name : `${name}-${occurrence}`;
    const key: Key = stepKey(callsKey(this.attempt.key), id);
    const step = literalStep(id, type, fields);
    let running = false;
    const cancel = (): void => {
      halt(frame);
      if (running) run.runtime.abort(key);
    };

    const work = async (): Promise<Ending> => {
      if (isHalted(frame.scope)) return { error: 'Cancelled.' };
      running = true;
      this.progress++;
      const ending = this.attempt.runStep(
        step,
        key,
        type === 'agent' && this.step.spread ? { ...frame, spread: key } : frame,
      );
      run.runtime.report({ type: 'detail', key, name: 'call', value: { type, label, ...(phase && { phase }) } });
      const result = await ending;
      running = false;
      const output = run.outputs.get(key);
      this.progress++;
      if (run.presets?.planning && run.fresh.has(key)) throw new Unforeseen();
      this.tally.add(type, result);
      if (result.status === 'completed') return { output: output! };
      // Every agent after this one would give null too, and the script would act on those.
      const bound = frame.budgets.map(boundReached).find(Boolean);
      if (bound) throw new BatonError('over-budget', bound);
      if (result.status === 'failed' && result.error.setup && run.revision >= since.scriptsFailOpenly)
        throw new SetupFault(describeFailure(result.error));
      return { output, error: result.status === 'failed' ? describeFailure(result.error) : `It was ${result.status}.` };
    };
    this.cancels.add(cancel);
    return { ended: (pool ? this.pools[pool]!(work) : work()).finally(() => this.cancels.delete(cancel)), cancel };
  }

  /** Waits for `early`, but no longer than `ms`. */
  async pause(ms: number, early: Promise<void>): Promise<void> {
    const { runtime } = this.attempt.frame.run;
    const key = `${this.attempt.key}#pause${++this.pauses}`;
    await Promise.race([runtime.sleep(key, { kind: 'wait', ms }), early]).finally(() => runtime.abort(key));
    this.progress++;
  }

  abortAll(): void {
    for (const cancel of this.cancels) cancel();
  }
}
