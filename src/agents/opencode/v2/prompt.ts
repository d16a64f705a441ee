import type { OpenCodeClient, OpenCodeEvent } from '@opencode/client';
import { messageOf } from '../../../model/errors.ts';
import type { Observer, AgentReply } from '../../backend.ts';
import type { EventFeed } from '../common/event-feed.ts';
import { GRACE_MS } from '../common/messages.ts';
import { replyOf } from './client.ts';
import { requestRelay } from './relay.ts';
import { Transcript } from './transcript.ts';

export interface Connection {
  client: OpenCodeClient;
  feed: EventFeed<OpenCodeEvent>;
  finalOutput: Promise<string>;
}

type Prompt = Parameters<OpenCodeClient['session']['prompt']>[0];

/** Sends a prompt, and follows it by events until the session and all its subagents are idle. */
export function runPrompt(
  { client, feed, finalOutput }: Connection,
  prompt: Prompt,
  observer: Observer,
  signal: AbortSignal,
): Promise<AgentReply> {
  signal.throwIfAborted();
  const transcript = new Transcript(prompt.sessionID, (event) => observer.progress(event));
  const relay = requestRelay(client, observer);
  const working = new Set([prompt.sessionID]);
  let grace: NodeJS.Timeout | undefined;

  return new Promise((resolve) => {
    function finish(failure?: string): void {
      clearTimeout(grace);
      stopListening();
      signal.removeEventListener('abort', abort);
      resolve(transcript.reply(failure));
    }

    function abort(): void {
      grace ??= setTimeout(finish, GRACE_MS);
      for (const sessionID of working) client.session.interrupt({ sessionID }).catch(() => {});
    }

    function follow({ type, data }: OpenCodeEvent): void {
      switch (type) {
        case 'session.execution.started':
          working.add(data.sessionID);
          observer.progress({ type: 'started' });
          // An abort that arrives before the work has begun stops nothing.
          if (grace) abort();
          break;
        case 'session.execution.interrupted':
        case 'session.execution.failed':
        case 'session.execution.succeeded':
          working.delete(data.sessionID);
          if (working.size === 0) finish();
      }
    }

    const stopListening = feed.listen(prompt.sessionID, {
      event(event) {
        transcript.add(event);
        follow(event);
        relay(event).catch(abort);
      },
      lost: () => void finalOutput.then((words) => finish(`OpenCode stopped while the agent was working. ${words}`)),
    });
    signal.addEventListener('abort', abort);
    replyOf(client.session.prompt(prompt)).catch((error: unknown) => finish(messageOf(error)));
  });
}
