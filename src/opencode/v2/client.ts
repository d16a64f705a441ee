import { ClientError, OpenCode, type OpenCodeClient } from '@opencode/client';
import { BatonError, messageOf } from '../../model/errors.ts';
import type { ServerProcess } from '../server-process.ts';

function withResolvers(): object {
  let settlers = {};
  const promise = new Promise((resolve, reject) => (settlers = { resolve, reject }));
  return { promise, ...settlers };
}

export function connect({ url, headers }: ServerProcess): OpenCodeClient {
  // The client's event stream needs it, and Node 20 lacks it.
  (Promise as { withResolvers?: unknown }).withResolvers ??= withResolvers;
  return OpenCode.make({ baseUrl: url, headers });
}

/** The reply to a call, or else an error that says who failed. */
export function replyOf<Reply>(call: Promise<Reply>): Promise<Reply> {
  return call.catch((error: unknown) => {
    const what = error instanceof ClientError && error.reason === 'Transport' ? 'did not answer' : 'failed';
    throw new BatonError('opencode-request', `OpenCode ${what}: ${messageOf(error)}`);
  });
}
