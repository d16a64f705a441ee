import type { AssistantMessage, Part } from '@opencode-ai/sdk/v2/client';
import { NO_USAGE, plus, type Usage } from '../../../model/run/usage.ts';
import type { Progress, AgentReply } from '../../backend.ts';
import { failureAt, subjectOf, usageOf } from '../common/messages.ts';
import { describeSessionError, isSetupError } from './errors.ts';
import type { ServerEvent } from './event-feed.ts';

export const modelOf = ({ providerID, modelID }: AssistantMessage): string => `${providerID}/${modelID}`;

function failureOf(message: AssistantMessage, text: string): string | undefined {
  if (message.error) return describeSessionError(message.error, modelOf(message));
  return failureAt(message.finish, text);
}

function totalOf(messages: Iterable<AssistantMessage>): Usage {
  return [...messages].reduce((sum, message) => plus(sum, usageOf(message)), NO_USAGE);
}

/** What a session and its subagents have said and spent since a prompt, put together from events. */
export class Transcript {
  readonly #sessionId: string;
  readonly #report: (event: Progress) => void;
  readonly #messages = new Map<string, AssistantMessage>();
  readonly #texts = new Map<string, { messageId: string; text: string }>();
  readonly #announced = new Set<string>();
  /** The newest message of the session itself. */
  last: AssistantMessage | undefined;

  constructor(sessionId: string, report: (event: Progress) => void) {
    this.#sessionId = sessionId;
    this.#report = report;
  }

  add(event: ServerEvent): void {
    if (event.type === 'message.updated' && event.properties.info.role === 'assistant') {
      this.addMessage(event.properties.info);
    } else if (event.type === 'message.part.updated') {
      this.#addPart(event.properties.part);
    } else if (event.type === 'message.part.delta') {
      // Reasoning has deltas of the same shape, but no entry here.
      const part = this.#texts.get(event.properties.partID);
      if (!part) return;
      part.text += event.properties.delta;
      this.#report({ type: 'text', text: event.properties.delta });
    }
  }

  addMessage(info: AssistantMessage, parts: Part[] = []): void {
    const isNewest = !this.#messages.has(info.id) || info.id === this.last?.id;
    if (info.sessionID === this.#sessionId && !this.#messages.has(info.id) && !info.summary)
      this.#report({ type: 'turn' });
    if (info.sessionID === this.#sessionId && isNewest) this.last = info;
    this.#messages.set(info.id, info);
    for (const part of parts) this.#addPart(part);
    this.#report({ type: 'usage', ...totalOf(this.#messages.values()), model: modelOf(info) });
  }

  /** `failure` is a reason from outside the messages, and comes before theirs. */
  reply(failure?: string): AgentReply {
    const parts = [...this.#texts.values()].filter(({ messageId }) => messageId === this.last?.id);
    const text = parts
      .map((part) => part.text)
      .join('\n')
      .trim();
    failure ??= this.last ? failureOf(this.last, text) : 'OpenCode gave no answer.';
    return {
      text,
      ...totalOf(this.#messages.values()),
      model: this.last && modelOf(this.last),
      failure,
      setup: isSetupError(this.last?.error),
    };
  }

  #addPart(part: Part): void {
    if (!this.#messages.has(part.messageID)) return;
    if (part.type === 'text' && part.sessionID === this.#sessionId) {
      this.#texts.set(part.id, { messageId: part.messageID, text: part.text });
    } else if (part.type === 'tool' && part.state.status !== 'pending') {
      if (!this.#announced.has(part.id))
        this.#report({ type: 'tool', tool: part.tool, subject: subjectOf(part.state.input) });
      this.#announced.add(part.id);
      if (part.state.status === 'error')
        this.#report({ type: 'tool-failed', tool: part.tool, message: part.state.error });
    }
  }
}
