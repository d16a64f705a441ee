import type { OpenCodeClient, OpenCodeEvent } from '@opencode/client';
import { type Route, type EventFeed, openFeed } from '../common/event-feed.ts';

function routeOf(event: OpenCodeEvent): Route {
  if (event.type === 'session.created') return { session: event.data.parentID, child: event.data.sessionID };
  if (event.type === 'form.created') return { session: event.data.form.sessionID };
  const session = (event.data as { sessionID?: string } | undefined)?.sessionID;
  // A subagent of an earlier prompt can be called again, and is then not created.
  const child = event.type === 'session.tool.progress' ? event.data.metadata.sessionID : undefined;
  return { session, child: typeof child === 'string' ? child : undefined };
}

export function openEventFeed(client: OpenCodeClient): Promise<EventFeed<OpenCodeEvent>> {
  return openFeed(client.event.subscribe()[Symbol.asyncIterator](), routeOf);
}
