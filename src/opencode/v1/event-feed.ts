import type { GlobalEvent, OpencodeClient } from '@opencode-ai/sdk/v2/client';

export type ServerEvent = GlobalEvent['payload'];

export interface Listener {
  event(event: ServerEvent): void;
  /** No more events will come. */
  lost(): void;
}

export interface EventFeed {
  /** Hears the events of a session and of its subagents, until the function returned is called. */
  listen(sessionId: string, listener: Listener): () => void;
  ended: Promise<void>;
}

/** One stream for the whole server. It is live when this returns, so no event of a later prompt is missed. */
export async function openEventFeed(client: OpencodeClient): Promise<EventFeed> {
  const listeners = new Map<string, Listener>();
  const { stream } = await client.global.event({ sseMaxRetryAttempts: 1 });
  await stream.next();

  function deliver(event: ServerEvent): void {
    if (event.type === 'session.created') {
      const { id, parentID } = event.properties.info;
      const parent = parentID && listeners.get(parentID);
      if (parent) listeners.set(id, parent);
    } else if ('properties' in event && 'sessionID' in event.properties) {
      listeners.get(event.properties.sessionID as string)?.event(event);
    }
  }

  async function pump(): Promise<void> {
    for await (const { payload } of stream) deliver(payload);
  }

  const ended = pump().finally(() => {
    for (const listener of new Set(listeners.values())) listener.lost();
  });
  return {
    ended,
    listen(sessionId, listener) {
      listeners.set(sessionId, listener);
      return () => {
        for (const [id, other] of listeners) if (other === listener) listeners.delete(id);
      };
    },
  };
}
