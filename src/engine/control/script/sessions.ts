import { BatonError } from '../../../model/errors.ts';
import { isObject, member, type Json, type JsonObject } from '../../../model/json.ts';
import { agentOptions, agentWork, type AgentOptions } from './agent-call.ts';
import type { Calls, Ending, ScriptCall } from './calls.ts';

const POLL_MS = 1000;

interface Session {
  id: string;
  options: AgentOptions;
  /** Prompts that are queued or under way. */
  busy: number;
  idle: Promise<void>;
  last?: Ending;
  /** The latest outputs that name its OpenCode session. */
  known?: JsonObject;
  cancelled?: boolean;
  /** The script has been told that it is running. */
  polled?: boolean;
  cancel?: () => void;
}

/** A script's child sessions. Each is a chain of agent steps that continue one another, beside the script. */
export class Sessions {
  private readonly calls: Calls;
  private readonly onFault: (error: unknown) => void;
  private readonly all = new Map<string, Session>();

  /** `onFault` is called for what goes wrong in a session, whether or not the script waits for it. */
  constructor(calls: Calls, onFault: (error: unknown) => void) {
    [this.calls, this.onFault] = [calls, onFault];
  }

  spawn(given: Json | undefined, phase?: string): Json {
    const { prompt, ...rest } = isObject(given) ? given : { prompt: given };
    const session: Session = {
      id: `session-${this.all.size + 1}`,
      options: agentOptions(rest, this.calls.tolerant),
      busy: 0,
      idle: Promise.resolve(),
    };
    const work = this.workOf(session, prompt, phase);
    this.all.set(session.id, session);
    session.busy++;
    session.idle = this.follow(session, this.calls.start(work));
    session.idle.catch(this.onFault);
    return statusOf(session);
  }

  /** The prompt is taken up when the session has answered those before it. */
  send(which: Json | undefined, prompt: Json | undefined, phase?: string): Json {
    const session = this.find(which);
    const work = this.workOf(session, prompt, phase);
    if (session.cancelled) return statusOf(session);
    session.busy++;
    session.idle = session.idle.then(() => {
      if (session.cancelled) return void session.busy--;
      const fields = { ...work.fields, session: session.known?.sessionId };
      return this.follow(session, this.calls.start({ ...work, fields }));
    });
    session.idle.catch(this.onFault);
    return statusOf(session);
  }

  /** A script that asks in a loop, with no timer of its own, is slowed down here. */
  async status(which: Json | undefined): Promise<Json> {
    const session = this.find(which);
    if (session.polled && session.busy > 0) await this.calls.pause(POLL_MS, session.idle);
    session.polled = session.busy > 0;
    return statusOf(session);
  }

  async wait(which: Json | undefined): Promise<Json> {
    const session = this.find(which);
    while (session.busy > 0) await session.idle;
    return statusOf(session);
  }

  cancel(which: Json | undefined): Promise<Json> {
    const session = this.find(which);
    session.cancelled ||= session.busy > 0;
    session.cancel?.();
    return this.wait(which);
  }

  async allEnded(): Promise<void> {
    await Promise.allSettled([...this.all.values()].map(({ idle }) => idle));
  }

  /** Naming an agent gives a session that agent's permissions, as it does a step. */
  private workOf({ options }: Session, prompt: Json | undefined, phase?: string): ScriptCall {
    const work = agentWork(this.calls.step, prompt, options, phase);
    return options.agent ? { ...work, fields: { ...work.fields, readOnly: undefined } } : work;
  }

  private async follow(session: Session, call: ReturnType<Calls['start']>): Promise<void> {
    session.cancel = () => call.cancel();
    session.last = await call.ended;
    if (session.last.output?.sessionId) session.known = session.last.output;
    session.busy--;
  }

  private find(which: Json | undefined): Session {
    const id = member(which, 'id') ?? which;
    const session = typeof id === 'string' && this.all.get(id);
    if (session) return session;
    throw new BatonError('bad-call', 'There is no such session. Give what spawnSession() resolved to, or its id.');
  }
}

function statusOf({ id, busy, last, known = {}, cancelled }: Session): Json {
  const status = busy > 0 ? 'running' : cancelled ? 'cancelled' : last?.error === undefined ? 'completed' : 'failed';
  const { response: text = null, data: structured = null, sessionId = null, branch = null, changed = false } = known;
  return { id, status, text, structured, sessionId, branch, changed, error: last?.error ?? null };
}
