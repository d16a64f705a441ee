import type { OpenCodeClient } from '@opencode/client';
import { replyOf } from './client.ts';

/**
 * Adds a message that starts no work itself: a session that is busy reads it before its next response. One that is still
 * in the session's inbox when that has ended is taken back.
 */
export async function steer(
  { session }: OpenCodeClient,
  prompt: { sessionID: string; text: string },
  added: () => void,
  ended: Promise<unknown>,
): Promise<boolean> {
  const { sessionID } = prompt;
  const { id: inboxID } = await replyOf(session.prompt({ ...prompt, delivery: 'steer', resume: false }));
  added();
  await ended;
  if (!(await replyOf(session.inbox.list({ sessionID }))).some(({ id }) => id === inboxID)) return true;
  await replyOf(session.inbox.cancel({ sessionID, inboxID }));
  return false;
}
