import { resolve } from 'node:path';
import type { AgentReply, AgentServer, Observer, Session } from '../../agents/backend.ts';
import { chooseModel } from '../../agents/choose-model.ts';
import { recentSubjects } from '../../git/commit-message.ts';
import { asText, type JsonObject } from '../../model/json.ts';
import { NO_USAGE, plus, type Usage } from '../../model/run/usage.ts';
import { isReadOnly } from '../../model/steps/agent.ts';
import { GIVES_PROBLEMS } from '../../model/steps/code-problems.ts';
import type { Effect } from '../../model/steps/effect.ts';
import { unlessAborted } from '../../system/unless-aborted.ts';
import { withCheckpoints } from '../checkpoints/around.ts';
import { EffectFailure, type EffectContext, type EffectHandler } from '../context.ts';
import type { Mend } from '../worktree/commit-work.ts';
import { inWorktree } from '../worktree/worktree.ts';
import { inAgentFolder, requireApartFromWorkspace } from './agent-folder.ts';
import { schemaInstruction, readAnswer } from './answer.ts';
import { agentBackendOf } from './backend.ts';
import { mendPrompt, messageInstruction, splitMessage } from './commit-message.ts';
import { spendEstimates, turnsCutOff } from './cut-off.ts';
import { fenceOf } from './fence.ts';
import { agentLog, type AgentLog } from './log.ts';
import { withNamedAgent, type AgentTask } from './named-agent.ts';
import { askPerson } from './permissions.ts';
import { retryHold } from './retry-hold.ts';
import { withSessionLock } from './session-lock.ts';
import { Steering } from './steering.ts';

const SCHEMA_TRIES = 3;

/** What a try stores for recovery, beside the fields of its session's own `handle`. */
export type AgentHandle = { sessionId: string; directory: string; since: number; denied?: string[] };

const writesMessage = (effect: Effect<'agent'>, { worktree }: EffectContext): boolean =>
  worktree !== undefined && effect.commit === undefined && !isReadOnly(effect);

/** What an agent said, with the commit message that it was asked for set apart. */
const answerIn = (said: string, effect: Effect<'agent'>, context: EffectContext): ReturnType<typeof splitMessage> =>
  writesMessage(effect, context) ? splitMessage(said) : { text: said };

async function converse(
  server: AgentServer,
  session: Session,
  effect: AgentTask,
  context: EffectContext,
  log: AgentLog,
  steering?: Steering,
): Promise<JsonObject> {
  const hold = retryHold(context);
  const denied: string[] = [];
  let usage = NO_USAGE;
  let turns = 0;
  let proposal = {};
  const overrun = new AbortController();
  const signal = effect.maxTurns ? AbortSignal.any([context.signal, overrun.signal]) : context.signal;
  const observer: Observer = {
    ...askPerson(context, log, {
      asker: 'The agent',
      backend: agentBackendOf(context.host).name,
      directory: session.directory,
      onDenied(what) {
        denied.push(what);
        context.note({ denied: [...denied] });
      },
    }),
    progress(event) {
      if (event.type === 'turn' && ++turns > (effect.maxTurns ?? Infinity)) overrun.abort();
      if (event.type === 'started' || event.type === 'turn') steering?.working(session);
      hold.progress(event);
      if (event.type === 'usage') context.spend(plus(usage, event), event.model);
      else log.progress(event);
    },
  };
  const instruction = schemaInstruction(effect);
  let text = instruction ? `${effect.prompt}\n\n${instruction}` : effect.prompt;
  text = steering?.opening(text) ?? text;
  for (let tries = 1; ;) {
    turns = 0;
    const since = Date.now();
    const reply = await session.prompt(text, observer, signal).finally(() => hold.release());
    context.spend((usage = plus(usage, reply)));
    if (reply.failure !== undefined)
      usage = spendEstimates(context, usage, await turnsCutOff(server, session, since, context));
    const { text: response, ...proposed } = answerIn(reply.text, effect, context);
    proposal = { ...proposal, ...proposed };
    const output = { response, data: null, ...usage, sessionId: session.id, denied };
    if (overrun.signal.aborted)
      throw new EffectFailure(`The agent had no answer within its "maxTurns" of ${effect.maxTurns}.`, output);
    if (reply.failure !== undefined) throw new EffectFailure(reply.failure, output, { setup: reply.setup });
    const { outputs, faults } = await readAnswer(response, effect, session.directory, context.workspace);
    const unread = await steering?.unread(faults.length === 0);
    if (unread !== undefined) {
      text = unread;
      continue;
    }
    if (faults.length === 0) return { ...output, ...outputs, ...proposal };
    const mismatch = `does not fit the schema: ${faults.join('; ')}.`;
    if (tries === SCHEMA_TRIES || context.signal.aborted)
      throw new EffectFailure(`After ${tries} tries, the answer ${mismatch}`, output);
    tries++;
    log.line(`The answer ${mismatch} Asking again.`);
    text = `Your answer ${mismatch}\n\n${instruction}`;
  }
}

/** Asks an agent that works in `directory`. A session that is continued stays in its own. */
function runAgent(
  effect: AgentTask,
  context: EffectContext,
  directory: string,
  steering?: Steering,
): Promise<JsonObject> {
  const { signal } = context;
  const { session: continues, system, maxTokens, tools, skills } = effect;
  if (continues === '') throw new EffectFailure('"session" is empty, so there is no conversation to continue.');
  const backend = agentBackendOf(context.host);
  return backend.using(async (server) => {
    const log = agentLog(context.openLog());
    if (steering) steering.log = log;
    const { notes, ...names } = chooseModel(effect, await unlessAborted(server.roster(directory), signal), backend);
    for (const note of [...(effect.notes ?? []), ...notes]) log.line(note);
    const title = `Baton: ${context.key} (${context.runId})`;
    const request = {
      ...names,
      directory,
      title,
      continues,
      system,
      maxTokens,
      tools,
      skills,
      readOnly: isReadOnly(effect),
      fence: fenceOf(context),
    };
    const talk = (session: Session): Promise<JsonObject> => {
      if (!request.readOnly) requireApartFromWorkspace(session.directory, context);
      const handle: AgentHandle = { sessionId: session.id, directory: session.directory, since: Date.now() };
      context.note({ ...session.handle, ...handle, ...(effect.findings && { [GIVES_PROBLEMS]: true }) });
      return converse(server, session, effect, context, log, steering);
    };
    // Resuming a session changes its permissions, so that too is done under the lock.
    if (continues) return withSessionLock(context, continues, async () => talk(await server.openSession(request)));
    const session = await unlessAborted(server.openSession(request), signal);
    return withSessionLock(context, session.id, () => talk(session));
  }, signal);
}

/** The outputs of a lost try whose answer was whole. What it spent is counted either way. */
async function collectAgent(
  effect: Effect<'agent'>,
  handle: JsonObject,
  context: EffectContext,
): Promise<JsonObject | undefined> {
  const { sessionId, directory, since, denied = [] } = handle as Partial<AgentHandle>;
  if (sessionId === undefined) return undefined;
  const { host, signal } = context;
  const collect = async (server: AgentServer): Promise<AgentReply | undefined> =>
    server.collect?.({ id: sessionId, directory: directory! }, since!);
  const reply = await agentBackendOf(host)
    .using((server) => unlessAborted(collect(server), signal), signal)
    .catch(() => undefined);
  if (!reply) return undefined;
  const { failure, tokens, cost, cutOff = [] } = reply;
  const { text, ...proposal } = answerIn(reply.text, effect, context);
  const usage = { tokens, cost };
  context.spend(usage, reply.model);
  // A model that tells no usage at all has answers that are whole, and were not cut off.
  if (failure !== undefined) spendEstimates(context, usage, cutOff);
  const { outputs, faults } = await readAnswer(text, effect, directory!, context.workspace);
  // What was said on mending a refused commit is not the step's answer.
  if (failure !== undefined || faults.length > 0 || handle.mending || handle.owesMessage) return undefined;
  agentLog(context.openLog()).line('\nThe answer was finished before the interruption, and has been collected.');
  return { response: text, ...outputs, ...usage, ...proposal, sessionId, denied };
}

/** Tells an agent that writes in a worktree how its work is committed. */
async function briefed(task: AgentTask, context: EffectContext): Promise<AgentTask> {
  if (!writesMessage(task, context)) return task;
  const instruction = messageInstruction(await recentSubjects({ dir: context.worktree!, env: context.host.env }));
  return { ...task, system: task.system ? `${task.system}\n\n${instruction}` : instruction };
}

const askAgent = async (
  task: AgentTask,
  context: EffectContext,
  directory: string,
  steering?: Steering,
): Promise<JsonObject> =>
  runAgent(await briefed(task, context), context, resolve(directory, task.directory ?? '.'), steering);

/** The step's answer stays the first. Only what it spent, what it was denied and the commit's message change. */
function mender(task: AgentTask): Mend {
  return async (output, refusal, context) => {
    const before = { tokens: output.tokens, cost: output.cost } as Usage;
    const spend: EffectContext['spend'] = (more, model) => {
      Object.assign(output, plus(before, more));
      context.spend(plus(before, more), model);
    };
    context.note({ mending: true });
    context.openLog()(`\n${refusal}\nAsking the agent to mend that.\n`);
    const session = asText(output.sessionId!);
    const request = { ...task, session, prompt: mendPrompt(refusal), schema: undefined, findings: undefined };
    const { commitMessage, denied } = await withCheckpoints({ ...context, spend }, (inner) =>
      askAgent(request, inner, context.dir),
    );
    output.denied = [output.denied ?? [], denied ?? []].flat();
    if (commitMessage) output.commitMessage = commitMessage;
  };
}

export const agent: EffectHandler<'agent'> = {
  async run(effect, context) {
    const task = await withNamedAgent(effect, context);
    const mend = isReadOnly(task) ? undefined : mender(task);
    const stay = { outer: context, readOnly: isReadOnly(task), continues: task.session !== undefined };
    const steering = new Steering(context);
    const work = (folder: string, inner: EffectContext): Promise<JsonObject> =>
      inAgentFolder({ ...stay, inner, directory: resolve(folder, task.directory ?? '.') }, () =>
        isReadOnly(task)
          ? askAgent(task, inner, folder, steering)
          : withCheckpoints(inner, (each) => askAgent(task, each, folder, steering)),
      );
    // Where only the commit of an earlier answer is left to do, no agent is asked.
    if (task.answered) steering.finish();
    return inWorktree(task, context, work, mend).finally(() => steering.close());
  },
  async recover(effect, handle, context) {
    // The worktree's `setup` may still be running.
    if (handle.leader) await (await import('../shell/shell.ts')).endCommand(handle, context);
    // It may have been the agent's own file that asked for the worktree.
    const place = { ...effect, worktree: effect.worktree || handle.worktree !== undefined };
    return inWorktree(place, context, (_, inner) => collectAgent(place, handle, inner));
  },
};
