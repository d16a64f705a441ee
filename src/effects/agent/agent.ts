import { resolve } from 'node:path';
import type { Observer, Session } from '../../agents/backend.ts';
import { choose } from '../../agents/choose-model.ts';
import type { JsonObject } from '../../model/json.ts';
import { NO_USAGE, plus } from '../../model/run/usage.ts';
import { isReadOnly } from '../../model/steps/agent.ts';
import { GIVES_PROBLEMS } from '../../model/steps/code-problems.ts';
import type { Effect } from '../../model/steps/effect.ts';
import { EffectFailure, type EffectContext, type EffectHandler } from '../context.ts';
import { inWorktree } from '../worktree/worktree.ts';
import { formOf, readAnswer } from './answer.ts';
import { unlessAborted, withBackend } from './backend.ts';
import { agentLog, type AgentLog } from './log.ts';
import { askPerson } from './permissions.ts';
import { inTurn } from './session-lock.ts';

const SCHEMA_TRIES = 3;

/** What a try notes, for recovery and for opening its chat. */
export type AgentHandle = { sessionId: string; directory: string; serverId: string; since: number; denied?: string[] };

async function converse(
  session: Session,
  effect: Effect<'agent'>,
  context: EffectContext,
  log: AgentLog,
): Promise<JsonObject> {
  const denied: string[] = [];
  let usage = NO_USAGE;
  const observer: Observer = {
    ...askPerson(context, log, (what) => {
      denied.push(what);
      context.note({ denied: [...denied] });
    }),
    progress: (event) => (event.type === 'usage' ? context.spend(plus(usage, event)) : log.progress(event)),
  };
  const form = formOf(effect);
  let text = form ? `${effect.prompt}\n\n${form}` : effect.prompt;
  for (let tries = 1; ; tries++) {
    const turn = await session.prompt(text, observer, context.signal);
    context.spend((usage = plus(usage, turn)));
    const output = { response: turn.text, data: null, ...usage, sessionId: session.id, denied };
    if (turn.failure !== undefined) throw new EffectFailure(turn.failure, output);
    const { outputs, faults } = await readAnswer(turn.text, effect, session.directory);
    if (faults.length === 0) return { ...output, ...outputs };
    const misfit = `does not fit the schema: ${faults.join('; ')}.`;
    if (tries === SCHEMA_TRIES || context.signal.aborted)
      throw new EffectFailure(`After ${tries} tries, the answer ${misfit}`, output);
    log.line(`The answer ${misfit} Asking again.`);
    text = `Your answer ${misfit}\n\n${form}`;
  }
}

/** Asks an agent that works in `directory`. A session that is continued stays in its own. */
function runAgent(effect: Effect<'agent'>, context: EffectContext, directory: string): Promise<JsonObject> {
  const { signal } = context;
  const { session: continues, system, maxTokens } = effect;
  if (continues === '') throw new EffectFailure('"session" is empty, so there is no conversation to continue.');
  return withBackend(context, async (backend, serverId) => {
    const log = agentLog(context.openLog());
    const { notes, ...names } = choose(effect, await unlessAborted(backend.roster(directory), signal));
    for (const note of notes) log.line(note);
    const title = `Baton: ${context.key} (${context.runId})`;
    const request = { ...names, directory, title, continues, system, maxTokens, readOnly: isReadOnly(effect) };
    const talk = (session: Session): Promise<JsonObject> => {
      const handle: AgentHandle = { sessionId: session.id, directory: session.directory, serverId, since: Date.now() };
      context.note({ ...handle, ...(effect.findings && { [GIVES_PROBLEMS]: true }) });
      return converse(session, effect, context, log);
    };
    // Taking a session up changes its permissions, so that too waits for its turn.
    if (continues) return inTurn(context, continues, async () => talk(await backend.openSession(request)));
    const session = await unlessAborted(backend.openSession(request), signal);
    return inTurn(context, session.id, () => talk(session));
  });
}

/** The outputs of a lost try whose answer was whole. What it spent is counted either way. */
async function collectAgent(
  effect: Effect<'agent'>,
  handle: JsonObject,
  context: EffectContext,
): Promise<JsonObject | undefined> {
  const { sessionId, directory, since, denied = [] } = handle as Partial<AgentHandle>;
  if (sessionId === undefined) return undefined;
  const turn = await withBackend(context, (backend) =>
    unlessAborted(backend.collect({ id: sessionId, directory: directory! }, since!), context.signal),
  ).catch(() => undefined);
  if (!turn) return undefined;
  const { text, failure, ...usage } = turn;
  context.spend(usage);
  const { outputs, faults } = await readAnswer(text, effect, directory!);
  if (failure !== undefined || faults.length > 0) return undefined;
  agentLog(context.openLog()).line('\nThe answer was finished before the interruption, and has been collected.');
  return { response: text, ...outputs, ...usage, sessionId, denied };
}

export const agent: EffectHandler<'agent'> = {
  run: (effect, context) =>
    inWorktree(effect, context, (directory, inner) =>
      runAgent(effect, inner, resolve(directory, effect.directory ?? '.')),
    ),
  recover: (effect, handle, context) => inWorktree(effect, context, () => collectAgent(effect, handle, context)),
};
