import type { OpenCodeEvent, SessionStructuredError } from '@opencode/client';
import { NO_USAGE, plus } from '../../../model/run/usage.ts';
import type { Progress, AgentReply } from '../../backend.ts';
import {
  CUT_OFF,
  failureAt,
  isRateLimit,
  isSetupRefusal,
  providerFailure,
  REFUSED,
  STOPPED,
  subjectOf,
  usageOf,
} from '../common/messages.ts';
import { nameOf } from './roster.ts';

/** OpenCode's own names for a model that it cannot reach, and for an account that has run out. */
const SETUP_ERRORS = /^provider\.(no-route|quota|[a-z-]*budget-limit)$/;

function isSetupError({ type, status, message }: SessionStructuredError): boolean {
  return SETUP_ERRORS.test(type) || (type === 'provider.auth' && !status) || isSetupRefusal(status, message);
}

function describeError({ type, message, status }: SessionStructuredError, model = 'the model'): string {
  if (type === 'provider.content-filter') return REFUSED;
  return type.startsWith('provider.') ? providerFailure(model, status, message) : `OpenCode failed: ${message}`;
}

/** What a session and its subagents have said and spent since a prompt, put together from events. */
export class Transcript {
  readonly #sessionId: string;
  readonly #report: (event: Progress) => void;
  readonly #tools = new Map<string, string>();
  /** The latest model of the session and of each subagent's. */
  readonly #models = new Map<string, string>();
  /** Of the session's newest message. */
  #texts: string[] = [];
  #finish: string | undefined;
  #failure: string | undefined;
  #setup = false;
  #usage = NO_USAGE;

  constructor(sessionId: string, report: (event: Progress) => void) {
    this.#sessionId = sessionId;
    this.#report = report;
  }

  add(event: OpenCodeEvent): void {
    if ((event.data as { sessionID?: string }).sessionID === this.#sessionId) this.#addOwn(event);
    switch (event.type) {
      case 'session.step.started':
        return void this.#models.set(event.data.sessionID, nameOf(event.data.model));
      case 'session.tool.input.started':
        return void this.#tools.set(event.data.id, event.data.name);
      case 'session.tool.called':
        return this.#report({ type: 'tool', tool: this.#toolOf(event.data), subject: subjectOf(event.data.input) });
      case 'session.tool.failed':
        return this.#report({ type: 'tool-failed', tool: this.#toolOf(event.data), message: event.data.error.message });
      case 'session.retry.scheduled': {
        // OpenCode 2 counts the first try too.
        const { attempt, at, error } = event.data;
        const rateLimited = isRateLimit(error.status, `${error.type} ${error.message}`);
        return this.#report({ type: 'retry', attempt: attempt - 1, message: error.message, at, rateLimited });
      }
      case 'session.step.ended':
      case 'session.step.failed':
      case 'session.compaction.ended':
        this.#usage = plus(this.#usage, usageOf(event.data));
        return this.#report({ type: 'usage', ...this.#usage, model: this.#models.get(event.data.sessionID) });
    }
  }

  /** `failure` is a reason from outside the session, and comes before its own. */
  reply(failure = this.#failure): AgentReply {
    const text = this.#texts.join('\n').trim();
    return { text, ...this.#usage, failure: failure ?? failureAt(this.#finish, text), setup: this.#setup };
  }

  #addOwn({ type, data }: OpenCodeEvent): void {
    if (type === 'session.step.started') {
      this.#report({ type: 'turn' });
      this.#texts = [];
      this.#finish = undefined;
    } else if (type === 'session.text.delta') {
      this.#texts[data.ordinal] = (this.#texts[data.ordinal] ?? '') + data.delta;
      this.#report({ type: 'text', text: data.delta });
    } else if (type === 'session.text.ended') {
      this.#texts[data.ordinal] = data.text;
    } else if (type === 'session.step.ended') {
      this.#finish = data.finish;
      if (data.finish === 'length') this.#failure = CUT_OFF;
    } else if (type === 'session.execution.failed') {
      this.#failure ??= describeError(data.error, this.#models.get(this.#sessionId));
      this.#setup = isSetupError(data.error);
    } else if (type === 'session.execution.interrupted') {
      this.#failure ??= STOPPED;
    }
  }

  #toolOf({ id }: { id: string }): string {
    return this.#tools.get(id) ?? 'tool';
  }
}
