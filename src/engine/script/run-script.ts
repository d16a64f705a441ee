import { BatonError } from '../../model/errors.ts';
import type { Outcome } from '../../model/events.ts';
import type { Json, JsonObject } from '../../model/json.ts';
import { turnKey } from '../../model/keys.ts';
import type { Call, Reply, ScriptStart, TurnInput, TurnOutput } from '../../model/script-turn.ts';
import type { Step } from '../../model/steps.ts';
import { halt, inNewScope, isHalted, type Attempt, type Result } from '../frame.ts';
import { answer, Rejection } from './answer.ts';
import { Calls } from './calls.ts';
import { Sessions } from './sessions.ts';

const TURN_MS = 30_000;
const NEVER_ENDS = 'The script awaits a promise that nothing can settle, so it would never end.';

/** An input named `args`, given alone, stands for all of them, so that a script can be given text or a list. */
function argsOf(inputs: JsonObject): Json | undefined {
  const names = Object.keys(inputs);
  return names.length === 0 ? undefined : names.join() === 'args' ? inputs.args : inputs;
}

/** Each turn is an effect, so the journal orders turns and replies, and a replay needs no sandbox. */
function turnTaker(
  { step, key, frame }: Attempt<Step<'script'>>,
  start: ScriptStart,
): (input: TurnInput) => Promise<Outcome> {
  const inputs: TurnInput[] = [];
  const ms = step.scriptTimeout ?? TURN_MS;
  let performed = 0;
  return async (input) => {
    const number = inputs.push(input);
    for (let whole = number === 1; ; whole = true) {
      const given = whole ? { start, inputs: [...inputs] } : { inputs: [input] };
      const turn = { type: 'turn', session: key, number, ms, timeoutMs: ms + 10 * TURN_MS, ...given } as const;
      const outcome = await frame.run.runtime.perform(turnKey(key, ++performed), turn);
      if (isHalted(frame.scope)) return { status: 'aborted' };
      if (outcome.status !== 'interrupted' && !(outcome.status === 'done' && outcome.output.forgotten)) return outcome;
    }
  };
}

export async function runScript(outer: Attempt<Step<'script'>>, fields: JsonObject): Promise<Result> {
  const frame = inNewScope(outer.frame);
  const attempt = { ...outer, frame };
  const total = frame.budgets.findLast(({ maxTokens }) => maxTokens !== undefined)?.maxTokens ?? null;
  const takeTurn = turnTaker(attempt, {
    source: attempt.step.source,
    args: fields.args ?? argsOf(frame.inputs),
    total,
  });
  const calls = new Calls(attempt);
  const sessions = new Sessions(calls);
  const open = new Set<Promise<void>>();
  const replies: Reply[] = [];
  let fault: Result | undefined;
  let wake = (): void => undefined;

  function serve(call: Call): void {
    const { id, name, line } = call;
    const served = answer(call, { calls, sessions }).then(
      (value) => void replies.push({ id, value }),
      (error: unknown) => {
        if (error instanceof Rejection) return void replies.push({ id, error: error.message });
        if (!(error instanceof BatonError)) throw error;
        // A mistake in the script is not for `parallel` to turn into null.
        const message = `${name}(): ${error.message}${line ? ` (line ${line} of the script)` : ''}`;
        fault ??= { status: 'failed', error: { message }, final: true };
      },
    );
    open.add(served);
    void served.finally(() => {
      open.delete(served);
      wake();
    });
  }

  async function converse(): Promise<Result> {
    for (;;) {
      const outcome = await takeTurn({ replies: replies.splice(0), spent: calls.tokens });
      if (outcome.status === 'failed') return { status: 'failed', error: outcome.error };
      if (outcome.status !== 'done') return { status: 'cancelled' };
      const { calls: made = [], returned } = outcome.output as TurnOutput;
      if (returned) {
        // What was called last and not awaited, such as `cancelSession`, may still bear on the sessions.
        for (const call of made) if (call.name.endsWith('Session')) serve(call);
        await sessions.allEnded();
        return (
          fault ??
          (isHalted(frame.scope)
            ? { status: 'cancelled' }
            : { status: 'completed', output: { result: returned.value } })
        );
      }
      for (const call of made) serve(call);
      if (open.size === 0 && replies.length === 0 && !fault)
        return { status: 'failed', error: { message: NEVER_ENDS } };
      if (replies.length === 0 && !fault) await new Promise<void>((resolve) => (wake = resolve));
      if (fault ?? isHalted(frame.scope)) return fault ?? { status: 'cancelled' };
    }
  }

  const result = await converse();
  halt(frame);
  calls.abortAll();
  await Promise.all([...open, sessions.allEnded()]);
  return result;
}
