import type { OpencodeClient } from '@opencode-ai/sdk/v2/client';
import { messageOf } from '../../../model/errors.ts';
import type { Observer, AgentReply } from '../../backend.ts';
import { GRACE_MS, isRateLimit } from '../common/messages.ts';
import { dataOf, describeSessionError, isSetupError } from './errors.ts';
import type { EventFeed, ServerEvent } from './event-feed.ts';
import { requestRelay } from './relay.ts';
import { Transcript } from './transcript.ts';

export interface Connection {
  client: OpencodeClient;
  feed: EventFeed;
  finalOutput: Promise<string>;
}

export type Prompt = Parameters<OpencodeClient['session']['promptAsync']>[0];

/** Sends a prompt and follows it by events, since a request that waits for the answer is cut off after five minutes. */
export function runPrompt(
  { client, feed, finalOutput }: Connection,
  prompt: Prompt,
  observer: Observer,
  signal: AbortSignal,
): Promise<AgentReply> {
  signal.throwIfAborted();
  const { sessionID } = prompt;
  const transcript = new Transcript(sessionID, (event) => observer.progress(event));
  const relay = requestRelay(client, observer);
  let state: 'sent' | 'working' | 'idle' = 'sent';
  let reported: string | undefined;
  let setup = false;
  let grace: NodeJS.Timeout | undefined;
  let aborting: Promise<unknown> | undefined;

  return new Promise((resolve) => {
    function finish(failure?: string): void {
      clearTimeout(grace);
      stopListening();
      signal.removeEventListener('abort', abort);
      const reply = transcript.reply(
        failure ?? (transcript.last?.finish || transcript.last?.error ? undefined : reported),
      );
      reply.setup ||= setup;
      resolve(aborting ? aborting.then(() => reply) : reply);
    }

    function finishSoon(): void {
      grace ??= setTimeout(finish, GRACE_MS);
    }

    function abort(): void {
      aborting = client.session.abort({ sessionID }, { signal: AbortSignal.timeout(GRACE_MS) });
      finishSoon();
    }

    function follow(event: ServerEvent): void {
      if (event.type === 'session.status') {
        const { status, sessionID: from } = event.properties;
        if (status.type === 'retry') {
          const { attempt, message, next: at } = status;
          observer.progress({ type: 'retry', attempt, message, at, rateLimited: isRateLimit(undefined, message) });
        }
        if (from !== sessionID) return;
        if (status.type !== 'idle') {
          state = 'working';
          // An abort that arrives before the work has begun stops nothing.
          if (signal.aborted) abort();
        } else if (state === 'working') state = 'idle';
      } else if (event.type === 'session.error' && event.properties.sessionID === sessionID) {
        reported ??= event.properties.error && describeSessionError(event.properties.error);
        setup ||= isSetupError(event.properties.error);
        // A prompt that never began is followed by no other event.
        if (state === 'sent') state = 'idle';
      }
    }

    const stopListening = feed.listen(sessionID, {
      event(event) {
        transcript.add(event);
        follow(event);
        relay(event).catch(abort);
        if (state !== 'idle') return;
        // After an error, the session is idle before its message is final, and before the error is reported.
        if (transcript.last ? transcript.last.time.completed : (reported ?? signal.aborted)) finish();
        else finishSoon();
      },
      lost: () => void finalOutput.then((words) => finish(`OpenCode stopped while the agent was working. ${words}`)),
    });
    signal.addEventListener('abort', abort);
    dataOf(client.session.promptAsync(prompt)).catch((error: unknown) => finish(messageOf(error)));
  });
}
