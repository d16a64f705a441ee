import { member, type Json } from '../../../model/json.ts';
import { isOversize } from '../../../model/steps/effect.ts';
import { FIX_PHASE, ORCHESTRATOR, VERIFIER, type Phase, type RoundEnd } from '../../../model/steps/loop.ts';
import type { Definition } from './definition.ts';
import { LoopEnd, type PhaseResult, type PhaseRunner } from './phase-runner.ts';
import { commandReport, phasePrompt, verdictSchema, verifierPrompt, type LoopState } from './prompts.ts';

export interface Loop extends LoopState, Pick<Definition, 'check'> {
  work: PhaseRunner;
  /** The orchestrator's session, once it has one. */
  session?: Json;
  /** The phases whose validation failed when it last ran, in whichever round. */
  unvalidated: Set<Phase>;
}

/** Empty outside a git repository. */
export type Changes = { diff?: Json; files?: Json; digest?: string };

function failure({ id }: Phase, { result }: PhaseResult): LoopEnd {
  const reason = result.status === 'failed' ? result.error.message : 'It was skipped.';
  const setup = result.status === 'failed' ? result.error.setup : undefined;
  return new LoopEnd({ status: 'failed', error: { message: `Phase "${id}" failed: ${reason}`, setup } });
}

/** Returns what fell short, if anything did. A phase that got no answer at all ends the loop: another round would not help. */
async function tryPhase(loop: Loop, phase: Phase): Promise<string | undefined> {
  const agent = phase.agent === ORCHESTRATOR ? undefined : phase.agent;
  const { id, model, contract: schema } = phase;
  const part = { id, round: loop.round, part: 'work' } as const;
  const prompt = phasePrompt(loop, phase);
  const done = await (phase.loop
    ? loop.work.run(part, 'loop', { loop: phase.loop, goal: [phase.prompt ?? loop.goal, ...loop.gaps].join('\n\n') })
    : loop.work.run(part, 'agent', {
        prompt,
        agent: agent ?? ORCHESTRATOR,
        model,
        schema,
        session: agent ? undefined : loop.session,
      }));
  const { result, output } = done;
  if (!agent && !phase.loop) loop.session = output.sessionId ?? loop.session;
  if (result.status === 'skipped') return 'It was interrupted, and then skipped.';
  if (result.status === 'failed' && (result.final || !schema || !output.response)) throw failure(phase, done);
  loop.answers.set(id, phase.loop ? output : ((schema && output.data) ?? output.response ?? ''));
  if (result.status === 'failed') return `Its contract was not met. ${result.error.message}`;
  if (output.verified === false) return 'Its loop was stopped before it was verified.';
  return validate(loop, phase);
}

/** Returns how the phase's validation failed, if it did. */
async function validate(loop: Loop, phase: Phase): Promise<string | undefined> {
  const { id, validation } = phase;
  if (validation === undefined) return undefined;
  const command = { command: [validation], failOnError: false, idempotent: true };
  const { output } = await loop.work.run({ id, round: loop.round, part: 'validation' }, 'shell', command);
  loop.unvalidated[output.exitCode === 0 ? 'delete' : 'add'](phase);
  return output.exitCode === 0 ? undefined : `Its validation, \`${validation}\`, failed. ${commandReport(output)}`;
}

/** A STOP does not count while a validation fails. Later phases may have mended that, so it is run again first. */
export async function heldToValidations(loop: Loop, end: RoundEnd): Promise<RoundEnd> {
  if (end.verdict !== 'STOP') return end;
  const gaps: string[] = [];
  for (const phase of [...loop.unvalidated]) {
    const miss = await validate(loop, phase);
    if (miss !== undefined) gaps.push(`Phase "${phase.id}" is not done. ${miss}`);
  }
  const next = loop.phases.find((phase) => loop.unvalidated.has(phase))?.id;
  return next === undefined ? end : { ...end, verdict: 'CONTINUE', gaps: [...end.gaps, ...gaps], next };
}

async function runPhase(loop: Loop, phase: Phase): Promise<boolean> {
  for (let tries = phase.retry ? 2 : 1; tries > 0; tries--) {
    const miss = await tryPhase(loop, phase);
    if (miss === undefined) {
      loop.misses.delete(phase.id);
      return true;
    }
    loop.misses.set(phase.id, miss);
  }
  return false;
}

/** A miss goes to the fix phase once a round. With none to go to, the round goes on, and the verifier is told. */
export async function runPhases(loop: Loop, first: string | undefined): Promise<void> {
  const phases = loop.phases.slice(0, -1);
  const fix = phases.findIndex(({ id }) => id === FIX_PHASE);
  let mayFix = fix >= 0;
  loop.misses.clear();
  for (
    let at = Math.max(
      0,
      phases.findIndex(({ id }) => id === first),
    );
    at < phases.length;
    at++
  ) {
    if ((await runPhase(loop, phases[at]!)) || !mayFix || at === fix) continue;
    // What comes between a miss and a later fix phase still has to be done, and the fix phase will see the miss.
    if (at < fix) continue;
    [at, mayFix] = [fix - 1, false];
  }
}

type Verdict = Pick<RoundEnd, 'verdict'> & { gaps?: string[]; phase?: string };

/** An agent's answer has been held to the schema, but a pin has not. One with no data is satisfied. */
function verdictIn({ id }: Phase, data: Json | undefined): Verdict {
  const given = data ?? { verdict: 'STOP' };
  const [verdict, gaps = []] = [member(given, 'verdict'), member(given, 'gaps')];
  if (
    (verdict === 'STOP' || verdict === 'CONTINUE') &&
    Array.isArray(gaps) &&
    gaps.every((gap) => typeof gap === 'string')
  )
    return given as Verdict;
  const message = `The pinned "data" of "${id}" must be a verdict, such as {"verdict": "CONTINUE", "gaps": ["No tests"]}.`;
  throw new LoopEnd({ status: 'failed', error: { message }, final: true });
}

/** The verifier has a fresh session, and can only read, whatever its agent may do. */
export async function judge(loop: Loop, changes: Changes): Promise<RoundEnd> {
  const verifier = loop.phases.at(-1)!;
  const part = { id: verifier.id, round: loop.round, part: 'check' } as const;
  // With the digest among its fields, a rerun reuses a check only for the very same files.
  const command = { command: loop.check, failOnError: false, idempotent: true, digest: changes.digest };
  const check = loop.check && (await loop.work.run(part, 'shell', command)).output;
  const diff = isOversize(changes.diff)
    ? `Too large to show. The files: ${JSON.stringify(changes.files)}`
    : (changes.diff as string | undefined);
  const prompt = verifierPrompt(loop, verifier, diff, check && commandReport(check));
  const fields = {
    prompt,
    agent: verifier.agent ?? VERIFIER,
    model: verifier.model,
    readOnly: true,
    schema: verdictSchema(loop.phases),
  };
  const done = await loop.work.run({ ...part, part: 'work' }, 'agent', fields);
  if (done.result.status !== 'completed') throw failure(verifier, done);
  const { verdict, gaps = [], phase } = verdictIn(verifier, done.output.data);
  const checkPassed = check && check.exitCode === 0;
  const all = checkPassed === false ? [...gaps, `The check must pass. ${commandReport(check)}`] : gaps;
  const next = loop.phases.slice(0, -1).find(({ id }) => id === phase)?.id;
  return { verdict, gaps: all, ...(check && { checkPassed }), ...(next && { next }) };
}
