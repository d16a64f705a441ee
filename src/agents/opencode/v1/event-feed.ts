import type { GlobalEvent, OpencodeClient } from '@opencode-ai/sdk/v2/client';
import { type EventFeed as Feed, openFeed, type Route } from '../common/event-feed.ts';

export type ServerEvent = GlobalEvent['payload'];
export type EventFeed = Feed<ServerEvent>;

function routeOf(event: ServerEvent): Route {
  if (event.type === 'session.created')
    return { session: event.properties.info.parentID, child: event.properties.info.id };
  return 'properties' in event && 'sessionID' in event.properties
    ? { session: event.properties.sessionID as string }
    : {};
}

async function* eventsOf(client: OpencodeClient): AsyncGenerator<ServerEvent> {
  const { stream } = await client.global.event({ sseMaxRetryAttempts: 1 });
  for await (const { payload } of stream) yield payload;
}

export function openEventFeed(client: OpencodeClient): Promise<EventFeed> {
  return openFeed(eventsOf(client), routeOf);
}
