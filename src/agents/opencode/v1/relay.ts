import type { OpencodeClient } from '@opencode-ai/sdk/v2/client';
import type { Observer } from '../../backend.ts';
import { OpenRequests } from '../common/open-requests.ts';
import type { ServerEvent } from './event-feed.ts';

/** Puts requests to the observer. The reply is never "always", which would reach other sessions too. */
export function requestRelay(client: OpencodeClient, observer: Observer): (event: ServerEvent) => Promise<void> {
  const open = new OpenRequests();

  return async (event) => {
    switch (event.type) {
      case 'permission.asked': {
        const { id: requestID, permission, patterns } = event.properties;
        const settled = open.track(requestID);
        const verdict = await observer.permit({ permission, patterns }, settled);
        if (settled.aborted) return;
        await client.permission.reply(
          verdict.allow ? { requestID, reply: 'once' } : { requestID, reply: 'reject', message: verdict.reason },
        );
        return;
      }
      case 'question.asked': {
        const { id: requestID, questions } = event.properties;
        const settled = open.track(requestID);
        const answers = await observer.answer(
          questions.map(({ question, options }) => ({ text: question, options: options.map(({ label }) => label) })),
          settled,
        );
        if (!settled.aborted) await client.question.reply({ requestID, answers: answers.map((answer) => [answer]) });
        return;
      }
      case 'permission.replied':
      case 'question.replied':
      case 'question.rejected':
        open.settle(event.properties.requestID);
    }
  };
}
