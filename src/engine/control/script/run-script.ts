import { messageOf } from '../../../model/errors.ts';
import type { Json, JsonObject } from '../../../model/json.ts';
import { stepKeyOf } from '../../../model/run/keys.ts';
import { NO_USAGE, type Budget } from '../../../model/run/usage.ts';
import type { Step } from '../../../model/steps/registry.ts';
import { NEVER_ENDS, type Call, type Reply, type Returned, type TurnOutput } from '../../../model/steps/script-turn.ts';
import { addFailures } from '../../failures.ts';
import { halt, inNewScope, isHalted, refresh, type Attempt, type Result } from '../../frame.ts';
import { since } from '../../revision.ts';
import { Calls, Unforeseen } from './calls.ts';
import { answer, Rejection } from './dispatch-call.ts';
import { Sessions } from './sessions.ts';
import { SetupFault } from './tally.ts';
import { Timers } from './timers.ts';
import { Turns } from './turns.ts';

const MOST_IDLE_TURNS = 10_000;
/** A loop that waits for less than this is no slower than one that spins. */
const SHORTEST_WAIT_MS = 100;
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
  const calls = new Calls(attempt);
  const { tolerant } = calls;
  const turns = new Turns(attempt, { source: attempt.step.source, args, total: budget.maxTokens ?? null, tolerant });
  const timers = new Timers(attempt, onDue);
  const planning = frame.run.presets?.planning;
  const sessions = new Sessions(calls, onFault);
  const open = new Set<Promise<void>>();
  const replies: Reply[] = [];
  let fault: (Result & { status: 'failed' }) | undefined;
  let wake = (): void => undefined;

  /** A mistake in the script, a limit or a fault of set-up is not for `parallel` to turn into null. */
  function onFault(error: unknown, call?: Call): void {
    if (error instanceof Unforeseen) return;
    const message = `${call ? `${call.name}(): ` : ''}${messageOf(error)}${atLine(call?.line)}`;
    const setup = error instanceof SetupFault || undefined;
    fault ??= { status: 'failed', error: { message, setup }, final: true };
    // The script may have returned, and be waiting only for its other sessions.
    if (setup) stopCalls();
    wake();
  }

  function stopCalls(): void {
    halt(frame);
    calls.abortAll();
  }

  function onDue(id: number, ms: number): void {
    if (ms >= SHORTEST_WAIT_MS && !planning) calls.progress++;
    replies.push({ id, value: null });
    wake();
  }

  function conclude(returned: Returned): Result {
    const message = frame.run.revision >= since.scriptsFailOpenly && calls.tally.allFailed(returned);
    if (message) return { status: 'failed', error: { message } };
    addFailures(frame.run, stepKeyOf(attempt.key), returned.failures ?? 0);
    return { status: 'completed', output: { result: returned.value } };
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
      if (outcome.status !== 'done') return fault?.error.setup ? fault : { status: 'cancelled' };
      const { calls: made = [], returned } = outcome.output as TurnOutput;
      if (returned) {
        // What was called last and not awaited, such as `cancelSession`, may still bear on the sessions.
        for (const call of made) if (call.name.endsWith('Session')) serve(call);
        if (!fault) await sessions.allEnded();
        return cutShort() ?? conclude(returned);
      }
      for (const call of timers.take(made)) if (!fault) serve(call);
      while (open.size + timers.size > 0 && replies.length === 0 && !fault)
        if (planning && open.size === 0) timers.skipAhead();
        else await new Promise<void>((resolve) => (wake = resolve));
      const ending = cutShort();
      if (ending) return ending;
      if (replies.length === 0) return { status: 'failed', error: { message: NEVER_ENDS } };
      idleTurns = calls.progress === progress ? idleTurns + 1 : 0;
      if (idleTurns >= MOST_IDLE_TURNS) return { status: 'failed', error: { message: SPINS + atLine(made[0]?.line) } };
    }
  }

  const result = await converse();
  stopCalls();
  await Promise.all([...open, sessions.allEnded(), timers.end(), turns.end()]);
  // A plan follows the script only as far as the answers that it has.
  const unforeseen = planning && result.status === 'failed';
  if (unforeseen) refresh(frame, stepKeyOf(attempt.key));
  return unforeseen ? { status: 'completed', output: {} } : result;
}
