import { request as http } from 'node:http';
import { request as https } from 'node:https';
import { connect } from 'node:net';
import { codeOf } from '../../model/errors.ts';

const PROBE_MS = 2000;
/** A dev server may compile a page before it answers for the first time. */
const ANSWER_MS = 30_000;

/** What shows from outside that a service is ready. */
export type Address = { url: string } | { port: number };

function isOpen(host: string, port: number, signal: AbortSignal): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect({ host, port, timeout: PROBE_MS, signal });
    const end = (open: boolean) => (): void => (socket.destroy(), resolve(open));
    socket.on('connect', end(true)).on('error', end(false)).on('timeout', end(false));
  });
}

/** A page that asks for a login is up. One that is missing, or a proxy's error, is not. */
function whyNoAnswer(url: string, signal: AbortSignal): Promise<string | undefined> {
  return new Promise((resolve) => {
    // Dev servers sign their own certificates, and nothing of the answer is used but its status.
    const options = { agent: false, rejectUnauthorized: false, timeout: ANSWER_MS, signal };
    const request = (/^https/i.test(url) ? https : http)(url, options, ({ statusCode = 0 }) => {
      resolve(statusCode < 404 ? undefined : `${url} answers with the status ${statusCode}.`);
      request.destroy();
    });
    request.on('timeout', () => request.destroy());
    request.on('error', (error) => resolve(`${url} does not answer (${codeOf(error) ?? error.message}).`)).end();
  });
}

/** Undefined where it is ready. */
export async function whyNotReady(address: Address, given: AbortSignal): Promise<string | undefined> {
  // A socket leaves its listener on the signal.
  const signal = AbortSignal.any([given]);
  if ('url' in address) return whyNoAnswer(address.url, signal);
  const open = await Promise.all(['127.0.0.1', '::1'].map((host) => isOpen(host, address.port, signal)));
  return open.includes(true) ? undefined : `Nothing listens on port ${address.port}.`;
}
