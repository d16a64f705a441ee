interface Listener<Event> {
  event(event: Event): void;
  /** No more events will come. */
  lost(): void;
}

export interface EventFeed<Event> {
  /** Subscribes to the events of a session and of its subagents, until the function returned is called. */
  listen(sessionId: string, listener: Listener<Event>): () => void;
  ended: Promise<void>;
}

/** The session that an event is about, and the subagent that it starts, if any. */
export interface Route {
  session?: string;
  child?: string;
}

/** One stream for the whole server. It is live when this returns, so no event of a later prompt is missed. */
export async function openFeed<Event>(
  stream: AsyncIterator<Event>,
  routeOf: (event: Event) => Route,
): Promise<EventFeed<Event>> {
  const listeners = new Map<string | undefined, Listener<Event>>();
  await stream.next();

  async function pump(): Promise<void> {
    for (let next = await stream.next(); !next.done; next = await stream.next()) {
      const { session, child } = routeOf(next.value);
      const listener = listeners.get(session);
      if (listener && child) listeners.set(child, listener);
      listener?.event(next.value);
    }
  }

  // A stream that breaks is no different from one that ends: the server's final output says why.
  const ended = pump()
    .catch(() => {})
    .then(() => new Set(listeners.values()).forEach((listener) => listener.lost()));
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
