import { messageOf } from '../../../model/errors.ts';
import type { Json, JsonObject } from '../../../model/json.ts';
import { stepKeyOf } from '../../../model/run/keys.ts';
import { NO_USAGE, type Budget } from '../../../model/run/usage.ts';
import type { Step } from '../../../model/steps/registry.ts';
import { NEVER_ENDS, type Call, type Reply, type TurnOutput } from '../../../model/steps/script-turn.ts';
import { halt, inNewScope, isHalted, refresh, type Attempt, type Result } from '../../frame.ts';
import { Calls, Unforeseen } from './calls.ts';
import { answer, Rejection } from './dispatch-call.ts';
import { Sessions } from './sessions.ts';
import { Turns } from './turns.ts';

const MOST_IDLE_TURNS = 10_000;
const SPINS = `The script made ${MOST_IDLE_TURNS} calls in a row that had nothing to do. Does it loop without end?`;

/** An input named `args`, given alone, stands for all of them, so that a script can be given text or a list. */
function argsOf(inputs: JsonObject): Json | undefined {
  const names = Object.keys(inputs);
  return names.length === 0 ? undefined : names.join() === 'args' ? inputs.args : inputs;
}

const atLine = (line?: number): string => (line ? ` (line ${line} of the script)` : '');

export async function runScript(outer: Attempt<Step<'script'>>, fields: JsonObject): Promise<Result> {
  const bounded = outer.frame.budgets.findLast(({ maxTokens }) => maxTokens !== undefined);
  // One with no bound only counts, also what is spent in the workflows that the script calls.
  const budget: Budget = bounded ?? { key: outer.key, spent: NO_USAGE };
  const budgets = [...outer.frame.budgets, ...(bounded ? [] : [budget])];
  const frame = { ...inNewScope(outer.frame), budgets, scripted: true };
  const attempt = { ...outer, frame };
  const args = fields.args === undefined ? argsOf(frame.inputs) : fields.args;
  const turns = new Turns(attempt, { source: attempt.step.source, args, total: budget.maxTokens ?? null });
  const calls = new Calls(attempt);
  const sessions = new Sessions(calls, onFault);
  const open = new Set<Promise<void>>();
  const replies: Reply[] = [];
  let fault: Result | undefined;
  let wake = (): void => undefined;

  /** A mistake in the script, or a limit, is not for `parallel` to turn into null. */
  function onFault(error: unknown, call?: Call): void {
    if (error instanceof Unforeseen) return;
    const message = `${call ? `${call.name}(): ` : ''}${messageOf(error)}${atLine(call?.line)}`;
    fault ??= { status: 'failed', error: { message }, final: true };
    wake();
  }

  function serve(call: Call): void {
    const { id } = call;
    const served = answer(call, { calls, sessions }).then(
      (value) => void replies.push({ id, value }),
      (error: unknown) =>
        error instanceof Rejection ? void replies.push({ id, error: error.message }) : onFault(error, call),
    );
    open.add(served);
    void served.finally(() => {
      open.delete(served);
      wake();
    });
  }

  const cutShort = (): Result | undefined => fault ?? (isHalted(frame.scope) ? { status: 'cancelled' } : undefined);

  async function converse(): Promise<Result> {
    for (let idleTurns = 0; ;) {
      const { progress } = calls;
      const outcome = await turns.take({ replies: replies.splice(0), spent: budget.spent.tokens });
      if (outcome.status === 'failed') return { status: 'failed', error: outcome.error };
      if (outcome.status !== 'done') return { status: 'cancelled' };
      const { calls: made = [], returned } = outcome.output as TurnOutput;
      if (returned) {
        // What was called last and not awaited, such as `cancelSession`, may still bear on the sessions.
        for (const call of made) if (call.name.endsWith('Session')) serve(call);
        if (!fault) await sessions.allEnded();
        return cutShort() ?? { status: 'completed', output: { result: returned.value } };
      }
      for (const call of made) if (!fault) serve(call);
      while (open.size > 0 && replies.length === 0 && !fault) await new Promise<void>((resolve) => (wake = resolve));
      const ending = cutShort();
      if (ending) return ending;
      if (replies.length === 0) return { status: 'failed', error: { message: NEVER_ENDS } };
      idleTurns = calls.progress === progress ? idleTurns + 1 : 0;
      if (idleTurns >= MOST_IDLE_TURNS) return { status: 'failed', error: { message: SPINS + atLine(made[0]?.line) } };
    }
  }

  const result = await converse();
  halt(frame);
  calls.abortAll();
  await Promise.all([...open, sessions.allEnded(), turns.end()]);
  // A plan follows the script only as far as the answers that it has.
  const unforeseen = frame.run.presets?.planning && result.status === 'failed';
  if (unforeseen) refresh(frame, stepKeyOf(attempt.key));
  return unforeseen ? { status: 'completed', output: {} } : result;
}
