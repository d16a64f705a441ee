import type { OpenCodeClient } from '@opencode/client';
import { NO_USAGE, plus } from '../../../model/run/usage.ts';
import type { AgentReply } from '../../backend.ts';
import { failureAt, usageOf } from '../common/messages.ts';
import { replyOf } from './client.ts';
import { nameOf } from './roster.ts';

interface Page<Item> {
  data: Item[];
  cursor: { next?: string | null };
}

async function* itemsOf<Item>(read: (cursor?: string) => Promise<Page<Item>>): AsyncGenerator<Item> {
  let cursor: string | undefined;
  do {
    const page = await replyOf(read(cursor));
    yield* page.data;
    cursor = page.cursor.next ?? undefined;
  } while (cursor);
}

/** Reads stored messages, which come newest first. */
export async function collect(client: OpenCodeClient, id: string, since: number): Promise<AgentReply> {
  let usage = NO_USAGE;
  let answer: Pick<AgentReply, 'text' | 'failure' | 'model'> | undefined;
  const unanswered = { text: '', failure: 'The last prompt has no answer.' };
  const sessionIds = [id];
  for (const sessionID of sessionIds) {
    for await (const message of itemsOf((cursor) => client.message.list({ sessionID, cursor }))) {
      if (message.time.created < since) break;
      if (message.type === 'assistant' || (message.type === 'compaction' && message.status !== 'running'))
        usage = plus(usage, usageOf(message));
      if (sessionID !== id || answer) continue;
      if (message.type === 'user') answer = unanswered;
      if (message.type !== 'assistant') continue;
      const texts = message.content.flatMap((part) => (part.type === 'text' ? [part.text] : []));
      const text = texts.join('\n').trim();
      answer = {
        text,
        model: nameOf(message.model),
        failure: message.error?.message ?? failureAt(message.finish, text),
      };
    }
    for await (const child of itemsOf((cursor) => client.session.list({ parentID: sessionID, cursor })))
      sessionIds.push(child.id);
  }
  return { ...(answer ?? unanswered), ...usage };
}
