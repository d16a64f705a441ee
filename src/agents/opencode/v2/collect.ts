import type { OpenCodeClient } from '@opencode/client';
import { NO_USAGE, plus } from '../../../model/run/usage.ts';
import type { AgentReply, SessionPlace } from '../../backend.ts';
import { cutOffTurn, type Said } from '../common/cut-off-turn.ts';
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

async function inputPriceOf(client: OpenCodeClient, directory: string, model: string): Promise<number | undefined> {
  const { data } = await replyOf(client.model.list({ location: { directory } }));
  return data.find((each) => nameOf(each) === model)?.cost[0]?.input;
}

/** Reads stored messages, which come newest first. */
export async function collect(
  client: OpenCodeClient,
  { id, directory }: SessionPlace,
  since: number,
): Promise<AgentReply> {
  let usage = NO_USAGE;
  let answer: Pick<AgentReply, 'text' | 'failure' | 'model'> | undefined;
  const unanswered = { text: '', failure: 'The last prompt has no answer.' };
  const cutOff: AgentReply['cutOff'] = [];
  const sessionIds = [id];
  for (const sessionID of sessionIds) {
    const said: Said[] = [];
    for await (const message of itemsOf((cursor) => client.message.list({ sessionID, cursor }))) {
      if (message.type === 'user') said.unshift({ characters: message.text.length });
      if (message.type === 'assistant') {
        const reachedModel = !message.error?.type.startsWith('provider.');
        said.unshift({ model: nameOf(message.model), usage: usageOf(message), at: message.time.created, reachedModel });
      }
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
    cutOff.push(...(await cutOffTurn(said, since, (model) => inputPriceOf(client, directory, model))));
    for await (const child of itemsOf((cursor) => client.session.list({ parentID: sessionID, cursor })))
      sessionIds.push(child.id);
  }
  return { ...(answer ?? unanswered), ...usage, cutOff };
}
