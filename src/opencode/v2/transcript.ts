import type { OpenCodeEvent, SessionStructuredError, TokenUsageInfo } from '@opencode/client';
import type { Progress, Turn } from '../backend.ts';
import { CUT_OFF, REFUSED } from '../v1/errors.ts';

const SUBJECT_FIELDS = ['command', 'pattern', 'path', 'url', 'description'];

function subjectOf(input: Record<string, unknown>): string {
  const subject = SUBJECT_FIELDS.map((name) => input[name]).find((value) => typeof value === 'string');
  return subject ?? JSON.stringify(input).slice(0, 200);
}

function describeError({ type, message, status }: SessionStructuredError, model = 'the model'): string {
  if (type === 'provider.content-filter') return REFUSED;
  if (!type.startsWith('provider.')) return `OpenCode failed: ${message}`;
  const login = type === 'provider.auth' ? ' Check the key, or run "opencode auth login".' : '';
  const what = status === undefined ? 'failed' : `answered ${status}`;
  return `The provider of ${model} ${what}: ${message.replace(/\.?$/, '.')}${login}`;
}

/** What a session and its subagents have said and spent since a prompt, put together from events. */
export class Transcript {
  readonly #sessionId: string;
  readonly #report: (event: Progress) => void;
  readonly #tools = new Map<string, string>();
  /** Of the session's newest message. */
  #texts: string[] = [];
  #model: string | undefined;
  #finish: string | undefined;
  #failure: string | undefined;
  #tokens = 0;
  #cost = 0;

  constructor(sessionId: string, report: (event: Progress) => void) {
    this.#sessionId = sessionId;
    this.#report = report;
  }

  add(event: OpenCodeEvent): void {
    if ((event.data as { sessionID?: string }).sessionID === this.#sessionId) this.#addOwn(event);
    switch (event.type) {
      case 'session.tool.input.started':
        return void this.#tools.set(event.data.id, event.data.name);
      case 'session.tool.called':
        return this.#report({ type: 'tool', tool: this.#toolOf(event.data), subject: subjectOf(event.data.input) });
      case 'session.tool.failed':
        return this.#report({ type: 'tool-failed', tool: this.#toolOf(event.data), message: event.data.error.message });
      case 'session.retry.scheduled': {
        // OpenCode 2 counts the first try too.
        const { attempt, at, error } = event.data;
        return this.#report({ type: 'retry', attempt: attempt - 1, message: error.message, at });
      }
      case 'session.step.ended':
      case 'session.step.failed':
        return this.#spend(event.data);
    }
  }

  /** `failure` is a reason from outside the session, and comes before its own. */
  turn(failure = this.#failure): Turn {
    const text = this.#texts.join('\n').trim();
    if (this.#finish !== 'stop')
      failure ??= `The model stopped before it had finished (${this.#finish ?? 'no reason'}).`;
    if (text === '') failure ??= 'The model gave an empty answer.';
    return { text, tokens: this.#tokens, cost: Number(this.#cost.toFixed(10)), failure };
  }

  #addOwn({ type, data }: OpenCodeEvent): void {
    if (type === 'session.step.started') {
      this.#texts = [];
      this.#model = `${data.model.providerID}/${data.model.id}`;
    } else if (type === 'session.text.delta') {
      this.#texts[data.ordinal] = (this.#texts[data.ordinal] ?? '') + data.delta;
      this.#report({ type: 'text', text: data.delta });
    } else if (type === 'session.text.ended') {
      this.#texts[data.ordinal] = data.text;
    } else if (type === 'session.step.ended') {
      this.#finish = data.finish;
      this.#failure = data.finish === 'length' ? CUT_OFF : undefined;
    } else if (type === 'session.execution.failed') {
      this.#failure ??= describeError(data.error, this.#model);
    } else if (type === 'session.execution.interrupted') {
      this.#failure ??= 'The session was stopped before it answered.';
    }
  }

  #toolOf({ id }: { id: string }): string {
    return this.#tools.get(id) ?? 'tool';
  }

  #spend({ tokens, cost = 0 }: { tokens?: TokenUsageInfo; cost?: number }): void {
    if (tokens)
      this.#tokens += tokens.input + tokens.output + tokens.reasoning + tokens.cache.read + tokens.cache.write;
    this.#cost += cost;
  }
}
