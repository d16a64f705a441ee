import type { OpencodeClient } from '@opencode-ai/sdk/v2/client';
import { dataOf } from './errors.ts';
import type { Prompt } from './prompt.ts';

/**
 * Adds a message that starts no work itself: a session that is busy reads it before its next response. Each response names
 * the newest message that it has read, and ids ascend. A message that was not read is taken back.
 */
export async function steer(
  client: OpencodeClient,
  prompt: Prompt,
  added: () => void,
  ended: Promise<unknown>,
): Promise<boolean> {
  const { sessionID } = prompt;
  const { info: message } = await dataOf(client.session.prompt({ ...prompt, noReply: true }));
  added();
  await ended;
  const messages = await dataOf(client.session.messages({ sessionID }));
  if (messages.some(({ info }) => info.role === 'assistant' && info.parentID >= message.id)) return true;
  await client.session.deleteMessage({ sessionID, messageID: message.id });
  return false;
}
