import { BatonError, codeOf, messageOf } from '../../../model/errors.ts';
import { count } from '../../../model/format.ts';
import type { JsonObject } from '../../../model/json.ts';
import { limits } from '../../../model/limits.ts';
import { roundKey, stopKey } from '../../../model/run/keys.ts';
import {
  DEFAULT_ROUNDS,
  ORCHESTRATOR,
  VERIFIER,
  VERIFY_PHASE,
  type LoopPlan,
  type RoundEnd,
} from '../../../model/steps/loop.ts';
import type { Step } from '../../../model/steps/registry.ts';
import { changesSince, takeBaseline } from '../../baseline.ts';
import { halt, inNewScope, isHalted, type Attempt, type Result } from '../../frame.ts';
import { since } from '../../revision.ts';
import { definitionOf, type Definition } from './definition.ts';
import { LoopEnd, PhaseRunner } from './phase-runner.ts';
import { heldToValidations, judge, runPhases, type Changes, type Loop } from './round.ts';

function planOf(id: string, { goal, phases, maxRounds = DEFAULT_ROUNDS, maxCost }: Definition): LoopPlan {
  const shown = phases.map(({ id, name = id, agent, loop }) => ({
    id,
    name,
    agent: agent ?? (loop ? `loop ${loop}` : id === VERIFY_PHASE ? VERIFIER : ORCHESTRATOR),
  }));
  return { id, goal, phases: shown, maxRounds: Math.floor(maxRounds), ...(maxCost && { maxCost }) };
}

/** A check's output holds times and the like, so only a gap's first line counts. */
const gist = ({ gaps }: RoundEnd): string =>
  gaps
    .map((gap) => gap.split('\n', 1)[0]!.trim().toLowerCase())
    .sort()
    .join('\n');

/** Returns when the verifier is satisfied. Every other end is a `LoopEnd`. */
async function goRound({ key, frame }: Attempt, loop: Loop, { maxRounds }: LoopPlan): Promise<void> {
  const { runtime } = frame.run;
  // The verifier of a rerun must see what the reused phases changed too.
  await takeBaseline(frame, `${key}#baseline`, frame.stale ? undefined : frame.run.inheritFrom);
  let last: (RoundEnd & { digest?: string }) | undefined;
  for (let allowed = maxRounds; ;) {
    loop.round++;
    await runPhases(loop, last?.next);
    const looked = await changesSince(frame, `${key}#diff${loop.round}`, `${key}#baseline`);
    const changes = looked.status === 'done' ? (looked.output as Changes) : {};
    const judged = await judge(loop, changes);
    const end = frame.run.revision >= since.validationsBind ? await heldToValidations(loop, judged) : judged;
    runtime.report({ type: 'detail', key, name: `round${loop.round}`, value: end });
    loop.gaps = end.gaps;
    if (end.verdict === 'STOP' && end.checkPassed !== false) return;
    const open = end.gaps.map((gap) => `\n- ${gap.split('\n', 1)[0]}`).join('');
    if (loop.round >= allowed) {
      await loop.work.askToGoOn(
        `The goal is not verified after ${count(loop.round, 'round')}. Going on allows ${maxRounds} more.${open}`,
      );
      allowed += maxRounds;
    } else if (last && gist(last) === gist(end) && last.digest === changes.digest)
      await loop.work.askToGoOn(
        `Round ${loop.round} ${changes.digest ? 'changed nothing, and ' : ''}left the same gaps.${open}`,
      );
    last = { ...end, digest: changes.digest };
  }
}

export async function runLoop(outer: Attempt<Step<'loop'>>, fields: JsonObject): Promise<Result> {
  const { step, key } = outer;
  if (outer.frame.depth >= limits.nesting)
    throw new BatonError('too-deep', `Loops are nested past the limit of ${limits.nesting}. Does one run itself?`);
  const frame = inNewScope(outer.frame);
  const { runtime } = frame.run;
  let definition: Definition;
  try {
    definition = await definitionOf(fields, frame);
  } catch (error) {
    // The loop that it names may be there by the next try.
    if (codeOf(error) !== 'unknown-loop' || frame.run.revision < since.reloadAfterFailure) throw error;
    return { status: 'failed', error: { message: messageOf(error) } };
  }
  const plan = planOf(step.id, definition);
  runtime.report({ type: 'detail', key, name: 'plan', value: plan });
  // A stop is sent to one try, and a view knows only the step.
  runtime.report({ type: 'detail', key, name: 'loopKey', value: key });
  const attempt = { ...outer, frame };
  const work = new PhaseRunner(attempt, definition.maxCost);
  const loop: Loop = {
    ...definition,
    work,
    round: 0,
    answers: new Map(),
    gaps: [],
    misses: new Map(),
    unvalidated: new Set(),
  };

  let forced = false;
  void runtime.receive(stopKey(key)).then(({ status }) => {
    if (status !== 'done') return;
    forced = true;
    halt(frame);
    runtime.abort(roundKey(key, loop.round));
  });
  const ending = await goRound(attempt, loop, plan).then(
    () => 'verified' as const,
    (error: unknown) => {
      if (error instanceof LoopEnd) return error.ending;
      throw error;
    },
  );
  runtime.abort(stopKey(key));
  if (typeof ending === 'object' && (!forced || isHalted(outer.frame.scope))) return ending;
  if (ending !== 'verified') runtime.report({ type: 'detail', key, name: 'unverified', value: true });
  const { round: rounds, gaps, answers } = loop;
  const output = {
    verified: ending === 'verified',
    rounds,
    gaps,
    phases: Object.fromEntries(answers),
    ...work.budget.spent,
  };
  return { status: 'completed', output };
}
