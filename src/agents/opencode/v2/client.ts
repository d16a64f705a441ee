import { setTimeout as sleep } from 'node:timers/promises';
import { ClientError, OpenCode, type OpenCodeClient } from '@opencode/client';
import { BatonError, messageOf } from '../../../model/errors.ts';
import type { ServerProcess } from '../common/server-process.ts';

const MOST_READS = 5;

function withResolvers(): object {
  let settlers = {};
  const promise = new Promise((resolve, reject) => (settlers = { resolve, reject }));
  return { promise, ...settlers };
}

/** The server answers 503 to a request that a reload of its configuration cut off. A read can simply be made again. */
const fetchThroughReloads: typeof fetch = async (address, request) => {
  for (let tries = 1; ; tries++) {
    const response = await fetch(address, request);
    if (response.status !== 503 || (request?.method ?? 'GET') !== 'GET' || tries === MOST_READS) return response;
    await response.body?.cancel();
    await sleep(tries * 100);
  }
};

export function connect({ url, headers }: ServerProcess): OpenCodeClient {
  // The client's event stream needs it, and Node 20 lacks it.
  (Promise as { withResolvers?: unknown }).withResolvers ??= withResolvers;
  return OpenCode.make({ baseUrl: url, headers, fetch: fetchThroughReloads });
}

/** The reply to a call, or else an error that says who failed. */
export function replyOf<Reply>(call: Promise<Reply>): Promise<Reply> {
  return call.catch((error: unknown) => {
    const what = error instanceof ClientError && error.reason === 'Transport' ? 'did not answer' : 'failed';
    throw new BatonError('opencode-request', `OpenCode ${what}: ${messageOf(error)}`);
  });
}
