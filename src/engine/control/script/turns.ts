import type { Outcome } from '../../../model/run/events.ts';
import { turnKey } from '../../../model/run/keys.ts';
import type { Step } from '../../../model/steps/registry.ts';
import type { ScriptStart, ScriptTurn, TurnInput } from '../../../model/steps/script-turn.ts';
import { isHalted, type Attempt } from '../../frame.ts';

const TURN_MS = 30_000;

/** Each turn is an effect, so the journal orders turns and replies, and a replay needs no sandbox. */
export class Turns {
  private readonly attempt: Attempt<Step<'script'>>;
  private readonly start: ScriptStart;
  private readonly inputs: TurnInput[] = [];
  private performed = 0;
  /** A sandbox holds the script, for its next turn. */
  private held = false;

  constructor(attempt: Attempt<Step<'script'>>, start: ScriptStart) {
    [this.attempt, this.start] = [attempt, start];
  }

  async take(input: TurnInput): Promise<Outcome> {
    const { start, inputs } = this;
    for (let whole = inputs.push(input) === 1; ; whole = true) {
      const outcome = await this.perform(whole ? { start, inputs: [...inputs] } : { inputs: [input] });
      this.held = outcome.status === 'done' ? !outcome.output.returned : outcome.status !== 'failed';
      if (isHalted(this.attempt.frame.scope)) return { status: 'aborted' };
      if (outcome.status !== 'interrupted' && !(outcome.status === 'done' && outcome.output.forgotten)) return outcome;
    }
  }

  async end(): Promise<void> {
    if (this.held) await this.perform({ inputs: [] });
  }

  private perform(given: Pick<ScriptTurn, 'start' | 'inputs'>): Promise<Outcome> {
    const { step, key, frame } = this.attempt;
    const ms = step.scriptTimeout ?? TURN_MS;
    const turn = { type: 'turn', session: key, number: this.inputs.length, ms, ...given } as const;
    return frame.run.runtime.perform(turnKey(key, ++this.performed), { ...turn, timeoutMs: ms + 10 * TURN_MS });
  }
}
